"""Keeps the window open while the user's text is not on disk, unless they choose to lose it."""

import asyncio
from collections.abc import Callable

from host_app.domain.translation import tr
from host_app.store.writer import BackgroundWriter
from host_app.ui.composer.draft_keeper import DraftKeeper
from host_app.ui.dialogs.confirm import ConfirmDialog
from host_app.ui.dialogs.modal import run_dialog
from host_app.ui.tasks import Tasks
from host_app.ui.window import Window


class QuitGuard:
    """Decides whether the window may close."""

    def __init__(
        self, window: Window, draft: DraftKeeper, writer: BackgroundWriter, is_editing: Callable[[], bool]
    ) -> None:
        """`is_editing` says whether a form or an editor holds changes that the user has not confirmed."""
        self._is_editing = is_editing
        self._window = window
        self._draft = draft
        self._writer = writer
        self._tasks = Tasks(window, window.composer.show_error)
        self._asking: asyncio.Task[None] | None = None

    def may_close(self) -> bool:
        """Tries to save everything. If that fails, it asks the user, and closes the window later if they agree."""
        self._draft.save()
        if problem := self._writer.flush():
            message = tr(
                "Some of your text could not be saved, and is lost if you quit now. {problem}"
                " You can also cancel, and export the chat to another disk.",
                problem=problem,
            )
        elif self._is_editing():
            message = tr("You have unsaved changes in a form, a system prompt or a message that you are editing.")
        else:
            return True
        if not self._asking or self._asking.done():
            self._asking = self._tasks.start(self._ask(message))
        return False

    async def _ask(self, message: str) -> None:
        if await run_dialog(ConfirmDialog(self._window, tr("Quit without saving?"), message, tr("Quit anyway"))):
            self._window.close_without_asking()
