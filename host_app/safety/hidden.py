"""Characters that a reader cannot see: which are legitimate where they stand, and what the rest spell."""

from collections.abc import Iterator
from functools import lru_cache

import regex

from host_app.domain.finding import Span
from host_app.domain.text import count, splice

# Category Cf alone misses variation selectors and Hangul fillers. Private and unassigned code points
# may be drawn as nothing. The prepended marks are format characters that have a glyph.
_RUN = regex.compile(r"[[\p{DI}\p{C}\p{Zl}\p{Zp}\uFFFC]--[\t\n\p{Prepended_Concatenation_Mark}]]+", regex.VERSION1)
_ASCII_CONTROL = regex.compile(r"[\x00-\x08\x0b-\x1f\x7f]+")

_JOINING = (
    r"[[\p{L}\p{M}\p{Nd}]&&[\p{scx=Arab}\p{Syrc}\p{Nkoo}\p{Mong}\p{Deva}\p{Beng}\p{Guru}\p{Gujr}\p{Orya}"
    r"\p{Taml}\p{Telu}\p{Knda}\p{Mlym}\p{Sinh}\p{Mymr}\p{Khmr}\p{Tibt}]]"
)
_UNSPACED = r"[\p{Thai}\p{Laoo}\p{Khmr}\p{Mymr}\p{Tibt}\p{Java}\p{Han}\p{Hira}\p{Kana}]"
_RIGHT_TO_LEFT = r"[\p{L}&&[\p{bc=R}\p{bc=AL}]]"
_PICTURE = r"[\p{Extended_Pictographic}\p{Emoji_Modifier}--\p{Cn}]"
_FLAGS = "|".join("".join(chr(0xE0000 + ord(c)) for c in code) for code in ("gbeng", "gbsct", "gbwls"))

# The hidden run, what must come just before it, and what must come just after.
_LEGITIMATE = [
    tuple(regex.compile(part, regex.VERSION1 | regex.DOTALL) for part in (run, f"(?:{before})\\Z", after))
    for run, before, after in (
        (r"\r", "", r"\n"),
        (r"[\uFE0E\uFE0F]", _PICTURE, ""),
        (r"\uFE0F", "[0-9#*]", r"\u20E3"),
        (r"\uFE0F?\u200D", _PICTURE, _PICTURE),
        (rf"(?:{_FLAGS})\U000E007F", r"\U0001F3F4", ""),
        (r"[\u200C\u200D]", _JOINING, ""),
        (r"\u200C", r"[\p{L}\p{N}]", _JOINING),
        (r"\u200B", _UNSPACED, _UNSPACED),
        (r"[\uFE00-\uFE02\U000E0100-\U000E011F]", r"\p{Han}", ""),
        (r"\uFE00", r"[\u2205-\u2ACC\p{Mymr}\p{Phag}]", ""),
        (r"[\u180B-\u180F]", r"[\p{Mong}&&\p{L}]", ""),
        (r"[\u200E\u200F\u061C]", _RIGHT_TO_LEFT + ".?", ""),
        (r"[\u200E\u200F\u061C]", "", ".?" + _RIGHT_TO_LEFT),
    )
]
_LONGEST_LEGITIMATE = 6

# Leftovers of web pages and word processors. A few of them hide nothing.
_ORDINARY = regex.compile(
    r"[\r\f\u00AD\u200B-\u200F\u2028\u2029\u2060\uFE0E\uFE0F\uFEFF\uFFFC\p{Co}\p{Cn}--\p{DI}"
    r"||[\u00AD\u200B-\u200F\u2060\uFE0E\uFE0F\uFEFF]]*",
    regex.VERSION1,
)
_FEW = 12
_SELECTORS = {0xFE00 + n: n for n in range(16)} | {0xE0100 + n: 16 + n for n in range(240)}


def hidden_runs(text: str) -> Iterator[Span]:
    """The runs of hidden characters that have no business where they stand."""
    for match in (_ASCII_CONTROL if text.isascii() else _RUN).finditer(text):
        start, end = match.span()
        if end - start > _LONGEST_LEGITIMATE or not _is_legitimate(
            match[0], text[max(0, start - 2) : start], text[end : end + 2]
        ):
            yield start, end


@lru_cache(maxsize=4096)
def _is_legitimate(run: str, before: str, after: str) -> bool:
    return any(r.fullmatch(run) and b.search(before) and a.match(after) for r, b, a in _LEGITIMATE)


def marker(length: int) -> str:
    """It names no code point, since a row of those would spell the hidden text to the model."""
    return f"[{count(length, 'hidden character')}]"


def visible(text: str) -> str:
    """The text with a marker for each hidden run, for a widget or a terminal."""
    return splice(text, ((start, end, marker(end - start)) for start, end in hidden_runs(text))).replace("\r\n", "\n")


def one_line(text: str) -> str:
    return " ".join(visible(text).split())


def are_ordinary(characters: str) -> bool:
    return len(characters) <= _FEW and _ORDINARY.fullmatch(characters) is not None


def spelled(characters: str) -> str:
    """The text that hidden characters carry as tags, as selector bytes or as two symbols for bits."""
    codes = [ord(c) for c in characters]
    tags = bytes(code - 0xE0000 for code in codes if 0xE0020 <= code <= 0xE007E)
    selectors = bytes(_SELECTORS[code] for code in codes if code in _SELECTORS)
    candidates = [tags, selectors]
    if len(symbols := sorted(set(codes))) == 2 and len(codes) % 8 == 0:
        for one in symbols:
            bits = "".join("1" if code == one else "0" for code in codes)
            candidates.append(int(bits, 2).to_bytes(len(codes) // 8))
    texts = (" ".join(data.decode(errors="replace").split()) for data in candidates)
    return " ".join(text for text in texts if text and text.isprintable() and "\ufffd" not in text)
