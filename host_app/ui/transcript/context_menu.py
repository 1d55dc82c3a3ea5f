"""The transcript's context menu."""

from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtGui import QGuiApplication

from host_app.domain.translation import tr
from host_app.ui.transcript.markdown.writer import LINK_PREFIX
from host_app.ui.transcript.pieces.piece import Action
from host_app.ui.transcript.view import Transcript
from host_app.ui.widgets.menus import add_copy_items, add_item, new_menu

_ONLY_IN_PLACE = (Action.FOLD, Action.COPY_CODE, Action.SWITCH_VERSION)


def open_context_menu(view: Transcript, point: QPoint) -> None:
    """Offers copying, and what the buttons of the entry at this point of the viewport do."""
    menu = new_menu(view)
    add_copy_items(menu, view.copy_selection, view.selectAll, can_copy=bool(view.selections()))
    target = view.anchorAt(point)
    if target.startswith(LINK_PREFIX):
        address = target.removeprefix(LINK_PREFIX)
        add_item(menu, "link", tr("Copy link address"), lambda: QGuiApplication.clipboard().setText(address))
    number = view.entry_under(point)
    if view.outline and number is not None and number < len(view.outline.chat.entries):
        menu.addSeparator()
        for piece in view.outline.pieces(number):
            for run in (*piece.left, *piece.right):
                if run.icon and run.action and run.action not in _ONLY_IN_PLACE:
                    add_item(menu, run.icon, run.text, partial(view.acted.emit, number, run.action, run.argument))
    menu.popup(view.viewport().mapToGlobal(point))
