"""The servers' last known lists, so that `/` works before they connect."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from host_app import __version__
from host_app.domain.command import Argument, Command
from host_app.domain.errors import FileError
from host_app.domain.server import ServerState
from host_app.store.files import write_text


def load_known(path: Path) -> dict[str, ServerState]:
    """It is only a cache: one that is damaged or from another release counts as empty."""
    try:
        version, servers = json.loads(path.read_bytes())
        return {
            name: ServerState(name, identity=identity, route=route, prompts=tuple(map(_command, prompts)))
            for name, identity, route, prompts in (servers if version == __version__ else ())
        }
    except (OSError, ValueError, TypeError):
        return {}


def save_known(path: Path, states: Iterable[ServerState]) -> None:
    servers = [(state.name, state.identity, state.route, state.prompts) for state in states if state.identity]
    with suppress(FileError):
        write_text(path, json.dumps([__version__, servers]))


def _command(row: list[Any]) -> Command:
    *head, arguments, icon = row
    return Command._make((*head, tuple(Argument._make((*a[:-1], tuple(a[-1]))) for a in arguments), icon))
