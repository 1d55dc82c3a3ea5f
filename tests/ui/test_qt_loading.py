import subprocess
import sys

DESCRIBE_ENUMS = """
import enum
from PySide6 import QtCore, QtGui, QtWidgets
for owner in (QtCore.Qt, QtCore.QEvent, QtGui.QFont, QtGui.QKeySequence, QtGui.QTextFormat, QtWidgets.QStyle):
    for name in sorted(dir(owner)):
        if isinstance(kind := getattr(owner, name), enum.EnumType):
            members = list(kind.__members__.values())
            print(kind.__qualname__, list(kind), kind.__members__, kind(12345), [kind(m.value) is m for m in members])
            if issubclass(kind, enum.Flag):
                print([(~member, member | members[0], member & ~members[-1]) for member in members])
"""
LOAD = "import sys, pathlib; from host_app.ui.qt_loading import load_qt; load_qt(pathlib.Path(sys.argv[1]))\n"
WRONG_CALL = """
from PySide6.QtCore import QPoint
try:
    QPoint("x", 1)
except TypeError as error:
    print(error)
"""


def printed(code, *arguments):
    return subprocess.check_output([sys.executable, "-c", code, *arguments], text=True)


def test_the_quickly_made_enums_behave_as_pysides_own(tmp_path):
    own = printed(DESCRIBE_ENUMS)
    assert "Key_Return" in own
    assert printed(LOAD + DESCRIBE_ENUMS, tmp_path / "cache").splitlines() == own.splitlines()


def test_pysides_bytecode_is_kept_and_a_damaged_cache_is_made_again(tmp_path):
    cache, expected = tmp_path / "cache", printed(WRONG_CALL)
    assert "Supported signatures" in expected
    assert printed(LOAD + WRONG_CALL, cache) == expected
    whole, written = cache.read_bytes(), cache.stat().st_ino
    assert printed(LOAD + WRONG_CALL, cache) == expected
    assert cache.stat().st_ino == written
    cache.write_bytes(whole[:5000])
    assert printed(LOAD + WRONG_CALL, cache) == expected
    assert cache.stat().st_size > 5000
