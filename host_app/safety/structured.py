"""The filter for JSON values, such as a schema or a call's arguments. It reads the strings, not their escapes."""

from collections.abc import Iterator
from typing import Any

from host_app.domain.content.finding import Finding
from host_app.domain.content.finding_text import wording
from host_app.safety.text import filter_text


def filter_value(value: Any) -> tuple[Any, tuple[Finding, ...]]:
    """Returns the value with every string in it filtered, and the findings for all of them."""
    # Without the spaces, the end of one string could make a hidden character at the start of the next look legitimate.
    whole = " \n ".join(_lines(value))
    text, findings = filter_text(whole)
    if text == whole:
        return value, findings
    return _filtered(value), findings


def filter_failure(error: Exception) -> Finding:
    """Returns the finding for a value that could not be filtered."""
    return Finding("filter-error", "blocked", wording("filter-failed-on-value", error=type(error).__name__))


def _lines(value: Any) -> Iterator[str]:
    """Yields every string. A key shares a line with its text, so that the rules recognise `password: …`."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for inner in value:
            yield from _lines(inner)
    elif isinstance(value, dict):
        for key, inner in value.items():
            if isinstance(inner, str):
                yield f"{key} :  {inner}"
            else:
                yield key
                yield from _lines(inner)


def _filtered(value: Any) -> Any:
    if isinstance(value, dict):
        return {_filtered(key): _filtered(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_filtered, value))
    return filter_text(value).text if isinstance(value, str) else value
