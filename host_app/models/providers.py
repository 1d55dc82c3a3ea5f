"""Finds and saves the model endpoints of the settings and the environment, and the key that belongs to each."""

import os
import threading
from collections.abc import Mapping

from host_app.domain.conversation import ChatOptions
from host_app.domain.endpoint import DEFAULT_TAG, Endpoint, ModelFacts, without_default_tag
from host_app.domain.errors import ModelError
from host_app.domain.translation import tr
from host_app.models.listing.table import bundled_facts
from host_app.models.presets import FROM_ENVIRONMENT
from host_app.safety.addresses import origin_of
from host_app.store.credentials import Credentials
from host_app.store.model_cache import ModelCache
from host_app.store.settings import SettingsFile

ENVIRONMENT_MARK = "$"
"""The name of a provider that environment variables set up is this mark and their prefix, such as `$OPENAI`."""


def from_environment() -> dict[str, Endpoint]:
    """Returns the providers that environment variables set up, keyed by the variables' prefix."""
    providers = {}
    for prefix, preset in FROM_ENVIRONMENT.items():
        url_variable = f"{prefix}_BASE_URL"
        base_url = os.environ.get(url_variable)
        if base_url and not origin_of(base_url):
            raise ModelError(tr("{variable} has to be an http or https address.", variable=url_variable))
        if base_url or os.environ.get(f"{prefix}_API_KEY"):
            providers[prefix] = preset._replace(
                provider=ENVIRONMENT_MARK + prefix, base_url=base_url or preset.base_url
            )
    return providers


def _credential(endpoint: Endpoint) -> str:
    """Keys are stored by address, so that editing a provider's URL cannot send its key somewhere new."""
    return f"model/{endpoint.base_url.rstrip('/')}"


def _has_same_origin(one: Endpoint, other: Endpoint) -> bool:
    return origin_of(one.base_url) == origin_of(other.base_url)


