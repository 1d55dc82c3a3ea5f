"""Writes the licences of all that a bundle holds into it. Usage: licences.py FOLDER REQUIREMENTS"""

import re
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

QT = """\
Qt and Qt for Python (PySide6, shiboken6) are used unchanged under the GNU Lesser General Public License, version 3:
https://www.gnu.org/licenses/lgpl-3.0.txt, which builds on https://www.gnu.org/licenses/gpl-3.0.txt.
They are separate shared libraries in the PySide6 and shiboken6 folders, and you may replace them with your own.
Their source is at https://download.qt.io/official_releases/. Qt holds third-party code, ICU among it, whose notices
are at https://doc.qt.io/qt-6/licenses-used-in-qt.html."""
PYTHON_LIBRARIES = """\
If Python was built with its own copies of these libraries, the bundle holds them unchanged: OpenSSL (Apache-2.0),
SQLite (public domain), zlib (Zlib), bzip2 (bzip2-1.0.6), XZ Utils (0BSD), Zstandard and libuuid (BSD-3-Clause),
mpdecimal (BSD-2-Clause), Expat and libffi (MIT), and GCC's runtime (GPL-3.0 with the GCC Runtime Library
Exception). Their notices are at https://docs.python.org/3/license.html and with each project."""
XCB_PACKAGES = ("cursor0", "icccm4", "image0", "keysyms1", "render-util0", "util1")


def sections(requirements: Path):
    yield "Slashdesk", (Path(__file__).parent.parent / "LICENSE").read_text(encoding="utf-8")
    yield "Qt", QT
    yield "Libraries that come with Python", PYTHON_LIBRARIES
    files = {
        "The table of models": Path(__file__).parents[1] / "resources/models/LICENSE",
        "The icons, from Lucide": Path(__file__).parents[1] / "resources/icons/lucide/LICENSE",
        "Python": Path(sysconfig.get_path("stdlib"), "LICENSE.txt"),
        "Python for Windows": Path(sys.base_prefix, "LICENSE.txt"),
        **{name: Path("/usr/share/common-licenses", name) for name in ("LGPL-3", "GPL-3")},
        **{f"libxcb-{name}": Path(f"/usr/share/doc/libxcb-{name}/copyright") for name in XCB_PACKAGES},
    }
    yield from ((name, path.read_text(encoding="utf-8")) for name, path in files.items() if path.exists())
    for name in dict.fromkeys([*re.findall(r"^([\w.-]+)==", requirements.read_text(), re.MULTILINE), "pyinstaller"]):
        for found in metadata.distributions(name=name):
            texts = [
                f.read_text()
                for f in found.files or ()
                if "-info" in str(f) and re.search("licen|copying|notice", str(f), re.I)
            ]
            stated = found.metadata.get("License-Expression") or found.metadata.get("License") or ""
            yield f"{name} {found.version}", "\n\n".join(texts) or stated


text = "".join(f"{'=' * 79}\n{title}\n\n{body.strip()}\n\n" for title, body in sections(Path(sys.argv[2])))
Path(sys.argv[1], "LICENSES.txt").write_text(text, encoding="utf-8")
