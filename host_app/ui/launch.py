"""Starts Qt and the event loop, shows the window, and shuts down in order."""

import asyncio
import os
import signal
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from host_app.domain.errors import SlashdeskError
from host_app.session.desk import Desk

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

_TERMINAL = "These commands need none: slashdesk servers, prompts, complete, expand, scan and library."


def launch(desk: Desk) -> int:
    app = _application()
    from PySide6.QtCore import QTimer

    from host_app.ui.theme import apply_theme
    from host_app.ui.window import Window

    apply_theme(app)
    window = Window(desk)
    window.show()
    sys.setswitchinterval(0.001)  # A busy worker thread then delays a key by a millisecond, not five.

    async def live() -> None:
        closed = asyncio.Event()
        window.closed.connect(closed.set)
        if sys.platform != "win32":
            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, window.close)
        QTimer.singleShot(0, window.start)
        await closed.wait()
        await desk.close()

    with event_loop(app) as loop:
        loop.run_until_complete(live())
    return 0


@contextmanager
def event_loop(app: "QApplication", **options: Any) -> Iterator[asyncio.AbstractEventLoop]:
    import qasync

    loop = qasync.QEventLoop(app, **options)
    asyncio.set_event_loop(loop)
    loop.set_default_executor(ThreadPoolExecutor(4))
    # qasync leaves these unset, so a stream that is left early would be closed outside the loop.
    hooks = sys.get_asyncgen_hooks()
    sys.set_asyncgen_hooks(finalizer=lambda stream: loop.is_closed() or loop.create_task(stream.aclose()))
    try:
        yield loop
    finally:
        sys.set_asyncgen_hooks(*hooks)
        asyncio.set_event_loop(None)


def _application() -> "QApplication":
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise SlashdeskError(f"There is no display for the window. {_TERMINAL}")
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise SlashdeskError(f"Qt cannot load a library that it needs: {error}. Install that library.") from None
    said: list[str] = []

    def on_message(kind: QtMsgType, _: object, text: str) -> None:
        if kind == QtMsgType.QtFatalMsg:  # Qt would abort as soon as this returns.
            print(
                f"The display cannot be opened ({said[0] if said else text}). {_TERMINAL}", file=sys.stderr, flush=True
            )
            os._exit(1)
        said.append(text.strip())

    qInstallMessageHandler(on_message)
    app = QApplication(["slashdesk"])
    qInstallMessageHandler(None)
    app.setApplicationName("Slashdesk")
    app.setDesktopFileName("slashdesk")
    app.setQuitOnLastWindowClosed(False)
    return app
