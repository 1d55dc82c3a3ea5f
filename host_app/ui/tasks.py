"""Runs a widget's coroutines."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import AbstractContextManager
from typing import Any

from PySide6.QtWidgets import QWidget

from host_app.domain.errors import reporting_to
from host_app.domain.event import Event


class Tasks:
    """Runs coroutines for a widget, and cancels them when the widget is destroyed.

    An error that is meant for the user goes to `report`. Any other goes to the event loop's exception handler.
    """

    def __init__(self, owner: QWidget, report: Callable[[str], object]) -> None:
        self._report = report
        self._running: set[asyncio.Task[Any]] = set()
        self.is_alive = True
        owner.destroyed.connect(lambda: self._cancel_all())

    @property
    def is_busy(self) -> bool:
        return bool(self._running)

    def start(self, work: Coroutine[Any, Any, object]) -> asyncio.Task[Any]:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._finished)
        return task

    def reporting(self) -> AbstractContextManager[None]:
        """Returns a context manager that handles the errors of synchronous code in the same way."""
        return reporting_to(self._report)

    def _cancel_all(self) -> None:
        self.is_alive = False
        for task in self._running:
            task.cancel()

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        if task.cancelled():
            return
        error = task.exception()
        if error and self.is_alive:
            with self.reporting():
                raise error


def connect_while_alive[**P](event: Event[P], owner: QWidget, listener: Callable[P, object]) -> None:
    """Connects the listener until the owner is destroyed, as Qt does for its own signals."""
    disconnect = event.connect(listener)
    owner.destroyed.connect(lambda: disconnect())
