"""Which characters are hidden, and where each is legitimate. Slow to load, so ASCII text does without it."""

from functools import lru_cache

import regex

# Category Cf alone misses variation selectors and Hangul fillers. Private and unassigned code points
# may be drawn as nothing. The prepended marks are format characters that have a glyph.
RUN = regex.compile(r"[[\p{DI}\p{C}\p{Zl}\p{Zp}\uFFFC]--[\t\n\p{Prepended_Concatenation_Mark}]]+", regex.VERSION1)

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

# Leftovers of web pages and word processors. A few of them hide nothing.
ORDINARY = regex.compile(r"[\r\f\u00AD\u200B-\u200F\u2028\u2029\u2060\uFE0E\uFE0F\uFEFF\uFFFC\p{Co}]*")


@lru_cache(maxsize=8192)
def is_legitimate(run: str, before: str, after: str) -> bool:
    """`before` and `after` are the two characters on each side of the run."""
    return any(b.search(before) and a.match(after) for b, a in _settings_of(run))


@lru_cache(maxsize=256)
def _settings_of(run: str) -> list[tuple[regex.Pattern[str], regex.Pattern[str]]]:
    return [(before, after) for pattern, before, after in _LEGITIMATE if pattern.fullmatch(run)]
