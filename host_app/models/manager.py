"""The entry point through which the rest of the app streams replies, lists models and downloads one."""

import asyncio
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from host_app.domain.content.message import Media, Role
from host_app.domain.endpoint import Endpoint, ModelFacts, ModelFile
from host_app.models.local import LocalModel
from host_app.models.providers import Providers
from host_app.models.quirks import Quirk
from host_app.models.registry import adapter_for
from host_app.models.request import Request
from host_app.models.stream.reply_builder import ReplyBuilder
from host_app.models.stream.think_tags import has_only_closing_tag
from host_app.store.model_cache import ModelCache
from host_app.store.settings_schema import ModelChoice
from host_app.store.writer import BackgroundWriter
from host_app.system.imports import import_in_thread

if TYPE_CHECKING:
    from host_app.models.network import Network


async def _load_network() -> Network:
    # Importing httpx takes about 100 ms, which start-up need not wait for.
    await import_in_thread("host_app.models.network")
    from host_app.models.network import Network

    return Network()


def takes(endpoint: Endpoint, role: Role, media: Media) -> bool:
    """Returns False if the model or its API is known not to take this media in a message with this role."""
    if role != "user":
        return False
    if endpoint.inputs is not None and media.kind not in endpoint.inputs:
        return False
    return adapter_for(endpoint).takes(media)


class ModelManager:
    """Makes each request with the right key, and starts the local model when a reply needs it."""

    def __init__(self, providers: Providers, cache: ModelCache, writer: BackgroundWriter) -> None:
        self.providers = providers
        self._cache = cache
        self._writer = writer
        self._local = LocalModel()

    async def stream(self, request: Request, builder: ReplyBuilder, on_change: Callable[[], None]) -> None:
        """Streams the reply of `builder.endpoint` into `builder`. Raises ModelError."""
        network = await _load_network()
        endpoint = builder.endpoint
        if adapter_for(endpoint).is_served_locally:
            served, key = await asyncio.to_thread(self._local.serve, endpoint)
        else:
            served, key = endpoint, await asyncio.to_thread(self.providers.key, endpoint)
        stored = self._cache.quirks(endpoint.identity)
        known = frozenset(quirk for quirk in Quirk if quirk in stored)
        builder.starts_in_reasoning = Quirk.STARTS_IN_REASONING in known

        needed = await network.stream_reply(served, key, request, builder, on_change, known)

        lasting = set(needed - {Quirk.NO_ECHO, Quirk.STARTS_IN_REASONING})
        if not builder.reasoning and has_only_closing_tag(builder.text, endpoint):
            lasting.add(Quirk.STARTS_IN_REASONING)
        if lasting != known:
            save = partial(self._cache.set_quirks, endpoint.identity, lasting)
            self._writer.write_until_saved(("quirks", endpoint.identity), save)
        used = ModelChoice(endpoint.provider, endpoint.model)
        self._writer.write_until_saved("recent model", partial(self._cache.note_use, used))

    async def list_models(self, provider: Endpoint, key: str = "", timeout_seconds: float = 20) -> list[Endpoint]:
        """Also keeps the list. If `key` is empty, the key that belongs to the provider's address is used."""
        network = await _load_network()
        key = key or await asyncio.to_thread(self.providers.key, provider)
        address = Endpoint(provider.provider, provider.api, provider.base_url)
        models = await network.list_models(address, key, timeout_seconds)
        # Ollama tells a model's context only while it is loaded.
        earlier = self._cache.model_list(provider.base_url).models
        facts = {
            model.model: address.with_facts(earlier.get(model.model, ModelFacts())).with_facts(model.facts).facts
            for model in models
        }
        await self._writer.run(partial(self._cache.set_model_list, provider.base_url, facts))
        return models

    def list_age(self, provider: Endpoint) -> float:
        """Returns the seconds since the provider last listed its models."""
        return time.time() - self._cache.model_list(provider.base_url).listed_at

    async def look_up_recommended(self) -> ModelFile:
        network = await _load_network()
        return await network.look_up_recommended()

    async def download(self, file: ModelFile, folder: Path, on_progress: Callable[[int], None]) -> Path:
        network = await _load_network()
        return await network.download_file(file, folder, on_progress)

    def close(self) -> None:
        self._local.stop()
