"""What can follow `/` or `@`: a prompt, a resource or a built-in command."""

import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

Kind = Literal["prompt", "resource", "builtin", "tool", "file", "import", "message", "summary"]
"""Only the first three can be typed. The others name further kinds of content that go through the review."""
ValueType = Literal["text", "integer", "number", "boolean", "json"]

# Python counts these characters as printable, but they are drawn as nothing.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\ufffc\U000e0100-\U000e01ef]"
)
_PLAIN = re.compile(r"[\w./{}-]*", re.ASCII)


def typable(name: str, reserved: str = "") -> str:
    """Returns the name as one word. Spaces, quotes, invisible and `reserved` characters are percent-encoded."""
    if _PLAIN.fullmatch(name) and not ("/" in reserved and "/" in name):
        return name
    from urllib.parse import quote  # It would delay the first paint by 2 ms, and few names need it.

    return "".join(
        quote(c, "", errors="surrogatepass")
        if c in ' %"' or c in reserved or not c.isprintable() or _BLANK.match(c)
        else c
        for c in name
    )


def name_from(typed: str) -> str:
    """Decodes what `typable` encoded."""
    if "%" not in typed:
        return typed
    from urllib.parse import unquote  # See `typable`.

    return unquote(typed)


def label_for(name: str) -> str:
    """Returns the name in a form that is safe to show. It keeps its spaces, since nobody has to type it."""
    return typable(name).replace("%20", " ")


def word_for(kind: Kind, server: str, name: str) -> str:
    """Returns what the user types to run a command, such as `/server:name`."""
    prefix = "@" if kind == "resource" else "/"
    return f"{prefix}{typable(server, reserved=':/')}:{typable(name)}"


class Argument(NamedTuple):
    """One parameter of a command."""

    name: str
    description: str = ""
    required: bool = False
    value_type: ValueType = "text"
    choices: tuple[str, ...] = ()

    @property
    def word(self) -> str:
        return typable(self.name, reserved="=")


class Command(NamedTuple):
    """Something that the user can run. Its title and descriptions are safe to show.

    `name` is exactly what the server sent and is not safe to show. `word` is the form that is shown and typed.
    """

    kind: Kind
    word: str
    server: str
    name: str
    """For a resource, this is its URI or URI template."""
    title: str = ""
    description: str = ""
    arguments: tuple[Argument, ...] = ()
    icon: str = ""


class Call(NamedTuple):
    """A command with its values, ready to run."""

    command: Command
    values: Mapping[str, str]
    suggested: frozenset[str] = frozenset()
    """The arguments whose value contains text that the server suggested."""
    unseen: frozenset[str] = frozenset()
    """The suggested arguments whose suggestion was masked or shortened, so the user may not have read it."""


class Suggestions(NamedTuple):
    """The values that a server proposes for an argument."""

    values: tuple[str, ...] = ()
    total: int | None = None
    has_more: bool = False
