"""The Settings page, which builds each section when it is chosen."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QStackedWidget

from host_app.domain.translation import tr
from host_app.ui.pages.page import Page
from host_app.ui.settings.section import Section
from host_app.ui.widgets.layout import column, frame, row
from host_app.ui.widgets.row_list import Row, RowList

SectionFactories = Mapping[type[Section], Callable[[Page], Section]]
"""For each section, in the order of the list, the call that creates it on a page."""


class SettingsPage(Page):
    """A list of sections beside the chosen one."""

    def __init__(self, factories: SectionFactories) -> None:
        super().__init__(tr("Settings"))
        self._factories = factories
        self._sections: dict[type[Section], Section] = {}
        self._stack = QStackedWidget()
        kinds = list(factories)
        self.list = RowList(tr("Sections"), row_height=34, mark_colour="hover", background="page")
        self.list.highlight_on_hover()
        self.list.show_rows(len(kinds), lambda number: Row(kinds[number].title, symbol=kinds[number].icon))
        self.list.selectionModel().currentRowChanged.connect(lambda index: self.show_section(kinds[index.row()]))
        index = frame("index", column(self.list, margins=(10, 10, 11, 10)))
        index.setFixedWidth(190)
        self.set_content(row(index, self._stack, gap=0, grow=self._stack), self.list)

    def show_last_section(self) -> None:
        self.show_section(list(self._factories)[max(self.list.marked, 0)])

    def show_section[S: Section](self, kind: type[S]) -> S:
        if kind not in self._sections:
            self._sections[kind] = self._factories[kind](self)
            self._stack.addWidget(self._sections[kind])
        section = self._sections[kind]
        assert isinstance(section, kind)
        self._stack.setCurrentWidget(section)
        self.list.mark(list(self._factories).index(kind))
        self._delete_hidden_sections()
        return section

    def _delete_hidden_sections(self) -> None:
        """Even a hidden widget slows a change of theme, and a section is filled anew anyway when it is shown."""
        for kind, section in list(self._sections.items()):
            if section is not self._stack.currentWidget() and not (section.tasks.is_busy or section.has_unsaved_text):
                self._sections.pop(kind).deleteLater()
