"""Validates a value against an untrusted JSON Schema."""

import json
import re
from decimal import Decimal
from functools import lru_cache
from typing import Any

from jsonschema import Draft202012Validator, SchemaError, validators
from referencing import Registry
from referencing.exceptions import Unresolvable

from host_app.domain.text import excerpt
from host_app.domain.translation import tr


def find_problem(schema: bytes, value: bytes) -> str:
    """Returns a sentence that says what is wrong, or "" if the value fits. Both come as JSON, to keep numbers exact.

    The sentence names a place and a rule but never a value, because the values have not passed the filter.
    """
    try:
        validator = _validator_for(schema)
        if not validator:
            return tr("The tool ran, but its output schema is in a dialect that Slashdesk does not support.")
        error = next(validator.iter_errors(json.loads(value, parse_float=_exact_number)), None)
    except re.error:  # JavaScript has patterns that Python cannot read, and that is no fault of the result's.
        return ""
    except SchemaError:
        return tr("The tool ran, but its output schema is not valid.")
    except Unresolvable:
        return tr(
            "The tool ran, but its output schema refers to something that it does not hold, "
            "and Slashdesk fetches no schemas."
        )
    if not error:
        return ""
    return tr(
        'The tool ran, but its result does not fit its output schema: {place} breaks the rule "{rule}".',
        place=excerpt(error.json_path, 120),
        rule=error.validator or "false",
    )


@lru_cache(maxsize=32)
def _validator_for(source: bytes) -> Any:
    """Returns None for an unknown dialect. It is cached, since checking a schema takes longer than most values do."""
    schema = json.loads(source, parse_float=_exact_number)
    dialect = _dialect(str(schema.pop("$schema", "")))
    if not dialect:
        return None
    dialect.check_schema(schema, format_checker=None)
    # Without a registry of its own, jsonschema fetches what a reference names.
    return dialect(schema, registry=Registry())


def _dialect(address: str) -> Any:
    """Returns the validator class for a `$schema` address, or None. Servers write it with either http or https."""
    rest = address.split("://")[-1].removesuffix("#")
    if rest in ("", "json-schema.org/schema"):
        return Draft202012Validator
    found = (validators.validator_for({"$schema": f"{scheme}://{rest}"}, None) for scheme in ("http", "https"))
    return next(filter(None, found), None)


def _exact_number(number: str) -> int | Decimal:
    """Reads a fraction as a Decimal, because as floats 19.99 would not be a multiple of 0.01."""
    approximate = float(number)
    return int(approximate) if approximate.is_integer() else Decimal(number)
