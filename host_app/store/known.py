"""The servers' last known lists, so that `/` works before they connect."""

import marshal
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from host_app import __version__
from host_app.domain.command import Argument, Command
from host_app.domain.errors import FileError
from host_app.domain.server import ServerState
from host_app.store.files import write_bytes

_VERSION = __version__, Command._fields, Argument._fields
# Thirty thousand of these are made while the window opens, and this takes a fifth of the usual constructor's time.
_argument = partial(tuple.__new__, Argument)
_command = partial(tuple.__new__, Command)


def load_known(path: Path) -> dict[str, ServerState]:
    """It is only a cache: one that is damaged or from another release counts as empty."""
    try:
        version, servers = marshal.loads(path.read_bytes())
        return {
            name: ServerState(name, identity=identity, route=route, prompts=_commands(rows))
            for name, identity, route, rows in (servers if version == _VERSION else ())
        }
    except (OSError, EOFError, ValueError, TypeError):
        return {}


def save_known(path: Path, states: Iterable[ServerState]) -> None:
    servers = [(state.name, state.identity, state.route, _rows(state.prompts)) for state in states if state.identity]
    with suppress(FileError):
        write_bytes(path, marshal.dumps((_VERSION, servers)))


def _rows(commands: Iterable[Command]) -> list[Any]:
    return [(*head, tuple(map(tuple, arguments)), icon) for *head, arguments, icon in commands]


def _commands(rows: list[Any]) -> tuple[Command, ...]:
    return tuple(
        _command((kind, word, server, name, title, description, tuple(map(_argument, arguments)), icon))
        for kind, word, server, name, title, description, arguments, icon in rows
    )
