"""The strip above the pages that reports lasting problems."""

from collections.abc import Hashable
from enum import Enum, auto

from PySide6.QtWidgets import QFrame

from host_app.domain.translation import tr, tr_plural
from host_app.session.catalogue_service import CatalogueService
from host_app.session.chat.maintenance import Maintenance
from host_app.store.db.salvage import Salvaged
from host_app.store.writer import BackgroundWriter
from host_app.ui.tasks import connect_while_alive
from host_app.ui.widgets.buttons import IconButton
from host_app.ui.widgets.labels import Label
from host_app.ui.widgets.layout import row


class Topic(Enum):
    """What a problem is about. A new problem replaces the last one on its topic."""

    HISTORY = auto()
    UNSAVED = auto()
    SERVERS = auto()
    EXCEPTION = auto()


class Banner(QFrame):
    """Shows a line for each problem until it is solved or dismissed."""

    def __init__(self, writer: BackgroundWriter, maintenance: Maintenance, catalogue: CatalogueService) -> None:
        super().__init__()
        self.label = Label(kind="warning", wrap=True)
        self._problems: dict[Hashable, str] = {}
        self.setObjectName("banner")
        dismiss = IconButton("x", tr("Dismiss"), self._dismiss)
        self.setLayout(row(self.label, dismiss, margins=(20, 6, 10, 6), grow=self.label))
        self.hide()

        connect_while_alive(writer.problem_changed, self, lambda: self._show_unsaved(writer.problem))
        connect_while_alive(maintenance.failed, self, lambda text: self.show_problem(Topic.HISTORY, text))
        connect_while_alive(maintenance.repaired, self, self._show_repair)
        connect_while_alive(catalogue.changed, self, lambda: self.show_problem(Topic.SERVERS, catalogue.problem or ""))

    def show_problem(self, topic: Hashable, text: str) -> None:
        """Sets the topic's line. An empty text removes it."""
        self._problems[topic] = text
        self.label.setText("\n".join(filter(None, self._problems.values())))
        self.setVisible(bool(self.label.text()))

    def _show_unsaved(self, problem: str) -> None:
        text = tr("Some text is not saved yet. Slashdesk keeps trying. {problem}", problem=problem) if problem else ""
        self.show_problem(Topic.UNSAVED, text)

    def _show_repair(self, salvaged: Salvaged) -> None:
        sentences = [
            tr_plural(
                "Your history was damaged, and {count:,} chat could be recovered.",
                "Your history was damaged, and {count:,} chats could be recovered.",
                salvaged.chats,
            )
        ]
        if salvaged.gaps:
            sentences.append(
                tr_plural(
                    "Messages are missing in {count:,} place, marked in the chats.",
                    "Messages are missing in {count:,} places, marked in the chats.",
                    salvaged.gaps,
                )
            )
        sentences.append(tr("The damaged file is kept as {path}.", path=salvaged.damaged_file))
        self.show_problem(Topic.HISTORY, "")
        # Each repair is a topic of its own, so that no later problem hides where its file is.
        self.show_problem(salvaged.damaged_file, " ".join(sentences))

    def _dismiss(self) -> None:
        self._problems.clear()
        self.hide()
