"""The Prompts page: the prompts of all servers, and what the chosen one takes."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QWidget

from host_app.commands.ranking import Index
from host_app.commands.syntax import usage
from host_app.domain.command import Argument, Command, word_for
from host_app.domain.server import LIBRARY
from host_app.domain.text import excerpt
from host_app.domain.translation import tr, tr_in
from host_app.session.catalogue_service import CatalogueService
from host_app.session.completion.suggestions import requirement_label
from host_app.system.files import make_folder
from host_app.ui.links import open_in_browser
from host_app.ui.pages.page import Page
from host_app.ui.prompts.save_form import SavePromptForm
from host_app.ui.tasks import connect_while_alive
from host_app.ui.theme import CODE, font
from host_app.ui.widgets.buttons import Button
from host_app.ui.widgets.labels import ElidedLabel, Label
from host_app.ui.widgets.layout import STRETCH, clear, column, frame, row
from host_app.ui.widgets.line_edits import SearchField
from host_app.ui.widgets.row_list import Row, RowList
from host_app.ui.widgets.scrolling import ScrollArea

_ARGUMENTS_SHOWN = 20


class PromptsPage(Page):
    """Lists and filters the prompts, and starts the chosen one in the composer."""

    def __init__(self, catalogue: CatalogueService, folder: Path, start: Callable[[str], None]) -> None:
        """`start` gets the word of the prompt to run."""
        super().__init__(tr_in("page title", "Prompts"))
        self._catalogue = catalogue
        self._folder = folder
        self._start = start
        self._index = Index([])
        self._prompts: Sequence[Command] = ()
        self._chosen: Command | None = None
        self.list = RowList(tr_in("page title", "Prompts"), row_height=52, mark_colour="hover", background="page")
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.highlight_on_hover()
        self.filter = SearchField(tr("Filter prompts"), self.list)
        index = frame("index", column(self.filter, self.list, margins=(10, 10, 11, 10)))
        index.setFixedWidth(280)
        details = self._build_details()
        self.folder_button = Button(tr("Open folder"), self.open_folder, icon="folder-open")
        self.new_button = Button(tr("New prompt"), lambda: self.tasks.start(self.write_prompt("")), icon="plus")
        self.set_content(row(index, details, gap=0, grow=details), self.filter, self.folder_button, self.new_button)
        self.filter.textChanged.connect(lambda: self._show_matches(keep=""))
        self.filter.submitted.connect(self._run)
        self.list.chosen.connect(self._choose)
        self.list.mark_moved.connect(self._choose)
        self.list.doubleClicked.connect(self._run)
        connect_while_alive(catalogue.changed, self, self._refresh)

    def open_folder(self) -> None:
        with self.tasks.reporting():
            make_folder(self._folder)
            open_in_browser(QUrl.fromLocalFile(self._folder).toString(QUrl.ComponentFormattingOption.FullyEncoded))
            self.notice.show_text(tr("Your prompt files are in {folder}.", folder=self._folder))

    async def write_prompt(self, text: str) -> None:
        form = SavePromptForm(self._folder, text)
        if await self.run_form(form):
            self.notice.show_text(
                tr("Saved. Run it as {command}.", command=word_for("prompt", LIBRARY, form.saved_name))
            )

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _build_details(self) -> QWidget:
        self.title = ElidedLabel(kind="title")
        self.run_button = Button(tr("Run"), self._run, "primary", icon="play")
        self.description = Label(wrap=True)
        self.usage = Label(wrap=True)
        self.usage.setFont(font(CODE, mono=True))
        self._usage_card = frame("card", column(self.usage, margins=10))
        self._arguments = column(gap=10)
        heading = row(self.title, self.run_button, grow=self.title)
        parts = (heading, self.description, self._usage_card, self._arguments)
        return ScrollArea(column(*parts, STRETCH, gap=14, margins=(20, 14, 20, 20)), tr("Details"))

    def _refresh(self) -> None:
        if self.isVisible():
            self._show_matches(keep=self._chosen.word if self._chosen else "")

    def _show_matches(self, keep: str) -> None:
        """Marks the prompt with the word `keep` if it is still listed, or else the first."""
        lists = [server.prompts for server in self._catalogue.current.servers.values() if server.prompts]
        if lists != self._index.lists:
            self._index = Index(lists)
        prompts = self._prompts = self._index.search(self.filter.text().strip().removeprefix("/"))
        kept = self._index.spelled(keep)
        marked = prompts.index(kept[0]) if kept and kept[0] in prompts else 0
        self.list.show_rows(len(prompts), lambda number: _row_for(prompts[number]))
        self._choose(marked if prompts else -1)

    def _choose(self, number: int) -> None:
        self.list.mark(number)
        prompt = self._chosen = self._prompts[number] if number >= 0 else None
        self.run_button.setVisible(prompt is not None)
        self._usage_card.setVisible(prompt is not None)
        self.title.setText(prompt.title or prompt.word if prompt else tr("No results"))
        self.description.show_text(excerpt(prompt.description, 2000) if prompt else "")
        clear(self._arguments)
        if prompt:
            self.usage.setText(excerpt(usage(prompt), 600))
            for argument in prompt.arguments[:_ARGUMENTS_SHOWN]:
                self._arguments.addLayout(_describe(argument))

    def _run(self) -> None:
        if self._chosen:
            self._start(self._chosen.word)


def _row_for(prompt: Command) -> Row:
    return Row(prompt.word, mono=True, below=prompt.title or excerpt(prompt.description, 100), tip=prompt.word)


def _describe(argument: Argument) -> QLayout:
    requirement = ElidedLabel(requirement_label(argument), "muted")
    layout = column(row(Label(excerpt(argument.word, 40), "strong"), requirement, grow=requirement), gap=2)
    if argument.description:
        layout.addWidget(Label(excerpt(argument.description, 600), wrap=True))
    return layout
