"""Splits a prompt file's body into messages, and fills them so that a value cannot change their structure."""

import re
from collections.abc import Iterator, Mapping
from itertools import dropwhile
from typing import NamedTuple

from host_app.domain.content.message import Role
from host_app.domain.translation import tr

PLACEHOLDER = re.compile(r"\{\{ *([^{}\s]{1,100}) *\}\}")
_ROLE = re.compile(r"<!-- *(user|assistant|system) *-->\s*")
_FENCE = re.compile(r"(?P<indent>[ \t]*+)(?P<fence>`{3,}+(?!.*`)|~{3,}+)(?P<info>.*)")


class Block(NamedTuple):
    """A run of prose, or one fenced code block."""

    lines: list[str]
    opening: re.Match[str] | None = None
    """The line that opens a code block. It is None for prose."""
    closed: bool = False


class MessageTemplate(NamedTuple):
    """One message of a prompt, with its placeholders still in it."""

    role: Role
    blocks: list[Block]

    def fill(self, values: Mapping[str, str], placeholder: re.Pattern[str] = PLACEHOLDER) -> str:
        """Substitutes once: a value is never searched for placeholders, role lines or the end of a fence."""

        def filled(text: str) -> str:
            return placeholder.sub(lambda match: values.get(match[1], match[0]), text)

        pieces = []
        for block in self.blocks:
            text = filled("\n".join(block.lines))
            if block.opening is None:
                pieces.append(_close_open_fence(text))
            else:
                pieces.append(_fenced(text, block.opening, filled(block.opening["info"])))
        return "\n".join(pieces)


def _close_open_fence(prose: str) -> str:
    """A fence that a value left open would pair with the next one and turn code into prose."""
    *_, last = _blocks(prose)
    if last.opening and not last.closed:
        return f"{prose}\n{last.opening['fence']}"
    return prose


def _fenced(code: str, opening: re.Match[str], info: str) -> str:
    """Wraps the code in a fence that is longer than any run of the fence's character in it."""
    character = opening["fence"][0]
    longest_run = max(map(len, re.findall(f"{character}+", code)), default=0)
    fence = opening["indent"] + character * max(len(opening["fence"]), longest_run + 1)
    safe_info = " ".join(re.sub("[`~]", "", info).split())
    return f"{fence}{safe_info}\n{code}\n{fence}"


def _blocks(text: str) -> Iterator[Block]:
    block = Block([])
    for line in text.split("\n"):
        fence = _FENCE.fullmatch(line)
        if block.opening is None and fence:
            yield block
            block = Block([], fence)
        elif block.opening and fence and _closes(fence, block.opening):
            yield block._replace(closed=True)
            block = Block([])
        else:
            block.lines.append(line)
    yield block


def _closes(fence: re.Match[str], opening: re.Match[str]) -> bool:
    return not fence["info"].strip() and fence["fence"].startswith(opening["fence"])


def messages_of(body: str) -> list[MessageTemplate]:
    """A line `<!-- user -->` or `<!-- assistant -->` outside code starts a message."""
    messages = [MessageTemplate("user", [])]
    for block in _blocks(body):
        if block.opening:
            messages[-1].blocks.append(block)
            continue
        messages[-1].blocks.append(Block([]))
        for line in block.lines:
            if not (role := _ROLE.fullmatch(line)):
                messages[-1].blocks[-1].lines.append(line)
            elif role[1] == "system":
                raise ValueError(tr("a message's role is user or assistant; MCP has no system role"))
            else:
                messages.append(MessageTemplate("user" if role[1] == "user" else "assistant", [Block([])]))
    return [message for message in map(_trimmed, messages) if message.blocks]


def _trimmed(message: MessageTemplate) -> MessageTemplate:
    """Drops the blank lines at the message's start and end, except in code, and then the empty prose blocks."""
    first, last = message.blocks[0], message.blocks[-1]
    if first.opening is None:
        first.lines[:] = dropwhile(lambda line: not line.strip(), first.lines)
    if last.opening is None:
        while last.lines and not last.lines[-1].strip():
            last.lines.pop()
    return message._replace(blocks=[block for block in message.blocks if block.opening or block.lines])
