"""Starts Qt and the event loop, shows the window, and shuts down in order."""

import asyncio
import builtins
import os
import signal
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from host_app.domain.errors import SlashdeskError
from host_app.session.desk import Desk
from host_app.store.paths import RESOURCES
from host_app.store.window_state import load_state

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from host_app.ui.instance import Instance
    from host_app.ui.window import Window

_TERMINAL = "These commands need none: slashdesk servers, prompts, complete, expand, scan, import, export and library."


def launch(desk: Desk) -> int:
    app = _application()
    from host_app.ui.instance import Instance
    from host_app.ui.theme import apply_theme
    from host_app.ui.window import Window

    instance = Instance(desk.paths.data)
    if not instance.claim():
        print("Slashdesk is running already.", file=sys.stderr)
        return 0
    state = load_state(desk.paths.window)
    apply_theme(state.theme)
    window = Window(desk, state)
    window.show()
    sys.setswitchinterval(0.001)  # A busy worker thread then delays a key by a millisecond, not five.
    with event_loop(app) as loop:
        report_exceptions(window, loop)
        loop.run_until_complete(_live(app, window, instance))
    instance.release()
    return 0


async def _live(app: "QApplication", window: "Window", instance: "Instance") -> None:
    from PySide6.QtCore import Qt
    from PySide6.QtGui import QIcon

    def come_forward() -> None:
        window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
        window.raise_()
        window.activateWindow()

    closed = asyncio.Event()
    window.closed.connect(closed.set)
    if sys.platform != "win32":
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, window.close)
    await asyncio.sleep(0.02)  # The first paint goes ahead of all that follows.
    window.start()
    stop_listening = instance.listen(window, come_forward)
    app.setWindowIcon(QIcon(str(RESOURCES / "icons/slashdesk.svg")))
    await closed.wait()
    stop_listening()
    window.hide()
    await window.desk.close()


def report_exceptions(window: "Window", loop: asyncio.AbstractEventLoop) -> None:
    """From a slot or from a task alike: log it, show it, and go on."""

    def report(error: BaseException | None) -> None:
        from host_app.ui.trouble import log_exception

        if isinstance(error, SlashdeskError):
            window.pane.composer.complain(str(error))
        elif error:
            window.pane.show_alert("exception", log_exception(window.desk.paths.log, error))

    def from_any_thread(_: object, error: BaseException, __: object) -> None:
        loop.call_soon_threadsafe(report, error)

    sys.excepthook = from_any_thread
    loop.set_exception_handler(lambda _, context: report(context.get("exception")))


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
    # PySide wraps every import to look for a feature that we do not use. That is slow, and it reads attributes of
    # half-loaded modules, which breaks pydantic's import when two threads are at it.
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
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
