"""Large pastes stand in the composer as one short token, so that typing beside them stays quick."""

import re

from host_app.domain.text import count

_TOKEN = re.compile(r"⟪[^⟪⟫\n]{1,80}⟫")
_LARGE = 10_000


class Folds:
    def __init__(self) -> None:
        self._texts: dict[str, str] = {}

    def fold(self, text: str) -> str:
        """The text itself while it is small."""
        if len(text) <= _LARGE:
            return text
        token = next((known for known, held in self._texts.items() if held == text), None)
        token = token or f"⟪paste\u00b7{len(self._texts) + 1}:{count(len(text), 'character').replace(' ', '·')}⟫"
        self._texts[token] = text
        return token

    def unfold(self, text: str) -> str:
        return _TOKEN.sub(lambda match: self._texts.get(match[0], match[0]), text) if self._texts else text

    def spans(self, text: str) -> list[tuple[int, int]]:
        return [match.span() for match in _TOKEN.finditer(text) if match[0] in self._texts]
