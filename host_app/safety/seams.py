"""Filters the seams, which are the places where one message ends and the next begins.

A model's runtime may join the messages of one role, and with them the two halves of a token, a key or a phrase.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from host_app.domain.content.expansion import ScreenedMessage
from host_app.domain.content.finding import Finding
from host_app.domain.content.finding_text import wording
from host_app.domain.content.message import Message, Text
from host_app.safety.rules import apply_rules, rules_named
from host_app.safety.tokens import disarm_across

_REACH = 120
"""How many characters are searched on each side of a seam."""
_SPLIT_TOKEN = Finding("control-token", "warning", wording("split-token"))
# A runtime joins messages directly or with a line end. A phrase survives both, but a key survives only the first.
_RULES_BY_JOINER = {"": rules_named("secret", "override", "concealment"), "\n": rules_named("override", "concealment")}
_SPLIT_FINDINGS = {
    rule.name: Finding(rule.name, rule.severity, wording(f"split-{rule.name}")) for rule in _RULES_BY_JOINER[""]
}


def screen_seams(parts: Sequence[ScreenedMessage]) -> list[ScreenedMessage]:
    """Returns the parts with their seams filtered. Call it again whenever one is left out, added or edited."""
    screened = []
    for part, message in zip(parts, without_split_tokens([part.message for part in parts]), strict=True):
        findings = tuple(finding for finding in part.findings if finding not in _SPLIT_FINDINGS.values())
        if message != part.message:
            findings += (_SPLIT_TOKEN,)
        screened.append(ScreenedMessage(message, findings))
    for indexes in _texts_by_role([part.message for part in screened]):
        texts = [screened[index].message.text for index in indexes]
        for position, rule in sorted(set(_split_matches(texts))):
            index = indexes[position]
            part = screened[index]
            screened[index] = part._replace(findings=(*part.findings, _SPLIT_FINDINGS[rule]))
    return screened


def without_split_tokens(messages: Sequence[Message]) -> list[Message]:
    disarmed = list(messages)
    for indexes in _texts_by_role(messages):
        texts = disarm_across([messages[index].text for index in indexes])
        for index, text in zip(indexes, texts, strict=True):
            disarmed[index] = Message(messages[index].role, Text(text))
    return disarmed


def _texts_by_role(messages: Sequence[Message]) -> Iterator[list[int]]:
    """Yields the indexes of each role's plain texts, if it has several. Other content is set apart by its labels."""
    for role in ("user", "assistant"):
        indexes = [
            index
            for index, message in enumerate(messages)
            if message.role == role and isinstance(message.content, Text)
        ]
        if len(indexes) > 1:
            yield indexes


def _split_matches(texts: Sequence[str]) -> Iterator[tuple[int, str]]:
    """For each match that crosses a seam, yields the index of the text where it starts, and its rule."""
    shortened = [text if len(text) <= 2 * _REACH else f"{text[:_REACH]}\0{text[-_REACH:]}" for text in texts]
    for joiner, rules in _RULES_BY_JOINER.items():
        seams = list(accumulate(len(text) + len(joiner) for text in shortened))
        for finding in apply_rules(joiner.join(shortened), rules):
            for start, end in finding.spans:
                index = bisect_right(seams, start)
                # Without the second test, a key at the end of a message is reported again, with the next word added.
                if end > seams[index] and not _has_match(shortened[index], finding.rule):
                    yield index, finding.rule


def _has_match(text: str, rule: str) -> bool:
    return any(apply_rules(text, rules_named(rule)))
