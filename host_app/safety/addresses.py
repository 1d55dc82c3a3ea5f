"""Which addresses a server may name, and which links may open."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from urllib.parse import unquote, urlsplit

from host_app.domain.endpoint import LOOPBACK_HOSTS

_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*):")
_NEVER = {"javascript", "vbscript", "data", "blob"}


def scheme_of(address: str) -> str:
    match = _SCHEME.match(address)
    return match[1].lower() if match else ""


def may_open(address: str) -> bool:
    return scheme_of(address) in ("http", "https", "mailto")


def origin_of(address: str) -> str:
    """Scheme, host and port; empty for an address that has none."""
    try:
        url = urlsplit(address)
        port = url.port or {"http": 80, "https": 443}.get(url.scheme)
    except ValueError:
        return ""
    return f"{url.scheme}://{url.hostname}:{port}" if url.hostname and port else ""


def is_loopback(address: str) -> bool:
    return origin_of(address).partition("//")[2].rpartition(":")[0] in LOOPBACK_HOSTS


def refusal(uri: str, allowed: Sequence[str]) -> str | None:
    """Why a server's URI policy refuses this URI. With no patterns, any ordinary URI is allowed."""
    scheme = scheme_of(uri)
    if not scheme or scheme in _NEVER or not uri.isprintable():
        return "is not an address of a resource"
    if allowed and ".." in re.split(r"[/\\]", unquote(uri)):
        return "climbs out of its folder with “..”"
    if allowed and not any(fnmatchcase(uri, pattern) for pattern in allowed):
        return "is outside the addresses that you allow for this server"
    return None
