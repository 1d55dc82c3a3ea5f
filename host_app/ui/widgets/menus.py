"""The app's own context menus, which replace Qt's."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6 import QtGui, QtWidgets  # Importing QMenu or QIcon by name would build them before the first paint.
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import QWidget

from host_app.domain.translation import tr, tr_in
from host_app.ui.theme import ICON
from host_app.ui.widgets.icons import icon_image

if TYPE_CHECKING:
    from PySide6.QtGui import QIcon
    from PySide6.QtWidgets import QLineEdit, QMenu, QPlainTextEdit


def new_menu(parent: QWidget) -> QMenu:
    """Returns an empty menu that is deleted when it closes. Show it with `popup`, since `exec` hangs the tasks."""
    menu = QtWidgets.QMenu(parent)
    menu.aboutToHide.connect(menu.deleteLater)
    return menu


def menu_icon(name: str, widget: QWidget) -> QIcon:
    return QtGui.QIcon(QtGui.QPixmap.fromImage(icon_image(name, "muted", ICON, widget.devicePixelRatio())))


def add_item(
    menu: QMenu, icon: str, text: str, on_choice: Callable[[], object], keys: str = "", *, is_enabled: bool = True
) -> None:
    """`keys` is only shown beside the text."""
    action = menu.addAction(menu_icon(icon, menu), f"{text}\t{keys}" if keys else text)
    action.triggered.connect(lambda: on_choice())
    action.setEnabled(is_enabled)


def add_copy_items(
    menu: QMenu, copy: Callable[[], object], select_all: Callable[[], object], *, can_copy: bool
) -> None:
    keys = QKeySequence.StandardKey
    add_item(menu, "copy", tr("Copy"), copy, _label_of(keys.Copy), is_enabled=can_copy)
    add_item(menu, "text-select", tr("Select all"), select_all, _label_of(keys.SelectAll))


def edit_menu(field: QLineEdit | QPlainTextEdit, *, can_undo: bool, can_redo: bool, can_copy: bool) -> QMenu:
    menu = new_menu(field)
    if field.isReadOnly():
        add_copy_items(menu, field.copy, field.selectAll, can_copy=can_copy)
        return menu
    keys = QKeySequence.StandardKey
    clipboard = QGuiApplication.clipboard().mimeData()
    can_paste = bool(clipboard and clipboard.formats())
    add_item(menu, "undo-2", tr("Undo"), field.undo, _label_of(keys.Undo), is_enabled=can_undo)
    add_item(menu, "redo-2", tr("Redo"), field.redo, _label_of(keys.Redo), is_enabled=can_redo)
    menu.addSeparator()
    add_item(menu, "scissors", tr_in("verb", "Cut"), field.cut, _label_of(keys.Cut), is_enabled=can_copy)
    add_item(menu, "copy", tr("Copy"), field.copy, _label_of(keys.Copy), is_enabled=can_copy)
    add_item(menu, "clipboard-paste", tr("Paste"), field.paste, _label_of(keys.Paste), is_enabled=can_paste)
    menu.addSeparator()
    add_item(menu, "text-select", tr("Select all"), field.selectAll, _label_of(keys.SelectAll))
    return menu


def _label_of(keys: QKeySequence.StandardKey) -> str:
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)
