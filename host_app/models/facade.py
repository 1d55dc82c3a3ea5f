"""The models as the rest of the app sees them. Importing this does not load httpx."""

import asyncio
import importlib
import os
from collections.abc import AsyncGenerator, Sequence

from host_app.domain.endpoint import Endpoint
from host_app.domain.errors import FileError
from host_app.domain.message import Message
from host_app.store.settings import SettingsFile

_OPENAI = "https://api.openai.com/v1"


class Models:
    def __init__(self, settings: SettingsFile, named: str | None) -> None:
        self._settings = settings
        self._named = named

    @property
    def endpoint(self) -> Endpoint | None:
        base_url, key = os.environ.get("OPENAI_BASE_URL"), os.environ.get("OPENAI_API_KEY", "").strip()
        if self._named and base_url:
            return Endpoint(base_url, self._named, key)
        settings = self._settings.current
        if not settings.model:
            return Endpoint(_OPENAI, self._named, key) if self._named and key else None
        if not (provider := settings.providers.get(settings.model.provider)):
            raise FileError(f"{self._settings.path} has no [providers.{settings.model.provider}].")
        return Endpoint(provider.base_url, self._named or settings.model.name, os.environ.get(provider.key_env, ""))

    async def stream(self, endpoint: Endpoint, messages: Sequence[Message]) -> AsyncGenerator[str]:
        adapter = await asyncio.to_thread(importlib.import_module, "host_app.models.openai")
        stream = adapter.stream_reply(endpoint, messages)
        try:
            async for text in stream:
                yield text
        finally:
            await stream.aclose()
