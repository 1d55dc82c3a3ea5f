"""Keys that several widgets react to, and the names that keys have on this platform."""

import sys

from PySide6.QtCore import Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence

ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


def key_label(keys: str) -> str:
    """For example, "Ctrl+N" becomes "⌘N" on macOS."""
    if sys.platform == "darwin":  # A Mac's main key is Return, and its Enter has another symbol.
        keys = keys.replace("Enter", "Return")
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)


def is_ctrl_enter(event: QKeyEvent) -> bool:
    return event.key() in ENTER and bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)


def is_tabbed_into(event: QFocusEvent) -> bool:
    return event.gotFocus() and event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
