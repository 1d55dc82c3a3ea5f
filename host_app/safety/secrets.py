"""Keys, passwords and e-mail addresses: finding them, and masking them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from host_app.domain.content.finding import Span
from host_app.domain.steps import find_all, slices
from host_app.domain.text import splice

REDACTED = "[redacted]"

# The patterns are kept as strings, since compiling them all on import would delay the window.
# This maps each known prefix to the pattern for the rest of its key.
_KEYS = {
    "sk-": r"[A-Za-z0-9_-]{20,}",
    "sk_live_": r"[A-Za-z0-9]{16,}",
    "rk_live_": r"[A-Za-z0-9]{16,}",
    "github_pat_": r"\w{22,}",
    "glpat-": r"[\w-]{20,}",
    "AKIA": r"[A-Z0-9]{16}",
    "ASIA": r"[A-Z0-9]{16}",
    "AIza": r"[\w-]{35}",
    "hf_": r"[A-Za-z0-9]{30,}",
    "npm_": r"[A-Za-z0-9]{36,}",
    "pypi-": r"AgE[\w-]{50,}",
    "eyJ": r"[\w-]{10,2000}+\.eyJ[\w-]{10,8000}+\.[\w-]{10,}",
    **{f"gh{kind}_": r"[A-Za-z0-9]{30,}" for kind in "pousr"},
    **{f"xox{kind}-": r"[A-Za-z0-9-]{20,}" for kind in "abprs"},
}
# These prefixes also begin ordinary words, so a little more must follow before they count as the start of a key.
_ALSO_WORDS = {"ASIA": r"[A-Z0-9]{2}", "npm_": r"[A-Z0-9]", "pypi-": "AgE"}
_KEY_START = (
    r"(?<![A-Za-z0-9])(?:-----BEGIN|" + "|".join(prefix + _ALSO_WORDS.get(prefix, "") for prefix in _KEYS) + ")"
)
# The line ends in a private key may be escaped, quoted or indented. Headers may come before its first line.
_KEY_BREAK = r"(?:\\[nr]|[^\w/]){0,40}?"
_KEY_HEADERS = rf"(?:{_KEY_BREAK}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{1,100}}){{0,4}}"
_PRIVATE_KEY = (
    rf"-----BEGIN [A-Z ]{{0,30}}PRIVATE KEY(?: BLOCK)?-----{_KEY_HEADERS}(?>(?:{_KEY_BREAK}[A-Za-z0-9+/]{{32,}}+=*+)+)"
    rf"(?:(?:{_KEY_BREAK}[A-Za-z0-9+/=]{{1,32}}+){{0,2}}{_KEY_BREAK}-----END [A-Z ]{{1,50}}-----)?"
)
_URL_PASSWORD = r"://[^\s:/@]{0,64}+:([^\s/@]{3,256}+)@"
_NAMES = ("password", "passwd", "secret", "token", "apikey", "api_key", "api-key", "access_key", "private_key")
# A call or an index has its bracket in group 2. If it failed the match, the search would try each name inside it again.
_ASSIGNED = r"""(?:_key)?["']?[ \t]{0,3}[:=][ \t]{0,3}["']?([\w+/=.!@#%^*~-]{8,}+)([(\[])?"""
_IDENTIFIER_OF_WORDS = r"[a-z]{2,20}+\d{0,3}+(?:(?:[._][A-Za-z]|[A-Z])[a-z]{1,20}+\d{0,3}+){1,8}"
_BEARER = r"bearer ([\w+/=.~-]{16,}+)"
_PLACEHOLDER = r"(?i)example|your|xxxx|\*\*\*|\.\.\.|changeme|placeholder|^[<{$%\[]|^pass(word)?$"
_SECRET_NAME = (
    r"(?i)(?:^|[^a-z])(?:(?:pass(?:word|wd|phrase)|secret|credential)s?(?![a-z])"
    r"|(?:pass|pwd|token|authorization|cookie|pat|(?:api|access|private).?keys?)\d*$)"
)
_AT_DOMAIN = r"@(?<=[\w.+-]@)(?:[A-Za-z0-9-]{1,63}+\.){1,8}[A-Za-z]{2,24}\b"
_MAILBOX = r"(?a)[\w.+-]+"


def lowered(text: str) -> str:
    """Returns the text in lower case and with the same length, so that spans carry over."""
    return "".join(part.replace("İ", "i").lower() for part in slices(text))


def secret_spans(text: str) -> list[Span]:
    return _merged(_secrets(text))


def _secrets(text: str) -> Iterator[Span]:
    yield from (match.span() for match in find_all(_PRIVATE_KEY, text))
    # A pattern is compiled only once its literal start is seen. It looks behind after that, so `re` can skip ahead.
    plain = b"".join(part.encode("ascii", "ignore") for part in slices(text))
    for prefix in _KEYS:
        if prefix.encode() not in plain:
            continue
        keys = find_all(rf"(?a){prefix}(?<![A-Za-z0-9]{prefix})(?<![\w-]eyJ)({_KEYS[prefix]})", text)
        yield from (match.span() for match in keys if _looks_random(match[1]))
    yield from (match.span(1) for match in find_all(_URL_PASSWORD, text) if not re.search(_PLACEHOLDER, match[1]))
    lower = lowered(text)
    plain_lower = plain.lower()
    for pattern in (_BEARER, *(name + _ASSIGNED for name in _NAMES if name.encode() in plain_lower)):
        for match in find_all(pattern, lower):
            value = text[match.start(1) : match.end(1)]
            is_code = match.lastindex == 2 or _is_code(text[match.start() : match.start(1)], value)
            if not is_code and any(c.isdigit() for c in value) and _looks_random(value):
                yield match.span(1)


def _is_code(assignment: str, value: str) -> bool:
    """Whether the value is a variable's name, as in `token = self.token2` or `next_token = tokens2List`."""
    if value.replace(".", "_").isidentifier() and value.islower() and not value.isalnum():
        return True
    if assignment.endswith(("'", '"')) or not re.fullmatch(_IDENTIFIER_OF_WORDS, value):
        return False
    # People make passwords out of words, but a token or a key is made by a machine.
    return "." in value or not assignment.lower().startswith(("passw", "secret"))


def _looks_random(value: str) -> bool:
    is_phrase = value.islower() and value.replace("-", "").replace("_", "").isalpha() and not value.isalpha()
    return not is_phrase and not value.isdigit() and not re.search(_PLACEHOLDER, value.replace("EXAMPLE", ""))


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            last_start, last_end = merged[-1]
            merged[-1] = (last_start, max(end, last_end))
        else:
            merged.append((start, end))
    return merged


def email_spans(text: str) -> Iterator[Span]:
    for match in find_all(_AT_DOMAIN, text):
        reversed_before = text[max(0, match.start() - 64) : match.start()][::-1]
        if mailbox := re.match(_MAILBOX, reversed_before):
            yield match.start() - mailbox.end(), match.end()


def redact(text: str, spans: Iterable[Span] | None = None) -> str:
    """Replaces the spans with `REDACTED`. Without spans, it replaces every secret in the text."""
    places = secret_spans(text) if spans is None else _merged(spans)
    return splice(text, ((start, end, REDACTED) for start, end in places))


def is_secret_name(name: str) -> bool:
    return re.search(_SECRET_NAME, re.sub("(?<=[a-z])(?=[A-Z])", "_", name)) is not None


def secret_spans_in(name: str, value: str) -> list[Span]:
    """Returns what is secret in an argument: the whole value if it is named like a password, or else any key in it."""
    return [(0, len(value))] if value and is_secret_name(name) else secret_spans(value)


def holds_secret(name: str, value: str) -> bool:
    return bool(secret_spans_in(name, value))


def may_become_secret(name: str, value: str) -> bool:
    """Like `holds_secret`, but also true of a key's first letters, so that no part is sent while it is typed."""
    return re.search(_KEY_START, value) is not None or holds_secret(name, value)


def is_sensitive(value: str, patterns: Sequence[str]) -> bool:
    """Whether a suggestion stays masked. A pattern matches anywhere, in any case, with `*` and `?`."""
    return (
        any(fnmatchcase(value.casefold(), f"*{pattern.casefold()}*") for pattern in patterns)
        or any(email_spans(value))
        or may_become_secret("", value)
    )
