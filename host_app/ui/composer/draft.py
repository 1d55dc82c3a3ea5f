"""Keeps the composer's text on disk, for the conversation that it was typed in."""

from PySide6.QtCore import QTimer

from host_app.domain.errors import FileError
from host_app.safety.secrets import redact
from host_app.store.drafts import Drafts
from host_app.ui.composer.composer import Composer

_EVERY_MS = 500


class DraftKeeper:
    def __init__(self, composer: Composer, drafts: Drafts) -> None:
        self._composer = composer
        self._drafts = drafts
        self._conversation: int | None = None
        self._stored = ""
        self._unsaved: dict[int | None, str] = {}
        self._timer = QTimer(composer, singleShot=True, interval=_EVERY_MS)
        self._timer.timeout.connect(self.save)
        composer.editor.textChanged.connect(lambda: None if self._timer.isActive() else self._timer.start())

    def show(self, conversation: int | None, *, is_first: bool = False) -> None:
        """At start, what the user has typed already stays, and the stored draft goes before it."""
        typed = self._composer.editor.text
        if not is_first:
            self.flush()
            self._unsaved[self._conversation] = typed  # Whole, with what the file leaves out.
        self._conversation = conversation
        self._stored = self._drafts.get(conversation)
        held = self._unsaved.pop(conversation, None)
        text = self._composer.folded(self._stored) if held is None else held
        self._composer.set_text(
            "\n".join(filter(None, (text, typed))) if is_first else text, quietly=not (is_first and typed)
        )
        if not is_first:
            self._composer.editor.document().clearUndoRedoStacks()

    def belongs_to(self, conversation: int | None) -> None:
        """A new chat has got its id."""
        if conversation != self._conversation:
            self.discard()
            self._conversation = conversation
            self._timer.start()

    def flush(self) -> None:
        if self._timer.isActive():
            self.save()

    def save(self) -> None:
        self._write(redact(self._composer.own_text()))

    def discard(self) -> None:
        """A line that was rejected stays in the composer, but leaves the disk until it is edited."""
        self._write("")

    def spend(self, conversation: int | None, line: str) -> None:
        """The line has been run, and the user has left its conversation meanwhile."""
        if self._unsaved.get(conversation) == line:
            del self._unsaved[conversation]
            self._drafts.set(conversation, "")

    def _write(self, text: str) -> None:
        self._timer.stop()
        if text != self._stored:
            try:
                self._drafts.set(self._conversation, text)
                self._stored = text
            except FileError as error:
                self._composer.tell(f"Your draft is not being saved. {error}", "warning")
