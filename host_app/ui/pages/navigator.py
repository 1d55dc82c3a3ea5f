"""Moves between the chat and the other pages, and keeps the window's top bar in step."""

import sys
from collections.abc import Callable, Mapping

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from host_app.commands.builtins import Builtin, info_of
from host_app.domain.translation import tr
from host_app.ui.main_menu import fill_menu_bar, open_main_menu
from host_app.ui.pages.page import Page
from host_app.ui.widgets.buttons import IconButton
from host_app.ui.widgets.keys import key_label
from host_app.ui.widgets.layout import frame, row
from host_app.ui.widgets.popover import Popover
from host_app.ui.window import Window

PageFactories = Mapping[type[Page], Callable[[], Page]]
_MENU_KEY = "F10"


class Navigator(QObject):
    """Creates each page when it is first shown, and keeps it."""

    moved = Signal(object, object)
    """It carries the page that was left and the one that is shown now. None stands for the chat."""

    def __init__(self, window: Window, chat_bar: QWidget, factories: PageFactories) -> None:
        super().__init__(window)
        self.current: Page | None = None
        self._window = window
        self._chat_bar = chat_bar
        self._factories = factories
        self._pages: dict[type[Page], Page] = {}
        sidebar = info_of(Builtin.SIDEBAR)
        self.sidebar_button = IconButton(
            "panel-left", sidebar.title, window.builtin_actions[sidebar.name].trigger, key_label(sidebar.shortcut)
        )
        self.menu_button = IconButton(
            "ellipsis", tr("Menu"), lambda: open_main_menu(window, self.menu_button), key_label(_MENU_KEY)
        )
        self._bars = row(chat_bar)
        self.top_bar = frame(
            "header",
            row(self.sidebar_button, self._bars, self.menu_button, gap=6, margins=(10, 0, 10, 0), grow=self._bars),
        )
        self.top_bar.setFixedHeight(47)
        if sys.platform == "darwin":
            self.menu_button.hide()
            fill_menu_bar(window)
        else:
            QShortcut(QKeySequence(_MENU_KEY), window, self.menu_button.click)

    def show_chat(self) -> None:
        if self.current:
            self._switch_to(None)
            self._window.composer.editor.setFocus()
        self._window.hide_sidebar_if_narrow()

    def show_page[P: Page](self, page_type: type[P]) -> P:
        page = self._pages.get(page_type) or self._create(page_type)
        assert isinstance(page, page_type)
        if page is not self.current:
            self._switch_to(page)
        self._window.hide_sidebar_if_narrow()
        page.take_focus()
        return page

    def _create(self, page_type: type[Page]) -> Page:
        page = self._pages[page_type] = self._factories[page_type]()
        page.escaped.connect(self.show_chat)
        page.hide()
        page.bar.hide()
        self._bars.addWidget(page.bar)
        self._window.add_page(page)
        return page

    def _switch_to(self, page: Page | None) -> None:
        Popover.dismiss_all(self._window)
        self._window.setFocus()  # Hiding the widget that has the focus would pass it through all the others.
        previous = self.current
        for part in self._parts_of(previous):
            part.hide()
        for part in self._parts_of(page):
            part.show()
        self.current = page
        self.moved.emit(previous, page)

    def _parts_of(self, page: Page | None) -> tuple[QWidget, QWidget]:
        return (page.bar, page) if page else (self._chat_bar, self._window.chat_page)
