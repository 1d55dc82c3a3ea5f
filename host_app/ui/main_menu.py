"""The app's menu: the native menu bar on macOS, and the menu of one button elsewhere."""

from collections.abc import Iterable

from PySide6.QtCore import QPoint
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from host_app.commands.builtins import BUILTINS, Builtin, BuiltinInfo, Menu
from host_app.ui.widgets.menus import menu_icon, new_menu
from host_app.ui.window import Window

_MAC_ROLES = {Builtin.SETTINGS: QAction.MenuRole.PreferencesRole, Builtin.QUIT: QAction.MenuRole.QuitRole}
_GROUP_ICONS = {Menu.VIEW: "eye", Menu.PROMPTS: "square-slash", Menu.MODEL: "cpu", Menu.HELP: "circle-question-mark"}
_ICONS = {
    Builtin.NEW: "square-pen",
    Builtin.ATTACH: "paperclip",
    Builtin.RENAME: "pencil",
    Builtin.PIN: "pin",
    Builtin.DELETE: "trash",
    Builtin.COPY: "copy",
    Builtin.EXPORT: "upload",
    Builtin.EXPORT_ALL: "upload",
    Builtin.IMPORT_CHATS: "download",
    Builtin.SETTINGS: "settings",
    Builtin.QUIT: "power",
    Builtin.FIND: "text-search",
    Builtin.SEARCH: "search",
    Builtin.SIDEBAR: "panel-left",
    Builtin.ZOOM_IN: "zoom-in",
    Builtin.ZOOM_OUT: "zoom-out",
    Builtin.ZOOM_RESET: "rotate-ccw",
    Builtin.FOLLOW_SYSTEM: "monitor",
    Builtin.LIGHT: "sun",
    Builtin.DARK: "moon",
    Builtin.BROWSE_PROMPTS: "square-slash",
    Builtin.FORM: "text-cursor-input",
    Builtin.SAVE: "save",
    Builtin.PROMPTS: "folder-open",
    Builtin.FORGET: "eraser",
    Builtin.SERVERS: "plug",
    Builtin.IMPORT_SERVERS: "download",
    Builtin.SWITCH_MODEL: "shuffle",
    Builtin.MODEL_DETAILS: "info",
    Builtin.MODEL: "plus",
    Builtin.SYSTEM: "scroll-text",
    Builtin.TOOLS: "wrench",
    Builtin.COMPACT: "list-collapse",
    Builtin.HELP: "keyboard",
    Builtin.DIAGNOSTICS: "bug",
}


def fill_menu_bar(window: Window) -> None:
    for name, action in window.builtin_actions.items():
        action.setMenuRole(_MAC_ROLES.get(name, QAction.MenuRole.NoRole))
    for group in Menu:
        _add_actions(window, window.menuBar().addMenu(group.title), _members(group))


def open_main_menu(window: Window, button: QWidget) -> None:
    """The chat's commands come first, then a submenu for each other group, and then the app's own commands."""
    menu = new_menu(window)
    _add_actions(window, menu, (builtin for builtin in _members(Menu.CHAT) if builtin.name not in _MAC_ROLES))
    menu.addSeparator()
    for group, icon in _GROUP_ICONS.items():
        _add_actions(window, menu.addMenu(menu_icon(icon, window), group.title), _members(group))
    _add_actions(window, menu, (builtin for builtin in BUILTINS if builtin.name in _MAC_ROLES))
    for name, action in window.builtin_actions.items():
        action.setIcon(menu_icon(_ICONS[name], window))
    menu.popup(button.mapToGlobal(QPoint(button.width() - menu.sizeHint().width(), button.height() + 4)))


def _members(group: Menu) -> list[BuiltinInfo]:
    return [builtin for builtin in BUILTINS if builtin.menu is group]


def _add_actions(window: Window, menu: QMenu, builtins: Iterable[BuiltinInfo]) -> None:
    for builtin in builtins:
        if builtin.starts_group:
            menu.addSeparator()
        menu.addAction(window.builtin_actions[builtin.name])
