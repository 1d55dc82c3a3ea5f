"""Works through a long text in steps.

A call into C holds the GIL until it returns, so one call over millions of characters freezes the window, whichever
thread makes it.
"""

import re
from collections.abc import Iterator

STEP = 64 * 1024
"""How many characters one call gets."""
_REACH = 16 * 1024


def slices(text: str) -> Iterator[str]:
    return (text[start : start + STEP] for start in range(0, len(text), STEP))


def find_all(pattern: re.Pattern[str] | str, text: str) -> Iterator[re.Match[str]]:
    """Like `re.finditer`. A match may have any length, but must not be empty.

    The pattern must also match when the text is cut off `_REACH` characters after the start of the match.
    """
    pattern = re.compile(pattern)
    position = 0
    while (stop := position + STEP) + _REACH < len(text):
        while (found := pattern.search(text, position, stop + _REACH)) and found.start() < stop:
            # With the whole text in view, the match may be longer, or none at all.
            if match := pattern.match(text, found.start()):
                yield match
            position = match.end() if match else found.start() + 1
        position = max(position, stop)
    yield from pattern.finditer(text, position)
