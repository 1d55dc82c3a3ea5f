"""The box in which the user writes a message or a command, with its popup, chips and argument form."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QTextCursor
from PySide6.QtWidgets import QWidget

from host_app.commands.catalogue import Catalogue, is_command
from host_app.commands.editing import Edit, line_for, paste_into
from host_app.commands.folding import Folds
from host_app.commands.syntax import Line
from host_app.domain.command import Call, Command
from host_app.domain.errors import reporting_to
from host_app.domain.text import excerpt
from host_app.domain.translation import tr
from host_app.session.completion.accepted import AcceptedSuggestions
from host_app.session.completion.suggestions import (
    Choice,
    CommandMatches,
    argument_at,
    choose,
    choose_command,
    commands_at,
    name_choices,
)
from host_app.store.db.recent_input import RecentInput
from host_app.ui.composer.editor import Editor
from host_app.ui.composer.highlight import chips_for, highlight
from host_app.ui.composer.recall import Recall
from host_app.ui.composer.suggester import Suggester, ValueRequest
from host_app.ui.theme import CODE, RADIUS, TEXT, font
from host_app.ui.widgets.buttons import Button
from host_app.ui.widgets.chips import Chips
from host_app.ui.widgets.keys import key_label
from host_app.ui.widgets.labels import Label
from host_app.ui.widgets.layout import column, order_by_position, row
from host_app.ui.widgets.painting import draw_box, restyle

if TYPE_CHECKING:
    from host_app.ui.composer.form import Form

_SLOW_MS = 150
_PAGE_STEPS = {Qt.Key.Key_PageUp: -1, Qt.Key.Key_PageDown: 1}
_RECALL_STEPS = {Qt.Key.Key_Up: 1, Qt.Key.Key_Down: -1}
_ENTER = key_label("Enter")
_SEND_LABEL = tr("Send")
_RUN_LABEL = tr("Run")
_LABELS_BY_KIND = {"prompt": tr("Review"), "resource": tr("Attach")}


class Composer(QWidget):
    """Parses the text after each key, and keeps the popup, chips, form and button in step with it."""

    submitted = Signal(str)
    """It carries the text as it was when the user pressed Enter."""
    stopped = Signal()
    paged = Signal(int)
    """The user wants to scroll the conversation by a page: -1 is up, and 1 is down."""

    def __init__(self, window: QWidget, catalogue: Catalogue, recent_input: RecentInput) -> None:
        super().__init__(window)
        self.suggester = Suggester(window, recent_input)
        self.form: Form | None = None
        self.line: Line | None = None
        self.folds = Folds()
        self._catalogue = catalogue
        self._recent_input = recent_input
        self._accepted = AcceptedSuggestions(self.folds, self.suggester.is_masked)
        self._recall = Recall(recent_input.lines)
        self._recent_commands: list[str] = []
        self._busy_label = ""
        self._enter_queues = False
        self._dismissed_at: tuple[str, int] | None = None
        """The popup stays closed while the editor has this text and this cursor offset."""
        self._last_text = ""
        self._delayed_notice = ""

        one_line = self.fontMetrics().lineSpacing() + 11  # This fits both the text font and the code font.
        self.editor = Editor(self.folds, tallest=220, shortest=one_line)
        self.editor.setAccessibleName(tr("Message"))
        self.editor.setPlaceholderText(tr("Write a message, or type / for prompts"))
        self.editor.take_key = self._handle_key
        self.editor.place_paste = self._place_paste
        self.notice = Label(wrap=True)
        self.chips = Chips()
        self._hint = Label(kind="muted")
        self.draft_note = Label(kind="muted", wrap=True)
        for label in (self.notice, self.draft_note):
            label.hide()
            label.setContentsMargins(4, 0, 4, 0)
        self.button = Button(_SEND_LABEL, self._press_button, "primary", _ENTER)
        self.tool_row = row(gap=2)
        """The buttons with icons are added once the app has started."""
        bottom_row = row(self.tool_row, self.chips, self._hint, self.button, grow=self.chips)
        self._column = column(self.editor, self.notice, self.draft_note, bottom_row, gap=6, margins=(10, 9, 11, 10))
        self.setLayout(self._column)

        self.editor.submitted.connect(self._submit)
        self.editor.moved.connect(self.refresh)
        self.editor.focus_changed.connect(self._focus_changed)

    def call(self, line: Line) -> Call:
        """Returns the line's command and full values, ready to run. Raises UserError if the line cannot run."""
        return self._accepted.call_for(line, is_line_in_view=not self._editor_scrolls())

    def folded(self, text: str) -> str:
        """Returns the text with large parts folded. A command must still parse, so only its values are folded."""
        if not is_command(text):
            return self.folds.fold(text)
        line = self._catalogue.read(text)
        if not line:
            return text
        values = {name: self.folds.fold(value) for name, value in line.values.items()}
        if line.problem or values == line.values:
            return text
        return line_for(line.command, values)

    def set_catalogue(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        if self.editor.text:
            self.refresh()

    def set_text(self, text: str, *, quietly: bool = False) -> None:
        """With `quietly`, the popup does not open for the new text."""
        self._dismissed_at = (text, len(text)) if quietly else None
        self.editor.replace_all(text)

    def set_call(self, command: Command, values: dict[str, str]) -> None:
        self.set_text(line_for(command, {name: self.folds.fold(value) for name, value in values.items()}), quietly=True)

    def set_busy(self, button: str, *, queues: bool = False) -> None:
        """Turns the send button into a stop button with this label. An empty label turns it back."""
        self._busy_label = button
        self._enter_queues = queues
        self._update_button()

    def dismiss_popup(self) -> None:
        """Closes the popup until the text or the cursor moves."""
        self._dismissed_at = (self.editor.text, self.editor.caret)
        self.suggester.close()

    def show_popup(self) -> None:
        self._dismissed_at = None
        self.refresh()

    def show_error(self, text: str) -> None:
        self.show_notice(text, "error")

    def show_notice_if_slow(self, text: str) -> None:
        """Shows the notice after a delay, unless another comes first. A brief notice would make the composer jump."""

        def show_if_still_due() -> None:
            if self._delayed_notice is text:
                self.show_notice(text)

        self._delayed_notice = text
        QTimer.singleShot(_SLOW_MS, self, show_if_still_due)

    def show_notice(self, text: str, kind: str = "muted") -> None:
        self._delayed_notice = ""
        if text:
            restyle(self.notice, "kind", kind)
        self.notice.show_text(excerpt(text, 1200))

    def toggle_form(self) -> None:
        if self.form:
            self.close_form()
        elif self.line and self.line.command.arguments:
            self.open_form()
        else:
            self.show_notice(tr("The form is for a command that has arguments. Type / to pick one."))

    def open_form(self) -> None:
        # The form needs asyncio, which takes 25 ms to import. No form opens before the app has started.
        from host_app.ui.composer.form import Form

        if not (line := self.line):
            return
        if not self.form:
            self.form = Form(line.command, self.folds, self.suggester, tallest=self.window().height() // 2)
            self.form.show_values(line.values)
            self.form.edited.connect(self._form_edited)
            self.form.suggestion_taken.connect(partial(self._accepted.add, line.command))
            self.form.submitted.connect(self._submit)
            self.form.closed.connect(self.close_form)
            self.form.failed.connect(self.show_error)
            self._column.insertWidget(0, self.form)
            self.form.show()
            self.form.set_tab_order(self.editor)
            self._settle_layout()
        self.form.focus_on((line.missing or line.command.arguments)[0])

    def close_form(self) -> None:
        if form := self.form:
            self.form = None
            self.editor.setFocus()
            form.hide()
            form.deleteLater()
            if page := self.parentWidget():
                order_by_position(page)  # The form had put the editor after its own fields.

    def refresh(self) -> None:
        """Parses the text again, and updates everything that depends on it. This runs after each key."""
        text = self.editor.text
        is_edit = text != self._last_text
        self._last_text = text
        may_have_command = text.startswith("/") or "@" in text
        line = self.line = self._catalogue.read(text) if may_have_command else None
        if line and text[line.start : line.word_end] != line.command.word and len(text) > line.word_end:
            # A short name is expanded before anything is sent, so that the user sees which server gets the text.
            if not self.editor.document().isRedoAvailable():
                self.editor.apply(Edit(line.start, line.word_end, line.command.word), with_last=True)
                return  # The edit has run this method again.
            # Undo brought the short name back. Expanding it again would keep the user from undoing any further.
            self._dismissed_at = (text, self.editor.caret)
        if is_edit and not self._busy_label:
            self._show_syntax_problem(line)
        editor_font = font(CODE, mono=True) if is_command(text) else font(TEXT)
        if editor_font != self.editor.font():
            self.editor.setFont(editor_font)
        highlight(self.editor, line)
        self.chips.set_chips(chips_for(line))
        self._update_button()
        self._sync_form(line)
        if self.editor.hasFocus():
            with reporting_to(self.show_error):
                self._suggest()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_box(painter, QRectF(self.rect()), "", "accent" if self.editor.hasFocus() else "edge", RADIUS)

    def _submit(self) -> None:
        self.submitted.emit(self.editor.text)

    def _press_button(self) -> None:
        if self._busy_label:
            self.stopped.emit()
        else:
            self._submit()

    def _show_syntax_problem(self, line: Line | None) -> None:
        """An unclosed quote is not reported, because the user is probably still typing the value."""
        if line and not any(field.unclosed for field in line.fields):
            self.show_notice(line.problem, "warning")
        else:
            self.show_notice("")

    def _sync_form(self, line: Line | None) -> None:
        if not self.form:
            return
        if line and line.command == self.form.command:
            self.form.show_values(line.values)
        else:
            self.close_form()

    def _suggest(self) -> None:
        text = self.editor.text
        caret = self.editor.caret
        line = self.line
        if self._dismissed_at == (text, caret) or not (line or is_command(text) or "@" in text):
            self.suggester.close()
            return
        self._dismissed_at = None
        self._settle_layout()
        if not self.suggester.popup.isVisible():
            self._recent_commands = self._recent_input.recent_commands()
            if self.suggester.servers:
                self.suggester.servers.refresh_expired()
        matches = commands_at(self._catalogue, text, caret, self._recent_commands)
        if matches and (matches.commands or is_command(text)):
            self._suggest_commands(text, matches)
        elif line and line.word_end < caret <= len(line.text):
            self._suggest_values(line, caret)
        else:
            self.suggester.close()

    def _suggest_commands(self, text: str, matches: CommandMatches) -> None:
        def accept(command: Command) -> None:
            self._apply_suggestion(choose_command(text, matches, command), keep_suggesting=bool(command.arguments))

        is_incomplete = matches.start == 0 and not self.line
        connecting = [server.name for server in self._catalogue.servers.values() if server.status == "connecting"]
        self.suggester.offer_commands(matches, connecting, self, accept, enter_accepts=is_incomplete)

    def _suggest_values(self, line: Line, caret: int) -> None:
        place = argument_at(line, caret)
        value_start = caret
        if place:
            others = {name: self.folds.unfold(value) for name, value in place.others.items()}
            place = place._replace(typed=self.folds.unfold(place.typed), others=others)
            value_start = max(0, caret - len(place.typed))

        def accept(choice: Choice) -> None:
            if place and choice.kind == "server":
                self._accepted.add(line.command, place.argument.name, choice.text)
            edit = choose(line, caret, choice)
            self._apply_suggestion(edit, keep_suggesting=choice.kind == "name" or edit.text.endswith(" "))

        left = self.editor.cursorRect(self.editor.span(value_start, value_start)).left() - 8
        names = name_choices(line, caret)
        self.suggester.offer_values(ValueRequest(place, names, accept, anchor=self, left=left, shows_form_hint=True))

    def _apply_suggestion(self, edit: Edit, *, keep_suggesting: bool) -> None:
        self.suggester.close()
        self._dismissed_at = None if keep_suggesting else (edit.apply(self.editor.text), edit.start + len(edit.text))
        self.editor.apply(edit)

    def _handle_key(self, event: QKeyEvent) -> bool:
        """Returns whether the key was handled, in which case the editor does not get it."""
        key = Qt.Key(event.key())
        if key == Qt.Key.Key_Escape:
            self._dismissed_at = (self.editor.text, self.editor.caret)
        if self.suggester.take_key(event):
            return True
        if key == Qt.Key.Key_Escape:
            self.suggester.close()
            if self.form and not self._busy_label:
                self.close_form()
            else:
                self.stopped.emit()
            return True
        if key in _PAGE_STEPS and not self._editor_scrolls():
            self.paged.emit(_PAGE_STEPS[key])
            return True
        if key in _RECALL_STEPS:
            return self._recall_line(_RECALL_STEPS[key])
        return False

    def _recall_line(self, step: int) -> bool:
        """Shows an older or a newer line, unless the cursor can still move that way. Returns whether it did."""
        move = QTextCursor.MoveOperation.Up if step > 0 else QTextCursor.MoveOperation.Down
        if self.editor.textCursor().movePosition(move):
            return False
        with reporting_to(self.show_error):
            if (recalled := self._recall.step(self.editor.text, step)) is not None:
                self.set_text(recalled, quietly=True)
                return True
        return False

    def _place_paste(self, pasted: str) -> Edit:
        text = self.editor.text
        caret = self.editor.caret
        line = self._catalogue.read(text)
        if line and line.word_end < caret <= len(line.text):
            return paste_into(line, caret, self.folds.fold(pasted))
        return Edit(caret, caret, self.folds.fold(pasted) if text else self.folded(pasted))

    def _form_edited(self, name: str, value: str) -> None:
        if line := self.line:
            values = line.values | {name: value}
            if not value:
                del values[name]
            self.editor.apply(Edit(line.start, len(line.text), line_for(line.command, values)))

    def _update_hint(self) -> None:
        queues = self._enter_queues and self.editor.text and not self.line
        self._hint.setText(tr("Enter queues this message") if queues else "")

    def _update_button(self) -> None:
        self._update_hint()
        if self._busy_label:
            self.button.relabel(self._busy_label, key_label("Esc"))
        elif self.line:
            self.button.relabel(_LABELS_BY_KIND.get(self.line.command.kind, _RUN_LABEL), _ENTER)
        else:
            self.button.relabel(_SEND_LABEL, _ENTER)

    def _editor_scrolls(self) -> bool:
        return bool(self.editor.verticalScrollBar().maximum())

    def _settle_layout(self) -> None:
        """Lays the composer out at once. The popup is placed by its edge, which moves when the text grows."""
        for widget in (self, self.parentWidget()):
            if widget and (layout := widget.layout()):
                layout.activate()

    def _focus_changed(self, has_focus: bool) -> None:
        self.update()
        if not has_focus:
            self.suggester.close()
