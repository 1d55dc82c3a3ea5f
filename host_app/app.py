"""Wires the objects together, for the window and for the terminal."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from host_app.domain.later import asyncio
from host_app.models.facade import Models
from host_app.models.providers import Providers
from host_app.servers.facade import Servers
from host_app.session.chats import Chats
from host_app.session.completion import Completer
from host_app.session.desk import Desk
from host_app.session.directory import Directory
from host_app.session.toolbox import Toolbox
from host_app.store.approvals import Approvals
from host_app.store.credentials import Credentials
from host_app.store.database import Database
from host_app.store.drafts import Drafts
from host_app.store.habits import Habits
from host_app.store.history import History
from host_app.store.paths import Paths
from host_app.store.settings import SettingsFile

if TYPE_CHECKING:
    from argparse import Namespace


def build_desk(paths: Paths, model: str | None = None) -> Desk:
    """Reads and starts nothing yet."""

    def library() -> Any:
        from host_app.library.server import Library

        return Library(paths.prompts).server

    settings = SettingsFile(paths.settings)
    database = Database(paths.history)
    credentials = Credentials(paths.credentials)
    servers = Servers(paths, credentials, library)
    approvals = Approvals(database)
    return Desk(
        paths,
        settings,
        credentials,
        Directory(servers, settings),
        Completer(servers, settings),
        Models(Providers(settings, credentials, model)),
        Toolbox(approvals),
        Chats(History(database), Drafts(paths.drafts)),
        approvals,
        Habits(database),
    )


def run_window(model: str | None) -> int:
    from host_app.ui.launch import launch

    return launch(build_desk(Paths.of_user(), model))


def run_in_terminal(options: Namespace) -> int:
    paths = Paths.of_user()
    if options.command == "library":
        from host_app.library.server import serve_stdio

        asyncio.run(serve_stdio(paths.prompts))
        return 0
    module, function = options.handler
    handler = getattr(importlib.import_module(f"host_app.cli.{module}"), function)

    async def run() -> int:
        desk = build_desk(paths)
        try:
            return int(await handler(desk, options))
        finally:
            await desk.close()

    return asyncio.run(run())
