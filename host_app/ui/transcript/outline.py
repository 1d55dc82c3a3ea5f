"""A whole conversation as one long row of pieces, made only where somebody looks."""

from collections.abc import Iterator

from cachetools import LRUCache

from host_app.domain.conversation import Entry, Inserted, Reply, Typed
from host_app.session.chat import Chat
from host_app.ui.transcript import entries
from host_app.ui.transcript.piece import Piece, gap
from host_app.ui.transcript.splitting import Splitter

Key = tuple[int, int]
"""An entry's number, and a piece's number within it."""


class Outline:
    def __init__(self, chat: Chat, has_model: bool) -> None:
        self.chat = chat
        self.has_model = has_model
        self.unfolded: set[int] = set()
        self._made: LRUCache[int, tuple[Entry, object, list[Piece]]] = LRUCache(200)
        self._splitters: LRUCache[int, Splitter] = LRUCache(4)

    @property
    def end(self) -> Key:
        return len(self.chat.entries), 0

    def forward(self, start: Key, stop: Key) -> Iterator[tuple[Key, Piece]]:
        for number in range(start[0], min(stop[0] + 1, len(self.chat.entries))):
            pieces = self.pieces(number)
            first, last = start[1] * (number == start[0]), stop[1] if number == stop[0] else len(pieces)
            yield from (((number, n), piece) for n, piece in enumerate(pieces[first:last], first))

    def before(self, key: Key, weight: float) -> Key:
        """The key about that many lines above."""
        number, index = min(key, self.end)
        while weight > 0 and (number, index) > (0, 0):
            if index == 0:
                number -= 1
                index = len(self.pieces(number))
            pieces = self.pieces(number)
            index = min(index, len(pieces)) - 1
            weight -= pieces[index].weight
        return number, index

    def after(self, key: Key, weight: float) -> Key:
        for found, piece in self.forward(key, self.end):
            if weight <= 0:
                return found
            weight -= piece.weight
        return self.end

    def pieces(self, number: int) -> list[Piece]:
        entry, is_last = self.chat.entries[number], number == len(self.chat.entries) - 1
        state = (number in self.unfolded, is_last, self.has_model)
        made = self._made.get(number)
        if not made or made[0] is not entry or made[1] != state:
            made = self._made[number] = (
                entry,
                state,
                [*([gap(20)] if number == 0 else []), *self._make(number, entry, is_last)],
            )
        return made[2]

    def _make(self, number: int, entry: Entry, is_last: bool) -> list[Piece]:
        match entry:
            case Reply():
                splitter = self._splitters.setdefault(number, Splitter())
                return [*splitter.pieces(entry.text), *entries.reply_ending(entry, is_last)]
            case Typed():
                pieces = entries.typed_pieces(entry)
            case Inserted():
                pieces = entries.inserted_pieces(entry, number in self.unfolded)
        return pieces + ((entries.UNANSWERED if self.has_model else entries.NO_MODEL) if is_last else [])
