"""Fuzzy search over commands: name, then title and server, then description."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, compress, filterfalse, islice

from cachetools import LRUCache

from host_app.domain.command import Command
from host_app.domain.command_list import CommandList

ENOUGH = 200
"""Once a search has this many matches, it skips the remaining tiers."""
_LONGEST_QUERY = 200
_PREFILTER_LETTERS = 12
_TIERS_WITHOUT_DESCRIPTIONS = 4


class Index:
    """Searches the commands of several lists.

    It numbers the commands, and works only on those numbers and on plain strings. Each tier of matches is one
    comprehension, which keeps a search of 10,000 commands within one frame.
    """

    def __init__(self, lists: Sequence[CommandList]) -> None:
        self.lists = lists
        self._starts = [0, *accumulate(map(len, lists))]
        words = chain.from_iterable(listed.words for listed in lists)
        self.numbers = dict(zip(words, range(len(self)), strict=True))
        self.names = list(chain.from_iterable(listed.names for listed in lists))
        # These are in lower case, and empty until a search needs them. A key is a command's word and title.
        self._names: list[str] = []
        self._keys: list[str] = []
        self._descriptions: list[str] = []
        self._letter_masks: LRUCache[str, int] = LRUCache(128)
        """A letter's mask has one byte for each command, which is 1 if the command's key contains the letter."""

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, number: int) -> Command:
        list_number = bisect_right(self._starts, number) - 1
        return self.lists[list_number][number - self._starts[list_number]]

    def prepare(self) -> None:
        """Builds the lower-case texts ahead of the first search. Any thread may call it, any number of times."""
        self._prepare_keys()
        self._prepare_descriptions()

    def _prepare_descriptions(self) -> None:
        if len(self._descriptions) != len(self):
            self._descriptions = [text.lower() for listed in self.lists for text in listed.descriptions]

    def _prepare_keys(self) -> None:
        if len(self._names) != len(self):
            self._keys = [
                f"{word[1:]} {title}".lower()
                for listed in self.lists
                for word, title in zip(listed.words, listed.titles, strict=True)
            ]
            self._names = [name.lower() for name in self.names]

    def spelled(self, word: str) -> list[Command]:
        """Returns the command that has exactly this word, or an empty list."""
        return [self[number] for number in self._numbered([word])]

    def named(self, name: str) -> list[Command]:
        """Returns the commands that have this name, on any server."""
        if name not in self.names:  # This test is much faster than the loop below.
            return []
        return [self[number] for number, other in enumerate(self.names) if other == name]

    def search(self, query: str, recent: Sequence[str] = (), *, fuzzy_only: bool = False) -> Matches:
        """Returns the matching commands, the best first. With `fuzzy_only`, descriptions are not searched.

        `recent` holds the words of recently used commands, the latest first. They come first, after any command whose
        name is typed in full. But a recent command that has the query's letters only scattered is not moved ahead of
        a command that has them in a row.
        """
        typed = query.replace('"', "")
        query = _normalised(query)
        used = self._numbered(recent)
        if not query:
            return Matches(self, _move_to_front(used, range(len(self))))
        self._prepare_keys()
        order: dict[int, None] = {}
        for tier in islice(self._tiers(query), _TIERS_WITHOUT_DESCRIPTIONS if fuzzy_only else None):
            order |= dict.fromkeys(tier)
            if len(order) >= ENOUGH:
                break
        names = self._names
        keys = self._keys
        typed_in_full = self._numbered([sign + word for word in (typed, query) for sign in "/@"])
        typed_in_full += sorted((n for n in order if names[n] == query), key=lambda n: self.names[n] != typed)
        best = next(iter(order), None)
        if best is not None and query in keys[best]:
            used = [n for n in used if query in keys[n]]
        else:
            matches = _subsequence_pattern(query).match
            used = [n for n in used if matches(keys[n])]
        return Matches(self, _move_to_front(typed_in_full + used, list(order)))

    def _numbered(self, words: Sequence[str]) -> list[int]:
        return [self.numbers[word] for word in words if word in self.numbers]

    def _tiers(self, query: str) -> Iterator[list[int]]:
        """Yields groups of matches from best to worst. A tier is searched only when the caller asks for it."""
        names = self._names
        keys = self._keys
        candidates = self._with_letters(query)
        in_key = candidates if len(query) == 1 else [n for n in candidates if query in keys[n]]
        in_name = [n for n in in_key if query in names[n]]
        yield [n for n in in_name if names[n].startswith(query)]
        yield in_name
        yield in_key
        matches = _subsequence_pattern(query).match
        yield [n for n in candidates if matches(keys[n])]
        self._prepare_descriptions()
        yield [n for n, text in enumerate(self._descriptions) if query in text]

    def _with_letters(self, query: str) -> list[int]:
        """Returns the commands whose key contains every letter of the query, or of a long query's start."""
        found = -1  # Every bit is set.
        for letter in list(dict.fromkeys(query))[:_PREFILTER_LETTERS]:
            if letter not in self._letter_masks:
                self._letter_masks[letter] = int.from_bytes(bytes([letter in key for key in self._keys]))
            found &= self._letter_masks[letter]
        return list(compress(range(len(self)), found.to_bytes(len(self))))


class Matches(Sequence[Command]):
    """The result of a search. It unpacks a command only when that command is read."""

    def __init__(self, index: Index, numbers: Sequence[int]) -> None:
        self._index = index
        self._numbers = numbers

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, position: int) -> Command:  # type: ignore[override]
        return self._index[self._numbers[position]]

    def index(self, command: Command) -> int:  # type: ignore[override]
        """Finds the command by its word, so that no command has to be unpacked."""
        return self._numbers.index(self._index.numbers.get(command.word, -1))


def _move_to_front(first: list[int], everything: Sequence[int]) -> Sequence[int]:
    leaders = dict.fromkeys(first)
    return [*leaders, *filterfalse(leaders.__contains__, everything)] if leaders else everything


def _normalised(query: str) -> str:
    return query[:_LONGEST_QUERY].replace('"', "").lower()


def _subsequence_pattern(query: str) -> re.Pattern[str]:
    return re.compile("".join(f"[^{letter}]*+{letter}" for letter in map(re.escape, query)))


def matched_letters(query: str, *texts: str) -> list[list[int]]:
    """Returns the offsets to highlight in each text: the whole query if a text has it, or else its single letters."""
    query = _normalised(query)
    lowered = [text.replace("İ", "i").lower() for text in texts]  # Lowering İ gives two characters, shifting offsets.
    marks: list[list[int]] = [[] for _ in texts]
    for number, text in enumerate(lowered):
        # In `/server:name`, a match in the name is preferred.
        start = text.find(query, text.find(":") + 1)
        if start < 0:
            start = text.find(query)
        if start >= 0:
            marks[number] = list(range(start, start + len(query)))
            return marks
    remaining = list(reversed(query))
    for number, text in enumerate(lowered):
        for offset, letter in enumerate(text):
            if remaining and letter == remaining[-1]:
                remaining.pop()
                marks[number].append(offset)
    return [[] for _ in texts] if remaining else marks
