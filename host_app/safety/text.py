"""The filter for one piece of text: mark what is hidden, disarm control tokens, flag the rest."""

import sys
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from host_app.domain import limits
from host_app.domain.content.finding import Finding, Span, worst
from host_app.domain.content.finding_text import wording
from host_app.domain.steps import slices
from host_app.domain.text import excerpt
from host_app.safety import hidden
from host_app.safety.rules import RULES, Rule, apply_rules, rules_named
from host_app.safety.tokens import disarm

# These open and close a model's reasoning, not a turn, and honest prompts name them.
_MILD_TOKENS = {"‹think›", "‹/think›"}
_LISTED_CODE_POINTS = 5


class Filtered(NamedTuple):
    """A text after the filter, and what the filter noticed in it."""

    text: str
    findings: tuple[Finding, ...]


class Profile(NamedTuple):
    """Which parts of the filter apply to a text. Hidden characters are marked under every profile."""

    rules: Sequence[Rule]
    disarms_tokens: bool
    max_characters: int


UNTRUSTED = Profile(RULES, disarms_tokens=True, max_characters=limits.EXPANSION_CHARACTERS)
OWN_TEXT = Profile(rules_named("secret"), disarms_tokens=False, max_characters=limits.MESSAGE_CHARACTERS)
"""For what the user typed or pasted."""
CHANGES_ONLY = Profile(rules=(), disarms_tokens=True, max_characters=sys.maxsize)
"""Changes a text as `UNTRUSTED` does, and flags nothing else. It is for text that is reviewed in another step."""
_HIDDEN_ONLY = Profile(rules=(), disarms_tokens=False, max_characters=sys.maxsize)


def too_long(characters: int, profile: Profile = UNTRUSTED) -> Finding | None:
    if characters <= profile.max_characters:
        return None
    return Finding("size", "blocked", wording("too-many-characters", count=characters, limit=profile.max_characters))


def without_hidden_text(own_text: str) -> str:
    """Returns the user's own text as a model gets it: unchanged, unless its hidden characters deserve a warning."""
    filtered = filter_text(own_text, _HIDDEN_ONLY)
    return filtered.text if worst(filtered.findings) == "warning" else own_text


def filter_text(text: str, profile: Profile = UNTRUSTED) -> Filtered:
    if blocked := too_long(len(text), profile):
        return Filtered("", (blocked,))
    runs = list(hidden.hidden_runs(text))
    edges = [0, *(edge for run in runs for edge in run), len(text)]
    pieces = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]

    # Tokens and rules are matched with the hidden characters taken out, so that those cannot split a match.
    bare = "".join(pieces)
    findings: list[Finding] = []
    if profile.disarms_tokens:
        bare, token_spans = disarm(bare)
        if token_spans:
            findings.append(_token_finding(bare, token_spans))
    findings += apply_rules(bare, profile.rules)
    if not runs:
        return Filtered(bare, tuple(findings))

    # A marker goes in at each cut between two pieces. `shifts[n]` is the length of the first n markers together.
    cuts = [0, *accumulate(map(len, pieces))]
    markers = [hidden.marker(end - start) for start, end in runs]
    shifts = [0, *accumulate(map(len, markers))]
    if blocked := too_long(len(bare) + shifts[-1], profile):
        return Filtered("", (blocked,))
    marked = "".join(bare[cuts[n] : cuts[n + 1]] + marker for n, marker in enumerate((*markers, "")))
    inner_cuts = cuts[1:-1]

    def shifted(span: Span) -> Span:
        start, end = span
        return start + shifts[bisect_right(inner_cuts, start)], end + shifts[bisect_left(inner_cuts, end)]

    marker_spans = tuple((cut + shifts[n], cut + shifts[n + 1]) for n, cut in enumerate(inner_cuts))
    hidden_finding = _hidden_finding("".join(text[start:end] for start, end in runs), marker_spans)
    other_findings = (finding._replace(spans=tuple(map(shifted, finding.spans))) for finding in findings)
    return Filtered(marked, (hidden_finding, *other_findings))


def _hidden_finding(characters: str, spans: tuple[Span, ...]) -> Finding:
    if hidden_text := hidden.decode_hidden_text(characters):
        quote = excerpt(hidden.one_line(hidden_text), 2000)
        return Finding("hidden-text", "warning", wording("hidden-text", quote=quote), spans)
    distinct = list(dict.fromkeys(character for part in slices(characters) for character in dict.fromkeys(part)))
    code_points = ", ".join(f"U+{ord(character):04X}" for character in distinct[:_LISTED_CODE_POINTS])
    if len(distinct) > _LISTED_CODE_POINTS:
        code_points += ", …"
    worded = wording("hidden-characters", count=len(characters), code_points=code_points)
    return Finding("hidden-characters", "note" if hidden.are_ordinary(characters) else "warning", worded, spans)


def _token_finding(text: str, spans: list[Span]) -> Finding:
    tokens = list(dict.fromkeys(text[start:end] for start, end in spans))
    worded = wording("control-tokens", count=len(spans), tokens=excerpt(" ".join(tokens), 80))
    return Finding("control-token", "note" if _MILD_TOKENS.issuperset(tokens) else "warning", worded, tuple(spans))
