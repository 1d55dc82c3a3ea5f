"""Fuzzy search over commands: name, then title and server, then description."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice

from host_app.domain.command import Command

ENOUGH = 200
"""With this many matches, worse kinds of match are not sought."""
_LONGEST_QUERY = 200


class Index:
    """Each tier is one comprehension over plain strings, which keeps 10,000 commands within a frame."""

    def __init__(self, commands: Sequence[Command]) -> None:
        self._commands = commands
        self._last: dict[str, tuple[str, Sequence[int]]] = {}

    @cached_property
    def by_word(self) -> dict[str, Command]:
        return {command.word: command for command in self._commands}

    @cached_property
    def by_name(self) -> dict[str, list[Command]]:
        names: dict[str, list[Command]] = {}
        for command in self._commands:
            names.setdefault(command.name, []).append(command)
        return names

    @cached_property
    def _texts(self) -> tuple[list[str], list[str], list[str]]:
        return (
            [c.name.lower() for c in self._commands],
            [f"{c.word[1:]} {c.title}".lower() for c in self._commands],
            [c.description.lower() for c in self._commands],
        )

    def prepare(self) -> None:
        """Does now, perhaps on another thread, what the first search would have to."""
        _ = self.by_word, self.by_name, self._texts

    def search(self, query: str, recent: Sequence[str] = (), *, fuzzy_only: bool = False) -> list[Command]:
        """`recent` holds words, the latest first. They lead, after a name that is typed in full."""
        query = _plain(query)
        commands = self._commands
        used = [self.by_word[word] for word in recent if word in self.by_word]
        if not query:
            return _lead(used, list(commands))
        order: dict[int, None] = {}
        for tier in islice(self._tiers(query), 4 if fuzzy_only else None):
            order |= dict.fromkeys(tier)
            if len(order) >= ENOUGH:
                break
        typed_in_full = self.by_name.get(query, [])
        matches = _in_order(query).match
        used = [command for command in used if matches(f"{command.word[1:]} {command.title}".lower())]
        whole_word = [self.by_word[word] for word in (f"/{query}", f"@{query}") if word in self.by_word]
        return _lead(whole_word + typed_in_full + used, [commands[n] for n in order])

    def _tiers(self, query: str) -> Iterator[list[int]]:
        """Matches from best to worst. A later tier is searched only if it is asked for."""
        names, keys, descriptions = self._texts
        whole = self._narrowed("whole", query, lambda pool: [n for n in pool if query in keys[n]])
        in_name = [n for n in whole if query in names[n]]
        yield [n for n in in_name if names[n].startswith(query)]
        yield in_name
        yield whole
        matches = _in_order(query).match
        yield self._narrowed("fuzzy", query, lambda pool: [n for n in pool if matches(keys[n])])
        yield self._narrowed("described", query, lambda pool: [n for n in pool if query in descriptions[n]])

    def _narrowed(self, tier: str, query: str, search: Callable[[Sequence[int]], list[int]]) -> list[int]:
        """What matches a longer query is among what matched its beginning."""
        begun, pool = self._last.get(tier, ("", ()))
        found = search(pool if begun and query.startswith(begun) else range(len(self._commands)))
        self._last[tier] = query, found
        return found


def _lead(first: list[Command], everything: list[Command]) -> list[Command]:
    if not first:
        return everything
    leaders = {command.word: command for command in first}
    return [*leaders.values(), *[command for command in everything if command.word not in leaders]]


def _plain(query: str) -> str:
    return query[:_LONGEST_QUERY].replace('"', "").lower()


def _in_order(query: str) -> re.Pattern[str]:
    return re.compile("".join(f"[^{letter}]*+{letter}" for letter in map(re.escape, query)))


def matched_letters(query: str, *texts: str) -> list[list[int]]:
    """For each text, the offsets to mark: the query in one piece if some text has that, else its letters."""
    query = _plain(query)
    lowered = [text.replace("İ", "i").lower() for text in texts]
    marks: list[list[int]] = [[] for _ in texts]
    for n, text in enumerate(lowered):
        # In `/server:name`, a match in the name comes first.
        at = text.find(query, text.find(":") + 1)
        if (at := at if at >= 0 else text.find(query)) >= 0:
            marks[n] = list(range(at, at + len(query)))
            return marks
    wanted = list(reversed(query))
    for n, text in enumerate(lowered):
        for at, letter in enumerate(text):
            if wanted and letter == wanted[-1]:
                wanted.pop()
                marks[n].append(at)
    return [[] for _ in texts] if wanted else marks
