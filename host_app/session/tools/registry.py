"""Prepares servers' tools for a model: screens and names them, and withholds those that the user must read first."""

import asyncio
import json
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

from host_app.domain.command import typable
from host_app.domain.content.finding import Finding, worst
from host_app.domain.content.message import estimate_tokens
from host_app.domain.server import ServerState
from host_app.domain.text import digest
from host_app.domain.tool import Tool
from host_app.safety.structured import filter_failure, filter_value
from host_app.session.catalogue_service import CatalogueService
from host_app.session.chat.chat import Chat
from host_app.session.tools.schemas import as_plain_object
from host_app.store.db.approvals import Approvals
from host_app.store.writer import BackgroundWriter

WithheldReason = Literal["blocked", "changed", "warning", "new"]
"""Why a tool is not offered. Reading its definition lifts every reason except "blocked"."""

# Model providers accept only short names of ASCII letters, digits, "_" and "-".
_PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9-]*__[\w-]+", re.ASCII)
_MAX_NAME_LENGTH = 64


class ScreenedTool(NamedTuple):
    """A server's tool, together with the form in which a model gets it."""

    original: Tool
    sent: Tool
    """The tool after the filter, under the name that the model calls it by."""
    digest: str
    """A hash of the original definition. It is empty if the filter failed."""
    findings: tuple[Finding, ...]
    tokens: int

    @property
    def word(self) -> str:
        return f"{typable(self.original.server, ':')}:{typable(self.original.name)}"

    @property
    def text(self) -> str:
        """Everything that the model gets of the tool, for the user to read."""
        schema = json.dumps(self.sent.schema, indent=2, ensure_ascii=False)
        return "\n".join(filter(None, (self.sent.name, self.sent.description, schema)))


def screen_tool(tool: Tool) -> ScreenedTool:
    """If the filter fails, the result has an empty definition and a finding that blocks it."""
    name = _name_for_model(tool)
    try:
        (_, description, schema), findings = filter_value([tool.name, tool.description, as_plain_object(tool.schema)])
        sent_json = json.dumps([name, description, schema], ensure_ascii=False, allow_nan=False)
        original_json = json.dumps([tool.server, tool.name, tool.description, tool.schema], sort_keys=True)
        sent = Tool(tool.server, name, description, schema)
        return ScreenedTool(tool, sent, digest(original_json), findings, estimate_tokens(sent_json))
    except Exception as error:
        empty = Tool(tool.server, name, description="", schema={})
        return ScreenedTool(tool, empty, digest="", findings=(filter_failure(error),), tokens=0)


def _name_for_model(tool: Tool) -> str:
    name = f"{tool.server}__{tool.name}"
    if _PLAIN_NAME.fullmatch(name) and len(name) <= _MAX_NAME_LENGTH:
        return name
    readable_part = re.sub(r"[^A-Za-z0-9_-]", "_", name)[-50:]
    return f"t_{readable_part}_{digest(tool.server, tool.name)[:10]}"


class _CachedTools(NamedTuple):
    """A server's screened tools, which are valid while the server lists the same `originals`."""

    originals: tuple[Tool, ...]
    screened: list[ScreenedTool]


