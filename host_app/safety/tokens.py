"""Disarms the control tokens of model families, which a runtime would take for the end of a turn or a new role."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from host_app.domain.content.finding import Span
from host_app.domain.steps import find_all
from host_app.domain.text import splice

_ANGLE = re.compile(
    r"""<(?:
        [|｜][A-Za-z0-9_▁/:.-]{1,64}+[|｜]?     # ChatML, Llama 3, Harmony, DeepSeek, Phi, Gemma 4
      | [a-z_]{1,24}+\|                         # Gemma 4's closing tokens
      | </?SYS>                                 # Llama 2
      | /?s | bos | eos | (?:start|end)_of_(?:turn|image|audio)   # Llama 2, Mistral, Gemma
      | /?(?:tool_call|tool_response|think)     # Qwen's and DeepSeek's ChatML
    )>""",
    re.VERBOSE,
)
_SQUARE = re.compile(  # Llama 2, Mistral
    r"\[/?(?:INST|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_(?:CALLS|RESULTS|CONTENT)|THINK)\]"
)
_HARMLESS = {"<": "‹", ">": "›", "[": "⟦", "]": "⟧"}


def _spans(text: str) -> Iterator[Span]:
    for pattern in (_ANGLE, _SQUARE):
        yield from (match.span() for match in find_all(pattern, text))


def disarm(text: str) -> tuple[str, list[Span]]:
    """Gives each token look-alike brackets, which keeps the length. Returns the text and the tokens' spans."""
    spans = sorted(_spans(text))
    return _disarmed(text, spans), spans


def disarm_across(texts: Sequence[str]) -> list[str]:
    """Disarms the tokens that would form only if the texts were joined."""
    joined = "".join(texts)
    edges = [0, *accumulate(map(len, texts))]
    spans = sorted(span for span in _spans(joined) if edges[bisect_right(edges, span[0])] < span[1])
    if not spans:
        return list(texts)
    joined = _disarmed(joined, spans)
    return [joined[start:end] for start, end in pairwise(edges)]


def _disarmed(text: str, spans: Sequence[Span]) -> str:
    edits = (
        (start, end, _HARMLESS[text[start]] + text[start + 1 : end - 1] + _HARMLESS[text[end - 1]])
        for start, end in spans
    )
    return splice(text, edits)
