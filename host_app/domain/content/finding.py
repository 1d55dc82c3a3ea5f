"""What the filter noticed and where, and how that is written as JSON."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from host_app.domain.content.finding_text import VERBATIM, Wording, sentence_for, wording
from host_app.domain.translation import tr

Severity = Literal["note", "warning", "blocked"]
Span = tuple[int, int]

_WORST_FIRST: tuple[Severity, ...] = ("blocked", "warning", "note")
_STORED_KEYS = {"rule", "severity", "wording", "values", "message"}
_MAX_NESTING = 8
"""How deep stored sentences may lie inside frames. It keeps an imported finding from overflowing the stack."""


class Finding(NamedTuple):
    """One thing that the filter noticed. It is the same value in every language."""

    rule: str
    severity: Severity
    wording: Wording
    spans: tuple[Span, ...] = ()
    """Where it matched in the filtered text."""

    @property
    def message(self) -> str:
        """The sentence in the user's language."""
        return sentence_for(self.wording)

    def line_in(self, text: str) -> int | None:
        """Returns the line of the first match, counted from 1, or None if the finding has no spans."""
        if not self.spans:
            return None
        start, _ = self.spans[0]
        return text.count("\n", 0, start) + 1


def severity_label(severity: Severity) -> str:
    return {"note": tr("Note"), "warning": tr("Warning"), "blocked": tr("Blocked")}[severity]


def worst(findings: Iterable[Finding]) -> Severity | None:
    found = {finding.severity for finding in findings}
    return next((severity for severity in _WORST_FIRST if severity in found), None)


def findings_json(findings: Iterable[Finding]) -> list[dict[str, str]]:
    """Returns findings as the `--json` option prints them."""
    return [{"rule": finding.rule, "severity": finding.severity, "message": finding.message} for finding in findings]


def stored_findings_json(findings: Iterable[Finding], *, with_messages: bool = False) -> list[dict[str, Any]]:
    """Returns findings as the history keeps them. An export adds the messages, for other programs that read it."""
    return [_stored_json(finding, with_message=with_messages) for finding in findings]


def findings_from_json(stored: Iterable[Any]) -> tuple[Finding, ...]:
    """Reads every form that this module writes. Raises ValueError for anything else.

    An unknown id, or values that do not suit their sentence, are kept, since a later release may know them.
    """
    return tuple(map(_finding_from, stored))


def _stored_json(finding: Finding, *, with_message: bool) -> dict[str, Any]:
    stored: dict[str, Any] = {"rule": finding.rule, "severity": finding.severity}
    if finding.wording.id == VERBATIM:
        return stored | {"message": finding.message}
    stored |= _wording_json(finding.wording)
    if with_message:
        stored["message"] = finding.message
    return stored


def _wording_json(worded: Wording) -> dict[str, Any]:
    values = {name: _wording_json(value) if isinstance(value, Wording) else value for name, value in worded.values}
    return {"wording": worded.id, "values": values}


def _finding_from(stored: Any) -> Finding:
    match stored:
        case {"rule": str(rule), "severity": severity} if severity in _WORST_FIRST and stored.keys() <= _STORED_KEYS:
            if "wording" in stored:
                return Finding(rule, severity, _wording_from(stored, depth=0))
            if isinstance(message := stored.get("message"), str):
                return Finding(rule, severity, wording(VERBATIM, text=message))
    raise ValueError(tr("A finding has a wrong or missing key"))


def _wording_from(stored: object, depth: int) -> Wording:
    match stored:
        case {"wording": str(sentence_id), "values": dict(values)} if depth <= _MAX_NESTING:
            return wording(sentence_id, **{name: _value_from(value, depth) for name, value in values.items()})
    raise ValueError(tr("A finding has a value of the wrong type"))


def _value_from(stored: object, depth: int) -> str | int | Wording:
    if isinstance(stored, str | int) and not isinstance(stored, bool):
        return stored
    return _wording_from(stored, depth + 1)
