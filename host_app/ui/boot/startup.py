"""Start-up, second half: completes the window, connects the servers, and shuts down when the window closes."""

import asyncio
from contextlib import suppress

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from host_app.domain.errors import FileError
from host_app.session.services import Services
from host_app.store.db.database import Database
from host_app.store.window_state import WindowState
from host_app.system.paths import RESOURCES, Paths
from host_app.ui.boot.event_loop import run_until_done
from host_app.ui.boot.request_relay import RequestRelay
from host_app.ui.window import Window
from host_app.ui.workspace import Workspace

_PAUSE = 0.005
"""Keys and paints are handled in the pauses between steps."""


def run_app(
    app: QApplication,
    window: Window,
    relay: RequestRelay,
    paths: Paths,
    database: Database,
    state: WindowState,
    model: str | None,
) -> None:
    async def main() -> None:
        closed = asyncio.Event()
        window.closed.connect(closed.set)
        services = await asyncio.to_thread(Services, paths, database)
        workspace = await build_deferred_widgets(window, services, state, model)
        workspace.report_exceptions()
        relay.deliver_to(workspace)
        await workspace.resume()
        app.setWindowIcon(QIcon(str(RESOURCES / "icons/slashdesk.svg")))

        if not window.is_closed:
            # This comes last, because importing the MCP SDK halves the window's speed for half a second.
            services.catalogue.start(elicit=workspace.consent.elicit)
            await closed.wait()

        window.hide()
        try:
            await workspace.close()
        finally:
            await services.close()

    run_until_done(app, main(), window.close_without_asking)


async def build_deferred_widgets(
    window: Window, services: Services, state: WindowState, model: str | None
) -> Workspace:
    await asyncio.to_thread(services.catalogue.current.slash_index.prepare)
    with suppress(FileError):  # The workspace reports a broken file when it needs the settings.
        await asyncio.to_thread(services.settings.read)
    workspace = Workspace(window, services, state, model)
    await asyncio.sleep(_PAUSE)
    window.add_above_pages(workspace.navigator.top_bar, workspace.banner)
    await asyncio.sleep(_PAUSE)
    window.add_conversation(workspace.pane)
    await asyncio.sleep(_PAUSE)
    window.add_sidebar(workspace.sidebar)
    await asyncio.sleep(_PAUSE)
    return workspace
