"""Which endpoints there are, from the settings and the environment, and which key belongs to each."""

import os

from host_app.domain.conversation import Options
from host_app.domain.endpoint import Endpoint
from host_app.domain.errors import ModelError
from host_app.models.presets import FROM_ENVIRONMENT
from host_app.safety.addresses import origin_of
from host_app.store.credentials import Credentials
from host_app.store.settings import SettingsFile


def from_environment() -> dict[str, Endpoint]:
    """By the prefix of their variables."""
    for name in (f"{prefix}_BASE_URL" for prefix in FROM_ENVIRONMENT):
        if os.environ.get(name) and not origin_of(os.environ[name]):
            raise ModelError(f"{name} has to be an http or https address.")
    return {
        prefix: preset._replace(provider=f"${prefix}", base_url=os.environ.get(f"{prefix}_BASE_URL") or preset.base_url)
        for prefix, preset in FROM_ENVIRONMENT.items()
        if os.environ.get(f"{prefix}_BASE_URL") or os.environ.get(f"{prefix}_API_KEY")
    }


def _credential(endpoint: Endpoint) -> str:
    """By address, so that editing a provider's URL cannot send its key somewhere new."""
    return f"model/{endpoint.base_url.rstrip('/')}"


class Providers:
    def __init__(self, settings: SettingsFile, credentials: Credentials, named: str | None) -> None:
        self._settings = settings
        self._credentials = credentials
        self._named = named

    def endpoint(self, options: Options) -> Endpoint | None:
        """The conversation's own model, or else the default. It never moves to another provider by itself."""
        if options.provider:
            return self._find(options.provider, options.model)
        chosen = self._settings.current.model
        if not self._named:
            return self._find(chosen.provider, chosen.name) if chosen else None
        environment = from_environment()
        likeliest = "ANTHROPIC" if self._named.startswith("claude") else "OPENAI"
        order = sorted(environment, key=lambda prefix: prefix != likeliest)
        providers = [
            *(f"${prefix}" for prefix in order if os.environ.get(f"{prefix}_BASE_URL")),
            *(known.provider for known in self._saved() if self._named in (known.model, known.label)),
            *([chosen.provider] if chosen else []),
            *(f"${prefix}" for prefix in order),
        ]
        return self._find(providers[0], self._named) if providers else None

    def choices(self) -> list[Endpoint]:
        return list(dict.fromkeys(filter(None, (self.endpoint(Options()), *self._saved()))))

    def key(self, endpoint: Endpoint) -> str:
        """It may wait for the keyring."""
        provider = self._settings.current.providers.get(endpoint.provider)
        variable = provider.key_env if provider and provider.base_url == endpoint.base_url else ""
        for prefix, own in from_environment().items():
            variable = variable or (f"{prefix}_API_KEY" if _credential(own) == _credential(endpoint) else "")
        return checked_key(self._credentials.get(_credential(endpoint)) or os.environ.get(variable, ""))

    def keep_key(self, endpoint: Endpoint, key: str) -> bool:
        """Whether it went into the keyring."""
        return self._credentials.set(_credential(endpoint), checked_key(key))

    def save(self, endpoint: Endpoint) -> None:
        """Adds the model to the picker, and makes it the default."""
        keys, settings = ("providers", endpoint.provider), self._settings
        known = settings.current.providers.get(endpoint.provider)
        if not known:
            settings.set(keys, {"api": endpoint.api} | ({"base_url": endpoint.base_url} if endpoint.base_url else {}))
        elif (known.api, known.base_url) != (endpoint.api, endpoint.base_url):
            raise ModelError(f"You already have another provider named {endpoint.provider}. Choose another name.")
        facts = {"context": endpoint.context, "longest_reply": endpoint.longest_reply}
        inputs = {} if endpoint.inputs is None else {"inputs": list(endpoint.inputs)}
        settings.set((*keys, "models", endpoint.model), {key: value for key, value in facts.items() if value} | inputs)
        settings.set(("model",), {"provider": endpoint.provider, "name": endpoint.model})
        self._named = None

    def remove(self, endpoint: Endpoint) -> None:
        """With its last model, a provider and its key go too."""
        settings = self._settings
        if (chosen := settings.current.model) and (chosen.provider, chosen.name) == (endpoint.provider, endpoint.model):
            settings.set(("model",), None)
        others = [
            known for known in self._saved() if known.provider == endpoint.provider and known.model != endpoint.model
        ]
        settings.set(("providers", endpoint.provider, *(("models", endpoint.model) if others else ())), None)
        if not any(_credential(known) == _credential(endpoint) for known in self._saved()):
            self._credentials.delete(_credential(endpoint))

    def _saved(self) -> list[Endpoint]:
        providers = self._settings.current.providers
        return [found for name in providers for model in providers[name].models if (found := self._find(name, model))]

    def _find(self, name: str, model: str) -> Endpoint | None:
        if not (provider := self._settings.current.providers.get(name)):
            found = from_environment().get(name[1:]) if name.startswith("$") else None
            return found and found._replace(model=model)
        model = next((path for path in provider.models if Endpoint("", "gguf", "", path).label == model), model)
        facts = provider.models.get(model)
        known = (facts.context, facts.longest_reply, facts.inputs) if facts else ()
        return Endpoint(name, provider.api, provider.base_url, model, *known)


def checked_key(key: str) -> str:
    key = key.strip()
    if not (key.isascii() and key.isprintable()):
        raise ModelError("The key holds a character that no key has. Paste it again.")
    return key
