"""All conversations, and the ones that are open."""

from host_app.domain.conversation import Conversation
from host_app.models.facade import Models
from host_app.session.chat import Chat
from host_app.store.history import History


class Chats:
    def __init__(self, history: History, models: Models) -> None:
        self._history = history
        self._models = models
        self._open: list[Chat] = []

    def conversations(self) -> list[Conversation]:
        return self._history.conversations()

    def open(self, conversation: Conversation | None = None) -> Chat:
        """A new chat for None. One that is still replying is the same object as before."""
        self._open = [chat for chat in self._open if chat.is_replying]
        if conversation and (replying := [chat for chat in self._open if chat.id == conversation.id]):
            return replying[0]
        self._open.append(Chat(self._history, self._models, *(conversation[:2] if conversation else ())))
        return self._open[-1]

    async def close(self) -> None:
        for chat in self._open:
            await chat.stop()
