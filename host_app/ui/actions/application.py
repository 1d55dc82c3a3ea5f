"""The built-in commands for the app as a whole."""

from collections.abc import Callable

from PySide6.QtGui import QGuiApplication

from host_app.commands.builtins import Builtin
from host_app.domain.translation import tr
from host_app.store.db.recent_input import RecentInput
from host_app.store.writer import BackgroundWriter
from host_app.ui.actions.handlers import Handlers
from host_app.ui.composer.composer import Composer


class ApplicationActions:
    """Handles /diagnostics and /forget."""

    def __init__(
        self, composer: Composer, diagnostics: Callable[[], str], recent_input: RecentInput, writer: BackgroundWriter
    ) -> None:
        self._composer = composer
        self._diagnostics = diagnostics
        self._recent_input = recent_input
        self._writer = writer
        self.handlers: Handlers = {Builtin.DIAGNOSTICS: self._copy_diagnostics, Builtin.FORGET: self._forget}

    def _copy_diagnostics(self) -> None:
        QGuiApplication.clipboard().setText(self._diagnostics())
        self._composer.show_notice(tr("Copied the diagnostics. They hold no keys and no text of your chats."))

    async def _forget(self) -> None:
        await self._writer.run(self._recent_input.forget)
        self._composer.show_notice(tr("Your input history is cleared."))
