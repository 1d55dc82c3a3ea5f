"""A server's request for the user's input. Its strings are fit to show."""

import re
from collections.abc import Callable, Mapping
from datetime import date, datetime
from typing import Literal, NamedTuple

Value = str | int | float | bool | list[str]
Action = Literal["accept", "decline", "cancel"]


class Input(NamedTuple):
    name: str
    title: str
    description: str
    kind: Literal["string", "number", "integer", "boolean", "array"]
    required: bool
    default: Value | None = None
    options: tuple[tuple[str, str], ...] = ()
    """Each value with its title."""
    least: float | None = None
    most: float | None = None
    """Bounds of a number, or of the length of a text or list."""
    text_format: str = ""

    def read(self, entered: str | bool | list[str]) -> Value | None:
        """None where it is left blank. Raises ValueError with what to enter."""
        if entered in ("", []):
            if self.required:
                raise ValueError(f"{self.title} is required.")
            return None
        value: Value = entered
        try:
            if isinstance(entered, str) and self.kind in ("number", "integer"):
                value = (
                    int(entered) if re.fullmatch(r"\s*-?\d+\s*", entered) or self.kind == "integer" else float(entered)
                )
            elif isinstance(entered, str) and not _FORMATS.get(self.text_format, bool)(entered):
                raise ValueError
        except ValueError:
            raise ValueError(f"{self.title} must be a valid {self.text_format or self.kind}.") from None
        size, unit = (
            (len(value), " characters" if isinstance(value, str) else " choices")
            if isinstance(value, str | list)
            else (value, "")
        )
        if self.least is not None and not size >= self.least:
            raise ValueError(f"{self.title} needs at least {self.least:g}{unit}.")
        if not size <= (most := 1e308 if self.most is None else self.most):
            raise ValueError(f"{self.title} allows at most {most:g}{unit}.")
        return value


_FORMATS: Mapping[str, Callable[[str], object]] = {
    "email": re.compile(r"[^@\s]+@[^@\s]+").fullmatch,
    "uri": re.compile(r"[A-Za-z][\w+.-]*:\S+").fullmatch,
    "date": lambda text: date.fromisoformat(text).isoformat() == text,
    "date-time": lambda text: datetime.fromisoformat(text).tzinfo,
}


class Elicitation(NamedTuple):
    server: str
    message: str
    inputs: tuple[Input, ...] = ()
    url: str = ""


class Answer(NamedTuple):
    action: Action
    values: Mapping[str, Value] | None = None
