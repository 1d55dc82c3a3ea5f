"""Everything that a flow or a view works with, as `app` wires it."""

from typing import NamedTuple

from host_app.domain.conversation import Reply
from host_app.domain.endpoint import Endpoint
from host_app.domain.message import estimate_tokens
from host_app.models.facade import Models
from host_app.session.chat import Chat
from host_app.session.chats import Chats
from host_app.session.completion import Completer
from host_app.session.directory import Directory
from host_app.session.toolbox import Offer, Toolbox, ToolChoice
from host_app.store.approvals import Approvals
from host_app.store.credentials import Credentials
from host_app.store.habits import Habits
from host_app.store.paths import Paths
from host_app.store.settings import SettingsFile


class Desk(NamedTuple):
    paths: Paths
    settings: SettingsFile
    credentials: Credentials
    directory: Directory
    completer: Completer
    models: Models
    toolbox: Toolbox
    chats: Chats
    approvals: Approvals
    habits: Habits

    def endpoint_of(self, chat: Chat) -> Endpoint | None:
        return self.models.providers.endpoint(chat.options)

    async def offered(self, chat: Chat) -> list[Offer]:
        offers = [
            offer for name in chat.options.tools for offer in await self.toolbox.offers(self.directory.server(name))
        ]
        return self.toolbox.accepted(offers) if offers else []

    async def tool_choice(self, chat: Chat, also: str = "") -> ToolChoice:
        servers = self.directory.catalogue.servers
        return await self.toolbox.choice(
            servers.values(), {*chat.options.tools, *([also] if also and self.directory.server(also).tools else [])}
        )

    def keep_tools(self, chat: Chat, choice: ToolChoice) -> None:
        self.toolbox.accept(choice.offered())
        chat.choose(tools=tuple(sorted(choice.on)))

    def tokens_in(self, chat: Chat, offers: list[Offer]) -> int:
        """The endpoint's own count up to its last reply, and an estimate for the rest."""
        path, later = chat.path, 0
        for number in range(len(path) - 1, max(-1, len(path) - 6), -1):
            if isinstance(entry := chat.entries[number], Reply) and entry.tokens:
                return entry.tokens + later
            later += path[number].tokens
        return sum(node.tokens for node in path) + sum(o.tokens for o in offers) + estimate_tokens(chat.options.system)

    async def close(self) -> None:
        try:
            await self.chats.close()
        finally:
            self.models.close()
            await self.directory.close()
            self.chats.history.database.close()
