"""`settings.toml`: models and preferences, never a secret."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal

from host_app.domain.endpoint import Api
from host_app.domain.errors import FileError
from host_app.safety.addresses import origin_of
from host_app.store.files import read_text, write_text
from host_app.store.validation import validated


class _Strict:
    """A misspelt key is an error: it could be a guard that the user believes is on."""

    __pydantic_config__: ClassVar = {"extra": "forbid"}


@dataclass(frozen=True)
class ModelFacts(_Strict):
    context: int = 0
    longest_reply: int = 0
    inputs: tuple[Literal["image", "audio"], ...] | None = None


@dataclass(frozen=True)
class Provider(_Strict):
    api: Api = "openai"
    base_url: str = ""
    key_env: str = ""
    models: Mapping[str, ModelFacts] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.api != "gguf" and not origin_of(self.base_url):
            raise ValueError("base_url has to be an http or https address")


@dataclass(frozen=True)
class ModelChoice(_Strict):
    provider: str
    name: str


@dataclass(frozen=True)
class ServerPolicy(_Strict):
    completions: bool = True
    allowed_uris: tuple[str, ...] = ()


@dataclass(frozen=True)
class Settings(_Strict):
    model: ModelChoice | None = None
    providers: Mapping[str, Provider] = field(default_factory=dict)
    servers: Mapping[str, ServerPolicy] = field(default_factory=dict)
    mask: tuple[str, ...] = ()

    def policy(self, server: str) -> ServerPolicy:
        return self.servers.get(server) or ServerPolicy()


class SettingsFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._read: tuple[object, Settings] = (None, Settings())

    @property
    def current(self) -> Settings:
        """Follows hand edits. A broken file raises FileError, since defaults could undo the user's guards."""
        status = self.path.stat() if self.path.exists() else None
        stamp = status and (status.st_mtime_ns, status.st_size, status.st_ino)
        if stamp != self._read[0]:
            self._read = (stamp, self._checked(self._document()))
        return self._read[1]

    def set(self, keys: Sequence[str], value: object) -> None:
        """Changes one key, or removes it for None. The rest of the file, comments too, stays as written."""
        import tomlkit

        table = document = self._document()
        for key in keys[:-1]:
            if key not in table:
                table[key] = tomlkit.table(is_super_table=key != keys[-2] or isinstance(value, dict))
            table = table[key]
        if value is None:
            table.pop(keys[-1], None)
        else:
            table[keys[-1]] = value
        self._checked(document)
        write_text(self.path, tomlkit.dumps(document))

    def _document(self) -> Any:
        import tomlkit

        try:
            return tomlkit.parse(read_text(self.path) if self.path.exists() else "")
        except tomlkit.exceptions.TOMLKitError as error:
            raise FileError(f"{self.path}: {error}.") from None

    def _checked(self, document: Any) -> Settings:
        try:
            return validated(Settings, document.unwrap())
        except ValueError as error:
            raise FileError(f"{self.path}: {error}.") from None
