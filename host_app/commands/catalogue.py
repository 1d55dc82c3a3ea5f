"""Lists every command that can be typed, and finds the one that a typed word means."""

import re
from collections.abc import Iterable
from functools import reduce
from itertools import islice

from host_app.commands.builtins import BUILTINS
from host_app.commands.ranking import Index
from host_app.commands.syntax import Line, parse, word_end
from host_app.domain.command import Command, name_from, word_for
from host_app.domain.command_list import CommandList
from host_app.domain.errors import UserError
from host_app.domain.server import LIBRARY, ServerState
from host_app.domain.text import excerpt
from host_app.domain.translation import tr

_MENTION = re.compile(r"(?<!\S)@")
_SENTENCE_PUNCTUATION = ".,;:!?)，。？！"
_BUILTIN_COMMANDS = CommandList.of(builtin.command for builtin in BUILTINS if builtin.in_slash_list)


def is_command(text: str) -> bool:
    return text.startswith("/") and not text.startswith("//")


def as_message(text: str) -> str:
    """Removes the extra slash from a message that starts with `//`."""
    return text[1:] if text.startswith("//") else text


class Catalogue:
    """A snapshot of all commands and resources. A server that is down keeps its last known lists in it."""

    def __init__(self, servers: Iterable[ServerState] = (), previous: Catalogue | None = None) -> None:
        self.servers = {server.name: server for server in servers}
        prompts = [*(server.prompts for server in self.servers.values() if server.prompts), _BUILTIN_COMMANDS]
        resources = [server.resources for server in self.servers.values() if server.resources]
        self.has_resources = bool(resources)
        self.slash_index: Index = _reuse_or_build_index(prompts, previous.slash_index if previous else None)
        self.at_index: Index = _reuse_or_build_index(resources, previous.at_index if previous else None)

    def meanings(self, word: str) -> list[Command]:
        """Returns the commands that a word can mean. A name without its server may exist on several servers."""
        if len(word) < 2:
            return []
        index = self.at_index if word.startswith("@") else self.slash_index
        if exact := index.spelled(word):
            return exact
        body = word[1:].replace('"', "")
        server, colon, name = body.partition(":")
        if colon and name_from(server) in self.servers:
            return index.spelled(
                word_for("resource" if word[0] == "@" else "prompt", name_from(server), name_from(name))
            )
        return index.named(name_from(body)) if word[0] == "/" else []

    def read(self, text: str) -> Line | None:
        """Parses the command that the text starts with, or else the first resource that it mentions."""
        if is_command(text):
            found = self.meanings(text[: word_end(text)])
            return parse(found[0], text) if len(found) == 1 else None
        if self.has_resources and "@" in text:
            return self._read_mention(text)
        return None

    def require(self, text: str) -> Line:
        """Like `read`, but raises a UserError that explains why the text is not a command."""
        if line := self.read(text):
            return line
        if not is_command(text):
            raise UserError(tr("A command starts with a slash, such as /library:code_review."))
        raise UserError(self._explain_unresolved(text[: word_end(text)]))

    def _read_mention(self, text: str) -> Line | None:
        for mention in _MENTION.finditer(text):
            start = mention.start()
            end = word_end(text, start)
            if not self.meanings(text[start:end]):  # Punctuation may follow the mention without a space.
                end = start + len(text[start:end].rstrip(_SENTENCE_PUNCTUATION))
            if found := self.meanings(text[start:end]):
                # A template's values run to the end of their line. The surrounding text stays in the draft.
                if found[0].arguments:
                    newline = text.find("\n", end)
                    end = len(text) if newline < 0 else newline
                return parse(found[0], text[:end], start)
        return None

    def _explain_unresolved(self, word: str) -> str:
        """Returns the error message for a word that means several commands, or none."""
        if found := self.meanings(word):
            names = _join_with_or(command.word for command in found[:5])
            return tr("More than one server has {word}. Type {names}.", word=word, names=names)
        server = self.servers.get(name_from(word[1:].partition(":")[0])) if ":" in word else None
        if server and server.status != "ready":
            return unavailable(server)
        if library := self.servers.get(LIBRARY):
            file_name = f"{name_from(word[1:].removeprefix(f'{LIBRARY}:'))}.md"
            for problem in library.problems:
                if file_name in problem:
                    return problem
        shown = excerpt(word, 60)
        if similar := self._similar_words(word[:100]):
            return tr("There is no command {word}. Did you mean {names}?", word=shown, names=_join_with_or(similar))
        return tr("There is no command {word}. To send it as text, start with //.", word=shown)

    def _similar_words(self, word: str) -> list[str]:
        import difflib  # It would delay the first paint by 1 ms.

        name = word[1:].split(":", 1)[-1]
        index = self.slash_index
        close_names = difflib.get_close_matches(name, set(index.names), n=2, cutoff=0.7)
        close = [command for close_name in close_names for command in index.named(close_name)]
        return [command.word for command in islice(close or index.search(word[1:], fuzzy_only=True), 2)]


def _join_with_or(words: Iterable[str]) -> str:
    return reduce(lambda first, second: tr("{first} or {second}", first=first, second=second), words)


def _reuse_or_build_index(lists: list[CommandList], previous: Index | None) -> Index:
    """Building an index is slow, and most changes of a server's state leave its lists unchanged."""
    return previous if previous and previous.lists == lists else Index(lists)


def unavailable(server: ServerState) -> str:
    """Returns the message that tells the user why a server cannot be used."""
    match server.status:
        case "disabled":
            return tr("{server} is disabled.", server=server.label)
        case "connecting":
            return tr("{server} is still connecting.", server=server.label)
        case "sign-in":
            return tr("{server} needs you to sign in.", server=server.label)
        case _:
            return tr("{server} is not running. {error}", server=server.label, error=server.error or "").strip()
