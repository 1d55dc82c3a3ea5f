"""Decides whether a tool's structured result says more than its text, so that a model gets the data once."""

from collections.abc import Sequence

from host_app.system import json_steps


def is_repeated_in(structured: object, texts: Sequence[str]) -> bool:
    """Most servers repeat the data as JSON, or wrap their plain answer in one key, such as `result` or `content`."""
    if structured in (None, {}):
        return True
    candidates = [structured]
    if isinstance(structured, dict) and len(structured) == 1:
        candidates += structured.values()
    values = [_parsed(text) for text in texts]
    blocks = [{"type": "text", "text": text} for text in texts]
    readings = [*texts, *values, list(texts), values, blocks]
    return any(candidate in readings for candidate in candidates)


def _parsed(text: str) -> object:
    try:
        return json_steps.loads(text)
    except ValueError, RecursionError:
        return text
