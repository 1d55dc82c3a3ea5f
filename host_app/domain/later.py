"""Slow imports, kept out of the window's way. `asyncio` takes 50 ms, and the first paint does not need it."""

import importlib
from typing import TYPE_CHECKING, Any

__all__ = ["asyncio", "load_beside"]


class _Later:
    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := getattr(importlib.import_module("asyncio"), name))
        return found


if TYPE_CHECKING:
    import asyncio
else:
    asyncio = _Later()


async def load_beside(module: str) -> None:
    """Imports it on another thread, so it must not use Qt."""
    await asyncio.to_thread(importlib.import_module, module)
