"""The outline: a whole conversation as one sequence of pieces, which are built only when they are needed."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from cachetools import LRUCache

from host_app.domain.conversation import ChatEntry, Inserted, Reply, Summary, ToolUse, Typed, text_of
from host_app.session.chat.chat import Chat
from host_app.ui.transcript.markdown.splitting import Splitter
from host_app.ui.transcript.pieces import entry_pieces
from host_app.ui.transcript.pieces.entry_pieces import EntryState
from host_app.ui.transcript.pieces.piece import Piece, gap


class Key(NamedTuple):
    """A piece's address: its entry's number, and its own number within that entry. Keys sort in reading order."""

    entry: int
    piece: int = 0


FIRST_KEY = Key(0)
WIDGET_PIECE = 1
"""In an entry whose place a widget takes, this is the number of the gap that the widget covers."""


class _CachedPieces(NamedTuple):
    """An entry's pieces, with everything that they were built from. They are valid until any of that changes."""

    pieces: list[Piece]
    entry: ChatEntry
    state: EntryState
    ending: Sequence[Piece]


class Outline:
    """Gives the pieces of one chat by key, and measures distances between keys by the pieces' weights."""

    def __init__(self, chat: Chat, widget_heights: Mapping[int, int], *, has_model: bool) -> None:
        """`widget_heights` holds the room for each widget that stands in place of an entry, by the entry's id."""
        self._widget_heights = widget_heights
        self.chat = chat
        self.has_model = has_model
        self.unfolded: set[int] = set()
        """The numbers of the entries whose card or reasoning is shown in full."""
        self._cache: LRUCache[int, _CachedPieces] = LRUCache(200)
        self._splitters: LRUCache[int, Splitter] = LRUCache(4)

    @property
    def end(self) -> Key:
        """The key just past the last piece."""
        return Key(len(self.chat.entries))

    def between(self, start: Key, stop: Key) -> Iterator[tuple[Key, Piece]]:
        """Yields the pieces from `start` up to, but not including, `stop`."""
        for number in range(start.entry, min(stop.entry + 1, len(self.chat.entries))):
            pieces = self.pieces(number)
            first = start.piece if number == start.entry else 0
            last = stop.piece if number == stop.entry else len(pieces)
            for index, piece in enumerate(pieces[first:last], first):
                yield Key(number, index), piece

    def before(self, key: Key, lines: float) -> Key:
        """Returns the key about that many lines above `key`, or the first key."""
        number, index = min(key, self.end)
        pieces = self.pieces(number) if index else []
        while lines > 0 and (number > 0 or index > 0):
            if index == 0:
                number -= 1
                pieces = self.pieces(number)
                index = len(pieces)
            index = min(index, len(pieces)) - 1
            lines -= pieces[index].weight
        return Key(number, index)

    def after(self, key: Key, lines: float) -> Key:
        """Returns the key about that many lines below `key`, or the end."""
        for found, piece in self.between(key, self.end):
            if lines <= 0:
                return found
            lines -= piece.weight
        return self.end

    def pieces(self, number: int) -> list[Piece]:
        if height := self._widget_heights.get(self.chat.entries.ids[number]):
            return [gap(20 if number == 0 else 2), gap(height), gap(16)]
        entry = self.chat.entries[number]
        version, versions = self.chat.versions(number)
        is_last = number == len(self.chat.entries) - 1
        state = EntryState(version, versions, number in self.unfolded, self.chat.is_left_out(number), is_last)
        ending = self._ending(number, entry)
        cached = self._cache.get(number)
        if cached and cached.entry is entry and cached.state == state and cached.ending is ending:
            return cached.pieces

        pieces = [gap(20)] if number == 0 else []
        pieces += self._build(number, entry, state)
        pieces += ending
        self._cache[number] = _CachedPieces(pieces, entry, state, ending)
        return pieces

    def reveal_matches(self, number: int, text: str) -> list[Key]:
        """Returns the keys of the entry's pieces that contain the text. A card that contains it is unfolded first."""
        entry = self.chat.entries[number]
        query = text.lower()
        if isinstance(entry, Inserted | ToolUse | Summary) and query in text_of(entry).lower():
            self.unfolded.add(number)
        return [Key(number, index) for index, piece in enumerate(self.pieces(number)) if query in piece.text.lower()]

    def _ending(self, number: int, entry: ChatEntry) -> Sequence[Piece]:
        """Returns the pieces that say why a chat's last entry has no reply."""
        chat = self.chat
        is_last = number == len(chat.entries) - 1
        if not is_last or chat.is_replying or chat.is_running_elsewhere or isinstance(entry, Reply):
            return ()
        return entry_pieces.NOT_SENT if self.has_model else entry_pieces.NO_MODEL

    def _build(self, number: int, entry: ChatEntry, state: EntryState) -> list[Piece]:
        match entry:
            case Reply():
                splitter = self._splitters.setdefault(number, Splitter())
                return [
                    *entry_pieces.reasoning_pieces(entry, state),
                    *splitter.pieces(entry.text),
                    *entry_pieces.reply_footer_pieces(entry, state),
                ]
            case Typed():
                return entry_pieces.typed_pieces(entry, state)
            case Inserted():
                return entry_pieces.inserted_pieces(entry, state)
            case ToolUse():
                return entry_pieces.tool_pieces(entry, state)
            case Summary():
                return entry_pieces.summary_pieces(entry, state)
