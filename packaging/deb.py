"""Wraps the frozen folder in a .deb, whose dependencies are read from its binaries."""

import re
import shutil
import subprocess
from pathlib import Path

from run import ROOT, run

APP_ID = "app.slashdesk.Slashdesk"
CONTROL = """\
Package: slashdesk
Version: {version}
Architecture: {architecture}
Maintainer: The Slashdesk authors
Section: devel
Priority: optional
Installed-Size: {kilobytes}
Depends: {depends}, fontconfig, fonts-inter | fonts-dejavu-core, ca-certificates
Recommends: fonts-jetbrains-mono, fonts-noto-color-emoji, xdg-utils
Description: desktop chat that runs MCP prompts as slash commands
 Slashdesk lists the prompts of any MCP server as slash commands, completes
 their arguments, and shows what a server wrote before a model reads it.
"""


def output(*command: object) -> str:
    return subprocess.run([str(word) for word in command], capture_output=True, text=True).stdout


def dependencies(folder: Path) -> list[str]:
    files = [path for path in folder.rglob("*") if path.is_file()]
    headers = output("objdump", "-p", folder / "slashdesk", *(path for path in files if ".so" in path.name))
    architecture = output("dpkg", "--print-architecture").strip()
    packages = set()
    for library in set(re.findall(r"NEEDED +(\S+)", headers)) - {path.name for path in files}:
        owners = re.findall(rf"^([\w.+-]+):{architecture}: ", output("dpkg", "--search", f"*/{library}"), re.MULTILINE)
        if not owners:
            raise SystemExit(f"No installed package has {library}, which the bundle needs. Install it and build again.")
        packages.add(owners[0])
    glibc = max(re.findall(r"GLIBC_(\d+\.\d+)", headers), key=lambda version: tuple(map(int, version.split("."))))
    return [f"libc6 (>= {glibc})", *sorted(packages - {"libc6"})]


def build_deb(folder: Path, version: str, build: Path) -> None:
    root = build / "deb"
    shutil.rmtree(root, ignore_errors=True)
    shutil.copytree(folder, root / "usr/lib/slashdesk", symlinks=True)
    for source, target in {
        ROOT / "packaging/slashdesk.desktop": "applications/slashdesk.desktop",
        ROOT / f"packaging/{APP_ID}.metainfo.xml": f"metainfo/{APP_ID}.metainfo.xml",
        ROOT / "resources/icons/slashdesk.svg": "icons/hicolor/scalable/apps/slashdesk.svg",
        build / "slashdesk.png": "icons/hicolor/256x256/apps/slashdesk.png",
        folder / "LICENSES.txt": "doc/slashdesk/copyright",
    }.items():
        (root / "usr/share" / target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, root / "usr/share" / target)
    for name in ("usr/bin", "DEBIAN"):
        (root / name).mkdir()
    (root / "usr/bin/slashdesk").symlink_to("../lib/slashdesk/slashdesk")
    architecture = output("dpkg", "--print-architecture").strip()
    kilobytes = output("du", "-sk", root).split()[0]
    facts = {"version": version, "architecture": architecture, "kilobytes": kilobytes}
    (root / "DEBIAN/control").write_text(CONTROL.format(depends=", ".join(dependencies(folder)), **facts))
    run("chmod", "-R", "u=rwX,go=rX", root)
    package = folder.parent / f"slashdesk_{version}_{architecture}.deb"
    run("dpkg-deb", "--root-owner-group", "-Zxz", "--build", root, package)
