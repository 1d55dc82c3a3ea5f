"""The real app in a process of its own, with a user who runs a line and quits at the dialog with a given title."""

import sys

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from host_app.__main__ import main
from tests.support.started import when_started

LINE, TITLE, HOW = sys.argv[1:]


def answer_dialog():
    """Agrees to those that come before."""
    dialog = QApplication.activeWindow()
    if hasattr(dialog, "arming") and dialog.arming.is_armed and QApplication.focusWidget():
        is_wanted = dialog.windowTitle().startswith(TITLE)
        if is_wanted and HOW == "event":
            QApplication.postEvent(QApplication.instance(), QEvent(QEvent.Type.Quit))
        else:
            QTest.keySequence(QApplication.focusWidget(), QKeySequence("Ctrl+Q" if is_wanted else "Ctrl+Return"))


def run_line(window):
    QTest.keyClicks(window.composer.editor, LINE)
    QTest.keyClick(window.composer.editor, Qt.Key.Key_Return)
    QTimer(window, interval=20, timeout=answer_dialog).start()


when_started(run_line)
sys.argv[1:] = ["--model", "mock"]
sys.exit(main())
