"""All conversations, and the ones that are open."""

from weakref import WeakSet

from host_app.domain.conversation import Conversation
from host_app.domain.event import Event
from host_app.models.facade import Models
from host_app.session.chat import Chat
from host_app.store.history import History


class Chats:
    def __init__(self, history: History, models: Models) -> None:
        self.changed: Event[[]] = Event()
        self._history = history
        self._models = models
        self._open: WeakSet[Chat] = WeakSet()

    def conversations(self) -> list[Conversation]:
        return self._history.conversations()

    def open(self, conversation: Conversation | None = None) -> Chat:
        """A new chat for None. One that a view, a reply or a review still holds is the same object again."""
        if conversation and (held := [chat for chat in self._open if chat.id == conversation.id]):
            return held[0]
        chat = Chat(self._history, self._models, *(conversation[:2] if conversation else ()))
        chat.stored.connect(self.changed.emit)
        self._open.add(chat)
        return chat

    async def close(self) -> None:
        for chat in list(self._open):
            await chat.stop()
