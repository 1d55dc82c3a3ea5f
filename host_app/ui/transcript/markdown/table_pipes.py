"""Escapes the pipes that a model left bare in a table's formulas and code, such as those of `$P(A|B)$`."""

import re

_DELIMITER_ROW = re.compile(r"(?=.*\|)(?=.*-)[ |:-]++")
_BARE_PIPE = re.compile(r"(?<!\\)\|")
_FORMULA_OR_CODE = re.compile(r"`[^`]++`|\$(?![\s$])[^$]++(?<!\s)\$(?!\d)|\\\((?:(?!\\[()]).)++\\\)")


def escape_pipes(source: str) -> str:
    """Changes only a row that has too many cells, and only if that gives it the right number."""
    if "|" not in source:
        return source
    rows = source.split("\n")
    columns = 0
    for index, row in enumerate(rows):
        if not row.strip():
            columns = 0
        elif columns:
            rows[index] = _fitted(row, columns)
        elif index and _DELIMITER_ROW.fullmatch(row):
            columns = _cell_count(row)
            rows[index - 1] = _fitted(rows[index - 1], columns)
    return "\n".join(rows)


def _fitted(row: str, columns: int) -> str:
    if _cell_count(row) <= columns:
        return row
    escaped = _FORMULA_OR_CODE.sub(lambda match: _BARE_PIPE.sub(r"\\|", match[0]), row)
    return escaped if _cell_count(escaped) == columns else row


def _cell_count(row: str) -> int:
    return len(_BARE_PIPE.split(row.strip().removeprefix("|").removesuffix("|")))
