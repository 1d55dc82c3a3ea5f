"""The header's popover that searches the models of every provider, and tunes the chat's model."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from host_app.commands.builtins import Builtin
from host_app.domain.conversation import Tuning
from host_app.domain.endpoint import Endpoint, without_default_tag
from host_app.domain.text import excerpt
from host_app.domain.translation import tr
from host_app.session.model_choices import ModelChoices, ProviderModels, provider_title
from host_app.ui.chat.header import abbreviate
from host_app.ui.chat.tuning_fields import TuningFields
from host_app.ui.tasks import Tasks, connect_while_alive
from host_app.ui.widgets.buttons import Button
from host_app.ui.widgets.labels import Label
from host_app.ui.widgets.layout import STRETCH, column, frame, row
from host_app.ui.widgets.line_edits import SearchField
from host_app.ui.widgets.popover import Popover
from host_app.ui.widgets.row_list import Row, RowList

_VISIBLE_ROWS = 9


class _Item(NamedTuple):
    """A row of the list: a heading, or a model."""

    heading: str = ""
    model: Endpoint | None = None
    names_provider: bool = False


class ModelPicker(Popover):
    """Shows the lists that are known at once, and asks the providers for newer ones meanwhile."""

    model_chosen = Signal(object)
    """It carries the Endpoint."""
    builtin_chosen = Signal(Builtin)

    def __init__(self, anchor: QWidget, models: ModelChoices, current: Endpoint | None, tuning: Tuning) -> None:
        super().__init__(anchor, width=470)
        self._models = models
        self._current = current
        self._recent: list[Endpoint] = []
        self._providers: list[ProviderModels] = []
        self._items: list[_Item] = []
        self.list = RowList(tr("Models"), row_height=28, background="raised")
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.highlight_on_hover()
        self.search = SearchField(tr("Search models"), self.list)
        self.problem = Label(kind="warning", wrap=True)
        self.tuning = TuningFields(tuning)
        links = row(
            Button(tr("Model details"), lambda: self._run(Builtin.MODEL_DETAILS), "link", icon="info"),
            STRETCH,
            Button(tr("Connect a model"), lambda: self._run(Builtin.MODEL), "link", icon="plus"),
            gap=2,
        )
        footer = frame("footer", column(self.tuning, links, margins=(0, 10, 0, 0)))
        self.panel.setLayout(column(self.search, self.list, self.problem, footer, margins=12, grow=self.list))
        self.panel.setAccessibleName(tr("Choose a model"))

        self._tasks = Tasks(self, self.problem.show_text)
        self.search.submitted.connect(lambda: self._choose(self.list.marked))
        self.search.textEdited.connect(lambda: self._show_matches(keep=None))
        self.list.chosen.connect(self._choose)
        connect_while_alive(models.changed, self, self._read_models)
        self._read_models()
        self._tasks.start(models.renew_all())

    def _read_models(self) -> None:
        with self._tasks.reporting():
            self._providers = self._models.by_provider()
            recent = [self._current, *self._models.recent()] if self._current else self._models.recent()
            self._recent = list({(model.provider, model.model): model for model in recent}.values())
            self.problem.show_text("\n".join(excerpt(one.problem, 160) for one in self._providers if one.problem))
        marked = self._items[self.list.marked].model if self.list.marked >= 0 else None
        self._show_matches(keep=marked)

    def _show_matches(self, keep: Endpoint | None) -> None:
        """Marks the model `keep` if it is still listed, or else one with exactly the typed name, or else the first."""
        self._items = list(self._matches(self.search.text().lower().split())) or list(self._typed_models())
        models = {number: item.model for number, item in enumerate(self._items) if item.model}
        kept = (number for number, model in models.items() if keep and _is_same(model, keep))
        typed = self.search.text().strip().lower()
        exact = (number for number, model in models.items() if without_default_tag(model.label.lower()) == typed)
        self.list.show_rows(len(self._items), self._row_at, next(chain(kept, exact, models), -1))
        self.list.setFixedHeight(max(1, min(len(self._items), _VISIBLE_ROWS)) * self.list.row_height)
        self.place()

    def _matches(self, words: list[str]) -> Iterator[_Item]:
        def matching(models: list[Endpoint], provider: str = "") -> list[Endpoint]:
            names = (f"{model.label} {provider or provider_title(model)}".lower() for model in models)
            return [model for model, name in zip(models, names, strict=True) if all(word in name for word in words)]

        if recent := matching(self._recent):
            yield _Item(heading=tr("Recent"))
            yield from (_Item(model=model, names_provider=True) for model in recent)
        for provider in self._providers:
            models = matching(provider.models, provider.title)
            if others := [model for model in models if not any(_is_same(model, one) for one in recent)]:
                yield _Item(heading=provider.title)
                yield from (_Item(model=model) for model in others)

    def _typed_models(self) -> Iterator[_Item]:
        """A provider may serve a model that it does not list."""
        name = self.search.text().strip()
        if name and name.isprintable() and (models := self._models.named(name)):
            yield _Item(heading=tr("No listed model matches. Use this name as it is:"))
            yield from (_Item(model=model, names_provider=True) for model in models)

    def _row_at(self, number: int) -> Row:
        heading, model, names_provider = self._items[number]
        if not model:
            return Row(heading, is_heading=True)
        facts = [abbreviate(model.context)] if model.context else []
        if model.inputs and "image" in model.inputs:
            facts.append(tr("images"))
        if model.takes_tools is not None:
            facts.append(tr("tools") if model.takes_tools else tr("no tools"))
        is_current = self._current is not None and _is_same(model, self._current)
        detail = provider_title(model) if names_provider else ""
        return Row(
            model.label,
            detail,
            " · ".join(facts),
            dot="accent" if is_current else "",
            tip=str(model),
            elides_middle=True,
        )

    def _choose(self, number: int) -> None:
        if number >= 0 and (model := self._items[number].model):
            self.dismiss()
            self.model_chosen.emit(model)

    def _run(self, builtin: Builtin) -> None:
        self.dismiss()
        self.builtin_chosen.emit(builtin)


def _is_same(one: Endpoint, other: Endpoint) -> bool:
    """Their facts may differ, since a list can be renewed at any time."""
    return one.model == other.model and one.provider == other.provider
