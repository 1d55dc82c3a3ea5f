"""Everything that a flow or a view works with, as `app` wires it."""

from typing import NamedTuple

from host_app.session.chats import Chats
from host_app.session.completion import Completer
from host_app.session.directory import Directory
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
    chats: Chats
    approvals: Approvals
    habits: Habits

    async def close(self) -> None:
        await self.chats.close()
        await self.directory.close()
