"""Fills the popup with commands or values, and handles the keys that operate it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from host_app.commands.ranking import matched_letters
from host_app.commands.syntax import usage
from host_app.domain.command import Command, Suggestions
from host_app.domain.errors import SlashdeskError
from host_app.domain.text import MASK, excerpt
from host_app.domain.translation import tr, tr_plural
from host_app.session.completion.suggestions import (
    Choice,
    CommandMatches,
    TypedArgument,
    requirement_label,
    value_choices,
)
from host_app.store.db.recent_input import RecentInput
from host_app.ui.composer.popup import Popup
from host_app.ui.widgets.keys import ENTER, key_label
from host_app.ui.widgets.row_list import Row

if TYPE_CHECKING:
    from host_app.ui.composer.server_suggestions import ServerSuggestions

_STEPS = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1, Qt.Key.Key_PageDown: 8, Qt.Key.Key_PageUp: -8}
_VALUES_WIDTH = 440
_ONE_LINE_CHARACTERS = 110
_TWO_LINES_CHARACTERS = 215
_LONG_DESCRIPTION = 105
"""A description with more characters than this leaves only one line for the arguments."""

_COMMANDS_HINT = tr("↑ ↓ to select · Esc to close")
_FORM_HINT = tr("{keys} opens the form", keys=key_label("Ctrl+E"))
_REVEAL_HINT = tr("{keys} shows it", keys=key_label("Ctrl+R"))
_HIDDEN = tr("hidden")


class ValueRequest(NamedTuple):
    """What the composer or the form wants the popup to suggest inside a command's arguments, and where."""

    place: TypedArgument | None
    """It is None if the cursor is not in an argument, in which case only `names` are listed."""
    names: Sequence[Choice]
    """The `name=` choices, which are listed after the values."""
    accept: Callable[[Choice], None]
    anchor: QWidget
    left: int = 0
    shows_form_hint: bool = False


class _ShownValues(NamedTuple):
    """The latest request for values, and the best answer to it so far."""

    request: ValueRequest
    answer: Suggestions
    is_waiting: bool = False
    """Whether the server's final answer is still to come."""
    problem: str = ""


class _ValueSubject(NamedTuple):
    """What a list of values is for. For a list of commands, the query plays this part."""

    place: TypedArgument | None
    names: tuple[Choice, ...]


