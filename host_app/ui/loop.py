"""Makes Qt's event loop asyncio's too, at the moment that something first needs it."""

from __future__ import annotations

import sys
from typing import Any

from PySide6.QtWidgets import QApplication

from host_app.domain.event import Event
from host_app.domain.later import asyncio

started: Event[[asyncio.AbstractEventLoop]] = Event()


def running_loop() -> asyncio.AbstractEventLoop:
    if loop := asyncio._get_running_loop():
        return loop
    from concurrent.futures import ThreadPoolExecutor

    import qasync

    made: asyncio.AbstractEventLoop = qasync.QEventLoop(QApplication.instance(), already_running=True)
    asyncio._set_running_loop(made)
    made.set_default_executor(ThreadPoolExecutor(4))

    def close_stream(stream: Any) -> None:
        made.call_soon_threadsafe(made.create_task, stream.aclose())

    # qasync leaves this unset, so a stream that is left early would be closed outside the loop.
    sys.set_asyncgen_hooks(finalizer=close_stream)
    started.emit(made)
    return made