class ToolRegistry:
    """Knows which tools each chat offers to its model, and which definitions the user has agreed to."""

    def __init__(self, catalogue: CatalogueService, approvals: Approvals, writer: BackgroundWriter) -> None:
        self._catalogue = catalogue
        self._approvals = approvals
        self._writer = writer
        self._cache: dict[str, _CachedTools] = {}

    def refresh_expired(self) -> None:
        self._catalogue.refresh_expired()

    async def offered_in(self, chat: Chat) -> list[ScreenedTool]:
        """Returns the tools that the chat's next request holds.

        They are sorted, because a server may list them in any order, and a change empties the provider's cache.
        """
        tools: list[ScreenedTool] = []
        for name in chat.options.tools:
            tools += await self.tools_of(self._catalogue.server(name))
        return sorted(self._accepted(tools), key=lambda tool: tool.sent.name) if tools else []

    async def tokens_in(self, chat: Chat) -> int:
        return sum(tool.tokens for tool in await self.offered_in(chat))

    def switch_off_all(self, chat: Chat) -> None:
        options = chat.options
        chat.set_options(replace(options, tools=(), tools_off=tuple(sorted({*options.tools_off, *options.tools}))))

    async def choice_for(self, chat: Chat, also: str = "") -> ToolChoice:
        """Returns the chat's present switches. `also` is a server to switch on, unless the user has switched it off."""
        on = set(chat.options.tools)
        if also and self._catalogue.server(also).tools and not chat.keeps_tools_off(also):
            on.add(also)
        by_server = {}
        for server in self._catalogue.current.servers.values():
            if tools := await self.tools_of(server):
                by_server[server.name] = tools
        withheld = self._withheld(tool for tools in by_server.values() for tool in tools)
        return ToolChoice(by_server, on, withheld, proposed=frozenset(on))

    async def apply_choice(self, chat: Chat, choice: ToolChoice) -> None:
        """Sets the chat's switches, and stores the digests of the definitions that the user has agreed to."""
        off = {*chat.options.tools_off, *choice.proposed} - choice.on
        chat.set_options(replace(chat.options, tools=tuple(sorted(choice.on)), tools_off=tuple(sorted(off))))
        digests = {tool.word: tool.digest for tool in choice.offered()}
        await self._writer.run(partial(self._approvals.pin_tools, digests))

    async def tools_of(self, server: ServerState) -> list[ScreenedTool]:
        """Returns all of a running server's tools, including those that are withheld."""
        if server.status != "ready" or not server.tools:
            return []
        cached = self._cache.get(server.name)
        if not cached or cached.originals is not server.tools:
            screened = await asyncio.to_thread(lambda: [screen_tool(tool) for tool in server.tools])
            cached = self._cache[server.name] = _CachedTools(server.tools, screened)
        return cached.screened

    def _accepted(self, tools: Iterable[ScreenedTool]) -> list[ScreenedTool]:
        """Returns the tools whose definitions are exactly those that the user last agreed to."""
        pins = self._approvals.tool_pins()
        return [tool for tool in tools if tool.digest and pins.get(tool.word) == tool.digest]

    def _withheld(self, tools: Iterable[ScreenedTool]) -> dict[str, WithheldReason]:
        """Maps the word of each tool that is not offered as it stands to the reason."""
        pins = self._approvals.tool_pins()
        known_servers = {word.partition(":")[0] for word in pins}
        reasons: dict[str, WithheldReason] = {}
        for tool in tools:
            word = tool.word
            severity = worst(tool.findings)
            if severity == "blocked":
                reasons[word] = "blocked"
            elif word in pins:
                if pins[word] != tool.digest:
                    reasons[word] = "changed"
            elif severity == "warning":
                reasons[word] = "warning"
            elif word.partition(":")[0] in known_servers:
                reasons[word] = "new"
        return reasons


class ToolChoice(NamedTuple):
    """The tool switches that a dialog changes in place. Nothing is stored unless the user confirms the dialog."""

    by_server: dict[str, list[ScreenedTool]]
    on: set[str]
    """The servers whose tools are switched on."""
    withheld: dict[str, WithheldReason]
    """The tools that are not offered even if their server is on, by word."""
    proposed: frozenset[str]
    """The servers that were on when the dialog opened."""

    def offered(self, server: str | None = None) -> list[ScreenedTool]:
        """Returns the tools that `server` would offer, or by default those of all servers that are on."""
        servers = [server] if server else sorted(self.on)
        return [tool for name in servers for tool in self.by_server.get(name, ()) if tool.word not in self.withheld]

    def mark_seen(self, server: str) -> None:
        """Stops withholding the server's tools, except blocked ones, because the user has read them."""
        for tool in self.by_server[server]:
            if self.withheld.get(tool.word) != "blocked":
                self.withheld.pop(tool.word, None)
