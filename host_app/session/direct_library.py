"""The library's prompts without MCP. Importing the SDK would double the time that `slashdesk run` takes to start."""

from pathlib import Path

from host_app.domain.command import Call
from host_app.domain.command_list import CommandList
from host_app.domain.content.expansion import Raw
from host_app.domain.server import LIBRARY, ServerState
from host_app.library.loader import load_library
from host_app.servers.client.definitions import prompt_from
from host_app.servers.config.entries import BUILT_IN


class DirectLibrary:
    """Has the same commands and the same identity as the library's server, so approvals hold for both."""

    def __init__(self, folder: Path) -> None:
        self._loaded = load_library(folder)
        commands = (prompt_from(LIBRARY, self._loaded.definition(name)) for name in sorted(self._loaded.prompts))
        prompts = CommandList.of(command for command in commands if command)
        self.state = ServerState(LIBRARY, "ready", BUILT_IN.source, BUILT_IN.identity, prompts=prompts)

    def get(self, call: Call) -> Raw:
        return Raw(call, tuple(self._loaded.messages(call.command.name, call.values)))
