"""Keeps the window open while the user's text is not on disk, unless they choose to lose it."""

import asyncio

from host_app.domain.translation import tr
from host_app.store.writer import BackgroundWriter
from host_app.ui.composer.draft_keeper import DraftKeeper
from host_app.ui.dialogs.confirm import ConfirmDialog
from host_app.ui.dialogs.modal import run_dialog
from host_app.ui.tasks import Tasks
from host_app.ui.window import Window


class QuitGuard:
    """Decides whether the window may close."""

    def __init__(self, window: Window, draft: DraftKeeper, writer: BackgroundWriter) -> None:
        self._window = window
        self._draft = draft
        self._writer = writer
        self._tasks = Tasks(window, window.composer.show_error)
        self._asking: asyncio.Task[None] | None = None

    def may_close(self) -> bool:
        """Tries to save everything. If that fails, it asks the user, and closes the window later if they agree."""
        self._draft.save()
        problem = self._writer.flush()
        if problem and (not self._asking or self._asking.done()):
            self._asking = self._tasks.start(self._ask(problem))
        return not problem

    async def _ask(self, problem: str) -> None:
        message = tr(
            "Some of your text could not be saved, and is lost if you quit now. {problem}"
            " You can also cancel, and export the chat to another disk.",
            problem=problem,
        )
        if await run_dialog(ConfirmDialog(self._window, tr("Quit without saving?"), message, tr("Quit anyway"))):
            self._window.close_without_asking()
