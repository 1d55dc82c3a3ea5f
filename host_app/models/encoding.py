"""Puts media into a request's JSON. It is encoded in steps, since one call for a photo would freeze the window."""

import base64
import json
from collections.abc import Iterator
from dataclasses import dataclass

from host_app.system.json_steps import SelfEncoding

_CHUNK_BYTES = 3 << 16
"""This is a multiple of three, so that the encoded chunks join up without padding."""


@dataclass(frozen=True)
class Base64(SelfEncoding):
    """A value in a body that is encoded as one JSON string: the prefix, then the data in base64."""

    data: bytes
    prefix: str = ""

    def json_pieces(self) -> Iterator[bytes]:
        yield json.dumps(self.prefix).removesuffix('"').encode()
        for start in range(0, len(self.data), _CHUNK_BYTES):
            yield base64.b64encode(self.data[start : start + _CHUNK_BYTES])
        yield b'"'