class Suggester:
    """Controls the one popup that the composer and the form's fields share."""

    def __init__(self, window: QWidget, recent_input: RecentInput) -> None:
        self.popup = Popup(window)
        self.servers: ServerSuggestions | None = None
        """It is None until the app has started. Until then, only commands are suggested."""
        self._recent_input = recent_input
        self._items: Sequence[Command] | Sequence[Choice] = ()
        self._accept_row: Callable[[int], None] = lambda _: None
        self._shown_values: _ShownValues | None = None
        self._subject: str | _ValueSubject | None = None
        self._earlier_values_cache: dict[tuple[str, str], Sequence[str]] = {}
        self._has_navigated = False
        self._enter_accepts = False
        self._is_revealed = False
        self.popup.list.chosen.connect(lambda number: self._accept_row(number))

    def close(self) -> None:
        self._stop_asking()
        self.popup.hide()
        self._earlier_values_cache.clear()
        self._subject = None
        self._shown_values = None
        self._has_navigated = False
        self._is_revealed = False

    def offer_commands(
        self,
        matches: CommandMatches,
        connecting: Sequence[str],
        anchor: QWidget,
        accept: Callable[[Command], None],
        *,
        enter_accepts: bool,
    ) -> None:
        """Lists commands. `connecting` names the servers whose commands may still arrive.

        Without `enter_accepts`, Enter accepts a row only after the user has moved through the list.
        """
        self._stop_asking()
        commands = matches.commands

        def row_at(number: int) -> Row:
            command = commands[number]
            detail = command.title or command.description[:200]
            marks = matched_letters(matches.query, command.word, detail)
            key_hint = "Tab" if number == self.popup.list.marked else ""
            icon = self.servers.icon(command, self.popup.list.viewport().update) if self.servers else None
            return Row(command.word, detail, right=key_hint, marks=marks, mono=True, icon=icon)

        marked = self._replace_items(matches.query, commands)
        self._shown_values = None
        self._enter_accepts = enter_accepts
        self._accept_row = lambda number: accept(commands[number])
        self.popup.show_rows(len(commands), row_at, marked, with_detail=True)
        self.popup.status.setText(_commands_status(len(commands), connecting))
        self.popup.hint.setText(_COMMANDS_HINT if commands else "")
        self._describe_marked_command()
        self.popup.open_beside(anchor, left=0, width=anchor.width())

    def offer_values(self, request: ValueRequest) -> None:
        """Lists the values that are known at once, and updates the list when the server answers."""
        if not self.servers:
            self.close()
            return
        shown = _ShownValues(request, Suggestions())
        if request.place:
            try:
                answer, is_final = self.servers.values(request.place, self._receive_answer)
                shown = _ShownValues(request, answer, is_waiting=not is_final)
            except SlashdeskError as error:
                shown = shown._replace(problem=str(error))
        if not shown.is_waiting:
            self._stop_asking()
        self._show_values(shown)

    def is_masked(self, value: str) -> bool:
        """Until the app has started, the user's patterns are unknown, so every value counts as masked."""
        return not self.servers or self.servers.is_masked(value)

    def take_key(self, event: QKeyEvent) -> bool:
        """Returns whether the popup used the key."""
        if not self.popup.isVisible():
            return False
        key = Qt.Key(event.key())
        modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        if key == Qt.Key.Key_R and modifiers == Qt.KeyboardModifier.ControlModifier:
            self._reveal()
        elif key == Qt.Key.Key_Escape:
            self.close()
        elif modifiers or not self.popup.list.count:
            return False
        elif step := _STEPS.get(key):
            self._move_mark(step)
        elif key == Qt.Key.Key_Tab or (key in ENTER and (self._has_navigated or self._enter_accepts)):
            self._accept_row(self.popup.list.marked)
        else:
            return False
        return True

    def _move_mark(self, step: int) -> None:
        """A single step wraps around the ends of the list, and a page stops at them."""
        self._has_navigated = True
        rows = self.popup.list
        target = rows.marked + step
        rows.mark(target % rows.count if abs(step) == 1 else max(0, min(target, rows.count - 1)))
        self._describe_marked_command()

    def _receive_answer(self, answer: Suggestions | None, problem: str) -> None:
        """If the request failed, the values that are already shown stay."""
        if shown := self._shown_values:
            self._show_values(_ShownValues(shown.request, answer or shown.answer, problem=problem))

    def _stop_asking(self) -> None:
        if self.servers:
            self.servers.stop_asking()

    def _show_values(self, shown: _ShownValues) -> None:
        self._shown_values = shown
        self._enter_accepts = False
        request = shown.request
        place = request.place
        choices = value_choices(shown.answer, self._earlier_values(place), place.typed) if place else []
        choices += request.names
        # An open list of values stays open while the server is asked, but waiting alone does not open one.
        stays_open = shown.is_waiting and self.popup.isVisible() and isinstance(self._subject, _ValueSubject)
        if not (choices or shown.problem or stays_open):
            self._subject = None
            self.popup.hide()
            return

        def row_at(number: int) -> Row:
            choice = choices[number]
            is_marked = number == self.popup.list.marked
            if self._is_hidden(choice):
                return Row(MASK, _HIDDEN, right=_REVEAL_HINT if is_marked else "", mono=True)
            marks = matched_letters(place.typed if place else "", choice.text, "")
            return Row(choice.text, choice.detail, right="Tab" if is_marked else "", marks=marks, mono=True)

        def accept_row(number: int) -> None:
            if self._is_hidden(choices[number]):
                self._reveal()
            else:
                request.accept(choices[number])

        marked = self._replace_items(_ValueSubject(place, tuple(request.names)), choices)
        self._accept_row = accept_row
        self.popup.show_rows(len(choices), row_at, marked, with_detail=False)
        self._describe_argument(place)
        self.popup.status.setText(_values_status(shown))
        self.popup.hint.setText(_FORM_HINT if request.shows_form_hint else "")
        self.popup.open_beside(request.anchor, request.left, _VALUES_WIDTH)

    def _is_hidden(self, choice: Choice) -> bool:
        return choice.kind != "name" and not self._is_revealed and self.is_masked(choice.text)

    def _earlier_values(self, place: TypedArgument) -> Sequence[str]:
        """Reads an argument's earlier values from the database only once while the popup is open."""
        key = (place.command.word, place.argument.name)
        if key not in self._earlier_values_cache:
            self._earlier_values_cache[key] = self._recent_input.earlier_values(*key)
        return self._earlier_values_cache[key]

    def _replace_items(self, subject: str | _ValueSubject, items: Sequence[Command] | Sequence[Choice]) -> int:
        """Stores the new items, and returns the row to mark.

        When more items arrive for the same text, the mark stays on its item if the user moved it there, or if the item
        is a prompt or a resource.
        """
        marked = self.popup.list.marked
        previous = self._items[marked] if subject == self._subject and 0 <= marked < len(self._items) else None
        self._subject = subject
        self._items = items
        if previous and (self._has_navigated or previous.kind in ("prompt", "resource")):
            with suppress(ValueError):
                return items.index(previous)
        self._has_navigated = False
        return 0

    def _describe_argument(self, place: TypedArgument | None) -> None:
        if not place:
            self.popup.heading.setText(tr("Arguments"))
            self.popup.about.setText("")
            return
        facts = (requirement_label(place.argument), place.argument.description)
        self.popup.heading.setText(excerpt(place.argument.word, 40))
        self.popup.about.setText("".join(f" · {fact}" for fact in facts if fact))

    def _describe_marked_command(self) -> None:
        command = self._items[self.popup.list.marked] if self._items else None
        if not isinstance(command, Command):
            return
        self.popup.usage.setText(usage(command))
        arguments = " · ".join(f"{a.word}: {a.description}" for a in command.arguments[:8] if a.description)
        room = _ONE_LINE_CHARACTERS if len(command.description) > _LONG_DESCRIPTION else _TWO_LINES_CHARACTERS
        lines = (excerpt(command.description, _TWO_LINES_CHARACTERS), excerpt(arguments, room))
        self.popup.description.setText("\n".join(filter(None, lines)))

    def _reveal(self) -> None:
        self._is_revealed = True
        self.popup.list.viewport().update()


def _commands_status(count: int, connecting: Sequence[str]) -> str:
    labels = [tr_plural("{count:,} result", "{count:,} results", count) if count else tr("No results")]
    if connecting:
        labels.append(tr("connecting to {servers}", servers=", ".join(connecting)))
    return " · ".join(labels)


def _values_status(shown: _ShownValues) -> str:
    place = shown.request.place
    if shown.problem or not place:
        return shown.problem
    server = place.command.server
    if shown.is_waiting:
        return tr("Asking {server}…", server=server)
    answer = shown.answer
    count = len(answer.values)
    if not count:
        return ""
    if answer.total is None:
        labels = [tr_plural("{count} from {server}", "{count} from {server}", count, server=server)]
    else:
        labels = [
            tr_plural(
                "{count} of {total:,} from {server}",
                "{count} of {total:,} from {server}",
                count,
                total=answer.total,
                server=server,
            )
        ]
    if answer.has_more:
        labels.append(tr("more available"))
    return " · ".join(labels)
