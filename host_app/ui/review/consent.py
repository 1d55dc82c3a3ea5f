"""Puts a flow's questions to the user as dialogs."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from host_app.domain.expansion import Approved
from host_app.domain.server import ServerState
from host_app.session.review import Review
from host_app.ui.review.dialog import ReviewDialog
from host_app.ui.review.question import Question
from host_app.ui.review.source import SourceView
from host_app.ui.tasks import answer


class DialogConsent:
    def __init__(self, parent: QWidget, on_review: Callable[[], object] = lambda: None) -> None:
        self._parent = parent
        self._on_review = on_review

    async def send_secret(self, server: ServerState, arguments: Sequence[str]) -> bool:
        words = (
            f"The value of {' and '.join(arguments)} looks like a key or password. To expand the command,"
            f" it has to go to {server.name} now, before you review anything. That server is:"
        )
        source = SourceView("Server", server.source, 120)
        return await answer(Question(self._parent, f"Send a secret to {server.name}?", words, "Send it", source))

    async def review(self, review: Review) -> Approved | None:
        self._on_review()
        dialog = ReviewDialog(self._parent, review)
        await answer(dialog)
        return dialog.approved
