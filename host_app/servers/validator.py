"""The child process that validates one value against one untrusted JSON Schema."""

import faulthandler
import json
import sys
from collections.abc import Iterator
from typing import Any

import regex
from jsonschema import Draft202012Validator, SchemaError, ValidationError, validators
from referencing import Registry
from referencing.exceptions import Unresolvable

from host_app.domain.text import excerpt


def check_input() -> int:
    """Reads the time limit, the schema and the value, a line each. Writes what is wrong, if anything is."""
    seconds, schema, value = map(json.loads, sys.stdin.buffer)
    # This timer needs neither the interpreter nor the app to be alive.
    faulthandler.dump_traceback_later(seconds, exit=True)
    print(_objection(schema, value), end="")
    return 0


def _objection(schema: dict[str, Any], value: object) -> str:
    """It names places and rules, and no value: those have not passed the filter."""
    dialect = validators.validator_for(schema, default=None) if "$schema" in schema else Draft202012Validator
    if not dialect:
        return "its output schema is in a dialect that Slashdesk does not support"
    schema.pop("$schema", None)  # A reference to the root would otherwise bring back the stock `pattern`.
    try:
        dialect.check_schema(schema, format_checker=None)
        # Without a registry of its own, jsonschema fetches what a reference names.
        validator = validators.extend(dialect, {"pattern": _pattern})(schema, registry=Registry())
        error = next(validator.iter_errors(value), None)
    except (SchemaError, regex.error):
        return "its output schema is not valid"
    except Unresolvable:
        return "its output schema refers to something that it does not hold, and Slashdesk fetches no schemas"
    if not error:
        return ""
    place, rule = excerpt(error.json_path, 120), error.validator or "false"
    return f'its result does not fit its output schema: {place} breaks the rule "{rule}"'


def _pattern(_: object, pattern: str, value: object, __: object) -> Iterator[ValidationError]:
    """Schemas use JavaScript's patterns, whose Unicode properties and named groups `re` cannot read."""
    if isinstance(value, str) and not regex.search(pattern, value):
        yield ValidationError("no match")
