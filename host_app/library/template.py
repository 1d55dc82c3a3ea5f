"""A prompt file's body: its messages, and filling them so that a value stays text."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from host_app.domain.message import Role

PLACEHOLDER = re.compile(r"\{\{ *([^{}\s]{1,100}) *\}\}")
_ROLE = re.compile(r"<!-- *(user|assistant|system) *-->\s*")
_FENCE = re.compile(r"(?P<indent>[ \t]*+)(?P<fence>`{3,}+(?!.*`)|~{3,}+)(?P<info>.*)")


class Block(NamedTuple):
    """Prose, or code together with the fence around it."""

    lines: list[str]
    opening: re.Match[str] | None = None
    closed: bool = False


class MessageTemplate(NamedTuple):
    role: Role
    blocks: list[Block]

    def fill(self, values: Mapping[str, str], placeholder: re.Pattern[str] = PLACEHOLDER) -> str:
        """Substitutes once: a value is never searched for placeholders, role lines or the end of a fence."""

        def filled(text: str) -> str:
            return placeholder.sub(lambda match: values.get(match[1], match[0]), text)

        pieces = []
        for lines, opening, _ in self.blocks:
            text = filled("\n".join(lines))
            if opening is None:
                *_, last = _blocks(text)
                # A fence that a value left open would pair with the next one and turn code into prose.
                pieces.append(f"{text}\n{last.opening['fence']}" if last.opening and not last.closed else text)
                continue
            mark = opening["fence"][0]
            longest = max(map(len, re.findall(f"{mark}+", text)), default=0)
            fence = opening["indent"] + mark * max(len(opening["fence"]), longest + 1)
            info = " ".join(re.sub("[`~]", "", filled(opening["info"])).split())
            pieces.append(f"{fence}{info}\n{text}\n{fence}")
        return "\n".join(pieces)


def _blocks(text: str) -> Iterator[Block]:
    block = Block([])
    for line in text.split("\n"):
        fence = _FENCE.fullmatch(line)
        if block.opening is None and fence:
            yield block
            block = Block([], fence)
        elif (
            block.opening and fence and not fence["info"].strip() and fence["fence"].startswith(block.opening["fence"])
        ):
            yield block._replace(closed=True)
            block = Block([])
        else:
            block.lines.append(line)
    yield block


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
                raise ValueError("a message's role is user or assistant; MCP has no system role")
            else:
                messages.append(MessageTemplate("user" if role[1] == "user" else "assistant", [Block([])]))
    return [trimmed for message in messages if (trimmed := _trimmed(message)).blocks]


def _trimmed(message: MessageTemplate) -> MessageTemplate:
    for edge in (0, -1):
        block = message.blocks[edge]
        if block.opening is None:
            written = [number for number, line in enumerate(block.lines) if line.strip()]
            block.lines[:] = (
                [] if not written else block.lines[written[0] :] if edge == 0 else block.lines[: written[-1] + 1]
            )
    return message._replace(blocks=[block for block in message.blocks if block.opening or block.lines])
