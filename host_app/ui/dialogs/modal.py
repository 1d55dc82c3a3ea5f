"""Shows dialogs, one at a time."""

import asyncio

from PySide6.QtWidgets import QDialog
from shiboken6 import isValid

_unanswered: list[QDialog] = []
"""The last one is on screen."""


async def run_dialog(dialog: QDialog) -> bool:
    """Opens the dialog and returns whether it was accepted. Use it instead of `exec()`, which hangs the other tasks.

    A dialog that is on screen steps aside, and comes back afterwards. Waiting for it could be for ever, since it may
    itself wait for this answer.
    """
    result: asyncio.Future[int] = asyncio.get_running_loop().create_future()

    def on_finished(code: int) -> None:
        if not result.done():
            result.set_result(code)

    dialog.finished.connect(on_finished)
    window = dialog.parentWidget()
    try:
        # Building a dialog and showing it take a frame each. The pause lets a streaming reply be drawn in between.
        await asyncio.sleep(0.001)
        for earlier in filter(isValid, _unanswered):
            earlier.hide()
        _unanswered.append(dialog)
        _show(dialog)
        return await result == dialog.DialogCode.Accepted
    finally:
        was_on_screen = _unanswered[-1:] == [dialog]
        if dialog in _unanswered:
            _unanswered.remove(dialog)
        if isValid(dialog):  # Qt has deleted the dialog already if its window was destroyed first.
            dialog.hide()
            dialog.deleteLater()
            if was_on_screen and window and window.isVisible():
                window.activateWindow()
                for earlier in filter(isValid, _unanswered[-1:]):
                    _show(earlier)


def _show(dialog: QDialog) -> None:
    dialog.open()
    dialog.activateWindow()
