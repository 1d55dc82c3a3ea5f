"""`asyncio`, loaded at its first use. The window's first paint does not need it, and it takes 50 ms to import."""

import importlib
from typing import TYPE_CHECKING, Any

__all__ = ["asyncio"]


class _Later:
    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := getattr(importlib.import_module("asyncio"), name))
        return found


if TYPE_CHECKING:
    import asyncio
else:
    asyncio = _Later()
