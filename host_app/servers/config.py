"""`servers.json`: each entry checked and its variables resolved, so that one bad entry spoils no other."""

import hashlib
import json
import os
import re
import shlex
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import jsonc
from pydantic import BaseModel, ConfigDict, field_validator, model_validator

from host_app.domain.errors import FileError
from host_app.domain.server import LIBRARY
from host_app.safety.addresses import origin_of
from host_app.safety.hidden import one_line
from host_app.safety.secrets import REDACTED, is_secret_name, redact
from host_app.store.files import read_text
from host_app.store.validation import validated

VARIABLE = re.compile(r"\$\{(?:env:)?([^{}]+?)(?::-([^{}]*))?\}")
_SECRET_OPTION = re.compile(r"(?i)((?:key|token|secret|password|auth)(?:=|(?<=[a-z]) (?!-))['\"]?)(?!\$\{)[^\s&'\"]+")


class Entry(BaseModel):
    """One server as the user wrote it."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    command: str = ""
    args: tuple[str, ...] = ()
    env: dict[str, str] = {}
    cwd: str | None = None
    url: str = ""
    headers: dict[str, str] = {}
    type: Literal["stdio", "http", "streamable-http", "streamable_http", "streamableHttp", "sse"] | None = None
    disabled: bool = False

    @field_validator("env", mode="before")
    @classmethod
    def _switches_as_text(cls, env: Any) -> Any:
        if not isinstance(env, dict):
            return env
        return {name: json.dumps(value) if isinstance(value, bool) else value for name, value in env.items()}

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError('give either "command" or "url"')
        return self

    @property
    def source(self) -> str:
        """Fit to show: variables stay unresolved, and what looks like a secret is masked."""
        line = self.url or shlex.join((self.command, *self.args))
        return one_line(redact(_SECRET_OPTION.sub(rf"\1{REDACTED}", line)))

    def mapped(self, change: Callable[[str], str]) -> "Entry":
        """A copy with `change` applied to every value that may hold a variable."""
        return self.model_copy(
            update={
                "command": change(self.command),
                "args": tuple(map(change, self.args)),
                "env": {name: change(value) for name, value in self.env.items()},
                "cwd": self.cwd and change(self.cwd),
                "url": change(self.url),
                "headers": {name: change(value) for name, value in self.headers.items()},
            }
        )


class ServerConfig(NamedTuple):
    name: str
    source: str = ""
    entry: Entry | None = None
    """With its variables resolved. None for the built-in library, and where `error` is set."""
    secrets: tuple[str, ...] = ()
    disabled: bool = False
    error: str | None = None

    @property
    def identity(self) -> str:
        whole = self.entry.model_dump(exclude={"disabled"}) if self.entry else self.source
        return hashlib.sha256(json.dumps([self.name, whole], sort_keys=True).encode()).hexdigest()

    def masked(self, text: str) -> str:
        for secret in self.secrets:
            text = text.replace(secret, REDACTED)
        return redact(text)


BUILT_IN = ServerConfig(LIBRARY, "built in")


def read_servers(path: Path) -> list[ServerConfig]:
    """Raises FileError if the file as a whole cannot be read."""
    text = read_text(path) if path.exists() else ""
    if not text.strip():
        return []
    try:
        document = jsonc.loads(text)
    except ValueError as error:
        raise FileError(f"{path}: {error}") from None
    servers = document.get("mcpServers", None if document else {}) if isinstance(document, dict) else None
    if not isinstance(servers, dict):
        raise FileError(f'{path} needs the form {{"mcpServers": {{"name": {{...}}}}}}.')
    return [resolve(name, written, os.environ) for name, written in servers.items()]


def resolve(name: str, written: object, variables: Mapping[str, str]) -> ServerConfig:
    if name == LIBRARY or not name.strip():
        why = f"The name “{name}” is not available. Rename this server in servers.json."
        return ServerConfig(f"{name} (servers.json)", error=why)
    disabled = isinstance(written, dict) and written.get("disabled") is True
    secrets: list[str] = []

    def value_of(match: re.Match[str]) -> str:
        value = variables.get(match[1]) or (variables.get(match[1]) if match[2] is None else match[2])
        if value is None:
            raise ValueError(f"the variable {match[1]} is not set")
        if is_secret_name(match[1]):
            secrets.append(value)
        return value

    source = ""
    try:
        entry = validated(Entry, written)
        source, disabled = entry.source, entry.disabled
        entry = entry.mapped(lambda text: VARIABLE.sub(value_of, _with_home(text)))
        if entry.url and not origin_of(entry.url).startswith("http"):
            raise ValueError("url: expected an address that starts with http:// or https://")
    except ValueError as error:
        return ServerConfig(name, source, disabled=disabled, error=one_line(f"In servers.json, {error}."))
    secrets += (value for key, value in entry.env.items() if is_secret_name(key))
    secrets += (value.rpartition(" ")[2] for value in entry.headers.values())
    return ServerConfig(name, source, entry, tuple(secret for secret in secrets if len(secret) >= 6), disabled)


def _with_home(text: str) -> str:
    return str(Path.home()) + text[1:] if text == "~" or text.startswith(("~/", "~\\")) else text
