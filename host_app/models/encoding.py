"""A request's body as bytes. Media goes round the JSON encoder, which would hold the interpreter over each photo."""

import base64
import json
import secrets
from dataclasses import dataclass

_STEP = 3 << 16
"""A multiple of three, so that the pieces join up without padding."""


@dataclass(frozen=True)
class Base64:
    """Stands in a body for one string: the prefix, then the data in base64."""

    data: bytes
    prefix: str = ""


def encoded(body: object) -> bytes:
    mark, media = secrets.token_hex(), []

    def stand_in(value: Base64) -> str:
        data = value.data
        media.append([base64.b64encode(data[at : at + _STEP]) for at in range(0, len(data), _STEP)])
        return value.prefix + mark

    pieces = json.dumps(body, default=stand_in).encode().split(mark.encode())
    return b"".join(part for text, steps in zip(pieces, [*media, []], strict=True) for part in (text, *steps))