class Providers:
    """The saved providers and their keys."""

    def __init__(
        self, settings: SettingsFile, credentials: Credentials, cache: ModelCache, command_line_model: str | None
    ) -> None:
        """`command_line_model` overrides the default model until the user saves another."""
        self._settings = settings
        self._credentials = credentials
        self._cache = cache
        self._command_line_model = command_line_model
        self._write_lock = threading.Lock()

    def endpoint(self, options: ChatOptions) -> Endpoint | None:
        """Returns the chat's own model, or the default if it has chosen none.

        Returns None if that model's provider is gone, because a chat must never move to another provider by itself.
        """
        if options.provider:
            return self._find(options.provider, options.model)
        if model := self._command_line_model:
            return self._find_by_model_name(model)
        default = self._settings.read().model
        return self._find(default.provider, default.name) if default else None

    def choices(self) -> list[Endpoint]:
        """Returns the default model, then the other saved ones."""
        default = self.endpoint(ChatOptions())
        saved = self._saved()
        return list(dict.fromkeys([default, *saved] if default else saved))

    def models_of(self, provider_name: str) -> list[Endpoint]:
        """Returns the provider's saved models and those that it last listed, sorted by name."""
        address = self._address(provider_name)
        if not address:
            return []
        saved = self._saved_facts(provider_name)
        listed = self._cache.model_list(address.base_url).models
        names = {*saved, *(name for name in listed if without_default_tag(name) not in saved)}
        return [self._with_facts(address._replace(model=name), saved) for name in sorted(names)]

    def connected(self) -> list[Endpoint]:
        """Returns each provider that the user has connected or named on the command line, without a model."""
        names = list(self._settings.read().providers)
        if default := self.endpoint(ChatOptions()):
            names.insert(0, default.provider)
        return [address for name in dict.fromkeys(names) if (address := self._address(name))]

    def recent(self) -> list[Endpoint]:
        found = (self._find(model.provider, model.name) for model in self._cache.recent())
        return [endpoint for endpoint in found if endpoint]

    def own_facts(self, endpoint: Endpoint) -> ModelFacts:
        """Returns what the user has said about the model."""
        return self._saved_facts(endpoint.provider).get(endpoint.model, ModelFacts())

    def reported_facts(self, endpoint: Endpoint) -> ModelFacts:
        """Returns what the provider or the bundled table says about the model."""
        return self._with_facts(Endpoint(endpoint.provider, endpoint.api, endpoint.base_url, endpoint.model), {}).facts

    def set_own_facts(self, endpoint: Endpoint, facts: ModelFacts) -> None:
        """Blocks on the disk."""
        self._settings.set(("providers", endpoint.provider, "models", endpoint.model), _model_table(facts))

    def make_default(self, endpoint: Endpoint) -> None:
        """Blocks on the disk."""
        self._settings.set(("model",), {"provider": endpoint.provider, "name": endpoint.model})
        self._command_line_model = None

    def key(self, endpoint: Endpoint) -> str:
        """Returns the stored key, or else the one in the endpoint's environment variable. May block on the keyring."""
        provider = self._settings.read().providers.get(endpoint.provider)
        variable = provider.key_env if provider and provider.base_url == endpoint.base_url else ""
        for prefix, candidate in from_environment().items():
            if not variable and _credential(candidate) == _credential(endpoint):
                variable = f"{prefix}_API_KEY"
        return checked_key(self._credentials.get(_credential(endpoint)) or os.environ.get(variable, ""))

    def key_after_edit(self, endpoint: Endpoint) -> str:
        """Returns the key that a saved provider would have at this address if no new one were entered."""
        saved = self._find(endpoint.provider, endpoint.model)
        provider = self._settings.read().providers.get(endpoint.provider)
        if not provider or not saved or not _has_same_origin(saved, endpoint):
            return self.key(endpoint)
        key = self._carried_key(saved, endpoint) or self.key(endpoint)
        return key or checked_key(os.environ.get(provider.key_env, ""))

    def save(self, endpoint: Endpoint, key: str = "", *, is_edit: bool = False) -> bool:
        """Saves the model with its facts as the user's own, and makes it the default.

        It blocks on the disk and the keyring. Only an edit may change a saved provider's address or API. If saving
        fails, the stored keys are as they were. Returns False if a key went into a file because there is no keyring.
        """
        key = checked_key(key)
        with self._write_lock:
            is_saved = endpoint.provider in self._settings.read().providers
            saved = self._find(endpoint.provider, endpoint.model) if is_saved else None
            if saved and not is_edit and saved.identity != endpoint._replace(model=saved.model).identity:
                raise ModelError(
                    tr("You already have another provider named {name}. Choose another name.", name=endpoint.provider)
                )
            if saved and not key:
                key = self._carried_key(saved, endpoint)
            with self._credentials.setting({_credential(endpoint): key} if key else {}) as in_keyring:
                self._write(endpoint, saved)
            self._command_line_model = None
            if saved:
                self._delete_unused_key(saved)
            return in_keyring

    def remove(self, endpoint: Endpoint) -> None:
        """Removes a model, and its provider and key if it was the last one. Blocks on the disk and the keyring."""
        settings = self._settings
        with self._write_lock:
            default = settings.read().model
            if default and default.provider == endpoint.provider and default.name == endpoint.model:
                settings.set(("model",), None)
            has_other_models = any(
                saved.provider == endpoint.provider and saved.model != endpoint.model for saved in self._saved()
            )
            if has_other_models:
                settings.set(("providers", endpoint.provider, "models", endpoint.model), None)
            else:
                settings.set(("providers", endpoint.provider), None)
            self._delete_unused_key(endpoint)

    def _write(self, endpoint: Endpoint, saved: Endpoint | None) -> None:
        """Writes the endpoint to the settings. `saved` is its provider's previous state, or None for a new provider."""
        settings = self._settings
        provider_path = ("providers", endpoint.provider)
        if not saved:
            settings.set(provider_path, _provider_table(endpoint))
        settings.set((*provider_path, "models", endpoint.model), _model_table(endpoint.facts))
        settings.set(("model",), {"provider": endpoint.provider, "name": endpoint.model})
        if saved and saved.api != endpoint.api:
            settings.set((*provider_path, "api"), endpoint.api)
        # The address changes last, so that no failure leaves it beside the old `key_env` or without its key.
        if saved and saved.base_url != endpoint.base_url:
            if not _has_same_origin(saved, endpoint):
                settings.set((*provider_path, "key_env"), None)
            settings.set((*provider_path, "base_url"), endpoint.base_url)

    def _carried_key(self, saved: Endpoint, edited: Endpoint) -> str:
        """Returns the stored key if an edit changed only the URL's path, unless it would replace another provider's."""
        if _credential(saved) == _credential(edited) or not _has_same_origin(saved, edited):
            return ""
        if self._is_in_use(edited) and self._credentials.get(_credential(edited)):
            return ""
        return self._credentials.get(_credential(saved)) or ""

    def _is_in_use(self, address: Endpoint) -> bool:
        providers = self._settings.read().providers.values()
        return any(provider.base_url.rstrip("/") == address.base_url.rstrip("/") for provider in providers)

    def _delete_unused_key(self, address: Endpoint) -> None:
        if not self._is_in_use(address):
            self._credentials.delete(_credential(address))

    def _saved(self) -> list[Endpoint]:
        providers = self._settings.read().providers
        endpoints = (self._find(name, model) for name, provider in providers.items() for model in provider.models)
        return [endpoint for endpoint in endpoints if endpoint]

    def _find_by_model_name(self, model: str) -> Endpoint | None:
        """Picks the most likely provider for a model that was named on the command line."""
        default = self._settings.read().model
        likeliest_prefix = "ANTHROPIC" if model.startswith("claude") else "OPENAI"
        prefixes = sorted(from_environment(), key=lambda prefix: prefix != likeliest_prefix)
        candidates = [ENVIRONMENT_MARK + prefix for prefix in prefixes if os.environ.get(f"{prefix}_BASE_URL")]
        candidates += [saved.provider for saved in self._saved() if model in (saved.model, saved.label)]
        candidates += [
            name
            for name, provider in self._settings.read().providers.items()
            if model in self._cache.model_list(provider.base_url).models
        ]
        if default:
            candidates.append(default.provider)
        candidates += [ENVIRONMENT_MARK + prefix for prefix in prefixes]
        return self._find(candidates[0], model) if candidates else None

    def _find(self, provider_name: str, model: str) -> Endpoint | None:
        """Returns None if there is no such provider. The model need not be a saved one."""
        address = self._address(provider_name)
        if not address:
            return None
        saved = self._saved_facts(provider_name)
        # A GGUF model is saved under its path, and may be named by its label.
        model = next((path for path in saved if address._replace(model=path).label == model), model)
        return self._with_facts(address._replace(model=model), saved)

    def _address(self, provider_name: str) -> Endpoint | None:
        if provider := self._settings.read().providers.get(provider_name):
            return Endpoint(provider_name, provider.api, provider.base_url)
        if provider_name.startswith(ENVIRONMENT_MARK):
            return from_environment().get(provider_name.removeprefix(ENVIRONMENT_MARK))
        return None

    def _saved_facts(self, provider_name: str) -> Mapping[str, ModelFacts]:
        provider = self._settings.read().providers.get(provider_name)
        return provider.models if provider else {}

    def _with_facts(self, endpoint: Endpoint, saved: Mapping[str, ModelFacts]) -> Endpoint:
        """The user's word counts most, then the provider's, and then the bundled table's."""
        listed = self._cache.model_list(endpoint.base_url).models
        reported = listed.get(endpoint.model) or listed.get(endpoint.model + DEFAULT_TAG)
        for facts in (bundled_facts(endpoint), reported, saved.get(endpoint.model)):
            if facts:
                endpoint = endpoint.with_facts(facts)
        return endpoint


def _provider_table(endpoint: Endpoint) -> dict[str, str]:
    """Returns a new provider's table for `settings.toml`."""
    table: dict[str, str] = {"api": endpoint.api}
    if endpoint.base_url:
        table["base_url"] = endpoint.base_url
    return table


def _model_table(facts: ModelFacts) -> dict[str, object]:
    """Returns a model's table for `settings.toml`, without the facts that are not known."""
    table: dict[str, object] = {}
    if facts.context:
        table["context"] = facts.context
    if facts.longest_reply:
        table["longest_reply"] = facts.longest_reply
    if facts.inputs is not None:
        table["inputs"] = list(facts.inputs)
    if facts.tools is not None:
        table["tools"] = facts.tools
    return table


def checked_key(key: str) -> str:
    """Returns the key without surrounding spaces. Raises ModelError unless it is printable ASCII."""
    key = key.strip()
    if not (key.isascii() and key.isprintable()):
        raise ModelError(tr("The key holds a character that no key has. Paste it again."))
    return key
