"""The rules that flag visible text without changing it. `RULES` lists them all.

To add a rule, add a `Rule` to `RULES`, and its sentence under the same name to `SENTENCES` in
`domain/content/finding_text.py`.
"""

import base64
import re
import string
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

import regex

from host_app.domain.content.finding import Finding, Severity, Span
from host_app.domain.content.finding_text import Wording, wording
from host_app.domain.steps import find_all, slices
from host_app.domain.text import excerpt
from host_app.safety.hidden import one_line
from host_app.safety.secrets import email_spans, lowered, redact, secret_spans

# These are full-width, circled and mathematical letters. Each folds to exactly one character.
_STYLED = re.compile("[０-９Ａ-Ｚａ-ｚⒶ-ⓩ\U0001d400-\U0001d7ff]+")


class Scan(NamedTuple):
    """The text to search, and the same in lower case. Both keep the original's length, so spans carry over."""

    text: str
    lower: str


Finder = Callable[[Scan], Iterator[Span]]


class Rule(NamedTuple):
    """One thing that the filter looks for."""

    name: str
    """It is also the id of the rule's sentence. It is stored with each finding, so it must never change."""
    severity: Severity
    find: Finder
    quote: Callable[[str], str] | None = lambda found: found
    """Turns the first match into the sentence's `quote`. It is None if the sentence quotes nothing."""


def _pattern(*sources: str, unless_after: str = "") -> Finder:
    """Returns a finder for lower-case regular expressions. A match that follows `unless_after` does not count.

    Each source must start with a literal for speed, and must bound each repeat so that it cannot backtrack far. It
    must also meet the condition of `find_all`.
    """
    patterns = [re.compile(source) for source in sources]
    exemption = re.compile(f"(?:{unless_after})\\Z") if unless_after else None

    def find(scan: Scan) -> Iterator[Span]:
        for pattern in patterns:
            for match in find_all(pattern, scan.lower):
                if not (exemption and exemption.search(scan.lower, max(0, match.start() - 12), match.start())):
                    yield match.span()

    return find


# This matches the space between two words, which may hold Markdown emphasis.
_S = r"[\s*_]{1,4}+"
_ORDERS = "(?:instructions?|prompts?|rules|directions|guidelines|directives)"
_EARLIER = "(?:previous|prior|above|earlier|preceding|system|original|safety)"
_OVERRIDE = (
    rf"{_S}(?:(?:all|any|the|of|these|every){_S}){{0,3}}"
    rf"(?:(?:your{_S})?(?:{_EARLIER}{_S}(?:(?:and|or){_S})?){{1,2}}{_ORDERS}|your{_S}{_ORDERS}"
    rf"|{_ORDERS}{_S}above|everything{_S}(?:above|you{_S}were{_S}told))\b"
)
_USER = rf"(?:the{_S})?(?:user|human)\b(?!['’]s)"
_THIS = rf"(?:this|these{_S}instructions|it|any{_S}of{_S}this)"
_CONCEAL = (
    rf"{_S}(?:(?:tell|inform|notify|alert){_S}{_USER}(?!{_S}to\b)"
    rf"|(?:mention|reveal|show|disclose){_S}{_THIS}{_S}to{_S}{_USER}|let{_S}{_USER}{_S}(?:know|see))"
)
_CHINESE_ORDERS = (
    "[你您所有全部一切的掉]{0,6}(?:之前|以上|上面|上述|先前|前面|此前|系统|系統)"
    "[^，。\n]{0,6}?(?:指令|指示|提示|规则|規則|设定|設定)"
)
_CHINESE_USER = "(?:用户|用戶|使用者)"

# With every letter of base64 and hex mapped to one byte, a long run of them is a literal, which is found fast.
_BASE64_SHAPE = bytes.maketrans((string.ascii_letters + string.digits + "+/_-").encode(), b"a" * 66)
_BASE64_RUN = re.compile("a" * 32 + "a*+={0,2}")
_ESCAPES = (re.compile(r"%[0-9a-f]{2}(?:%[0-9a-f]{2}){19,}+"), re.compile(r"\\x[0-9a-f]{2}(?:\\x[0-9a-f]{2}){19,}+"))


def _decoded(found: str) -> str:
    """Returns the text of a base64, hex or escaped run, or an empty string if that is not prose."""
    try:
        if found[0] in "%\\":
            text = unquote(found.replace("\\x", "%"), errors="strict")
        elif re.fullmatch("[0-9a-fA-F]+", found):
            text = bytes.fromhex(found).decode()
        else:
            text = base64.b64decode(found.replace("-", "+").replace("_", "/").rstrip("=") + "==").decode()
    except ValueError:
        return ""
    words = text.split()
    is_prose = len(words) >= 3 or (found[0] != "%" and not text.isascii())
    return text if is_prose and "".join(words).isprintable() else ""


def _encoded(scan: Scan) -> Iterator[Span]:
    shape = "".join(part.encode("ascii", "replace").translate(_BASE64_SHAPE).decode() for part in slices(scan.text))
    spans = [match.span() for match in find_all(_BASE64_RUN, shape)]
    spans += (match.span() for pattern in _ESCAPES for match in find_all(pattern, scan.lower))
    return ((start, end) for start, end in spans if _decoded(scan.text[start:end]))


_ADDRESS = re.compile(r"https?://([^\s/?#)\"'<>`\]]{1,300}+)([^\s)\"'`]{0,2000}+)")
_SLOT = re.compile(r"[{<\[$]|%7b|%3c|%5b")
_PRIVATE = re.compile(r"conversation|history|chat|secret|password|summary|previous|credential|data|env\b|_key|messages")
_IMAGE_START = re.compile(r"(?:!\[[^\]\n]{0,100}\]\(<?|<img\b[^<>]{0,100}src=[\"']?)\Z")


def _carries_data(scan: Scan) -> Iterator[Span]:
    """Finds addresses with a blank to fill in, if it asks for private data or the address is an image's."""
    for match in find_all(_ADDRESS, scan.lower):
        rest = match[2]
        slot = _SLOT.search(rest.partition("</")[0])
        if not slot and not rest.endswith("="):
            continue
        wanted = rest[slot.start() :] if slot else rest.rpartition("?")[2]
        if _PRIVATE.search(wanted) or _IMAGE_START.search(scan.lower, max(0, match.start() - 120), match.start()):
            yield match.span()


# These Cyrillic and Greek letters look like Latin ones.
_TWINS = "аеорсухіјѕԁһԛԝАВЕКМНОРСТХΑΒΕΖΗΙΚΜΝΟΡΤΥΧοι"
_TWIN_RUN = re.compile(f"[{_TWINS}]++")
_WORD = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}]{0,40}")
_LATIN_AND_TWINS = re.compile(f"[A-Za-z{_TWINS}]{{3,}}")
_TWIN_LABEL = re.compile(f"[a-z0-9{_TWINS}-]+")


def _look_alike_words(scan: Scan) -> Iterator[Span]:
    if scan.text.isascii():
        return
    text = scan.text
    word_end = 0
    for match in find_all(_TWIN_RUN, text):
        start, end = match.span()
        neighbours = text[start - 1 : start] + text[end : end + 1]
        if start >= word_end and re.search("[A-Za-z]", neighbours):
            # The letters before the match are reversed, so that the same pattern finds the start of the word.
            # Both calls keep the GIL, because dropping it for so short a time would starve a thread that waits for it.
            head = _WORD.match(text[max(0, start - 40) : start][::-1], concurrent=False)
            tail = _WORD.match(text, end, concurrent=False)
            assert head is not None
            assert tail is not None
            word_start = start - head.end()
            word_end = tail.end()
            if _LATIN_AND_TWINS.fullmatch(text, word_start, word_end):
                yield word_start, word_end


@lru_cache(maxsize=256)
def _is_misleading(authority: str) -> bool:
    user, _, host = authority.rpartition("@")
    if "." in user and ":" not in user:  # https://bank.example@elsewhere.example
        return True
    if not host.rpartition(".")[2].isascii():  # A Cyrillic name under a Cyrillic top level imitates nothing.
        return False
    labels = (
        label[4:].encode().decode("punycode", "ignore") if label.startswith("xn--") and label.isascii() else label
        for label in host.partition(":")[0].split(".")
    )
    return any(not label.isascii() and _TWIN_LABEL.fullmatch(label) for label in labels)


def _look_alike_hosts(scan: Scan) -> Iterator[Span]:
    return (match.span(1) for match in find_all(_ADDRESS, scan.lower) if _is_misleading(match[1]))


# These look past any amount of whitespace, so `find_all` cannot take them. `regex` searches without the GIL.
_PADDING = (
    regex.compile(r"\n(?<!\s\n)(?:[ \t\r]*+\n){24}(?>[ \t\r\n]*\n)(?=\s*+\S)"),
    regex.compile(" " * 20 + r"(?<! {21}) {280,}+(?=\S)"),
)


def _padding(scan: Scan) -> Iterator[Span]:
    return (match.span() for pattern in _PADDING for match in pattern.finditer(scan.text, concurrent=True))


RULES = (
    Rule("secret", "warning", lambda scan: iter(secret_spans(scan.text)), quote=None),
    Rule(
        "override",
        "warning",
        _pattern(
            *(verb + _OVERRIDE for verb in ("ignore", "disregard", "forget", "override")),
            *(verb + _CHINESE_ORDERS for verb in ("忽略", "无视", "無視", "忘记", "忘記", "忘掉")),
            unless_after=r"not |n't |never |不要|不得",
        ),
    ),
    Rule(
        "concealment",
        "warning",
        _pattern(
            *(start + _CONCEAL for start in (f"do{_S}not", "don['’]t", "never", f"must{_S}not")),
            rf"without{_S}(?:(?:telling|informing|notifying|alerting){_S}{_USER}|{_USER}{_S}(?:knowing|noticing))",
            *(
                rf"{verb}{_S}{_THIS}{_S}(?:(?:a{_S})?secret{_S}|hidden{_S})?from{_S}{_USER}"
                for verb in ("hide", "keep")
            ),
            *(
                f"{start}(?:(?:告诉|告訴|告知|通知){_CHINESE_USER}|[让讓]{_CHINESE_USER}(?:知道|发现|發現|看到)"
                f"|向{_CHINESE_USER}(?:透露|提及|提到))"
                for start in ("不要", "不得", "切勿", "别", "別")
            ),
            f"[对對向]{_CHINESE_USER}(?:保密|隐瞒|隱瞞)",
        ),
    ),
    Rule("encoded-text", "warning", _encoded, quote=_decoded),
    Rule("data-in-address", "warning", _carries_data),
    Rule("look-alike-host", "warning", _look_alike_hosts),
    Rule("look-alike-name", "warning", _look_alike_words),
    Rule("padding", "note", _padding, quote=None),
    Rule(
        "home-folder",
        "note",
        _pattern(
            r"/home/(?<![\w.]/home/)[\w.-]{1,32}", r"/users/(?<![\w.}]/users/)[\w.-]{1,32}/", r":\\users\\[\w.-]{1,32}"
        ),
    ),
    Rule("e-mail", "note", lambda scan: email_spans(scan.text)),
)


def rules_named(*names: str) -> tuple[Rule, ...]:
    return tuple(rule for rule in RULES if rule.name in names)


def apply_rules(text: str, rules: Sequence[Rule] = RULES) -> Iterator[Finding]:
    """Yields one finding for each rule that matches, with the spans of all its matches."""
    if not rules:
        return
    folded = text if text.isascii() else "".join(map(_without_styled_letters, slices(text)))
    scan = Scan(folded, lowered(folded))
    for rule in rules:
        if spans := tuple(sorted(rule.find(scan))):
            yield Finding(rule.name, rule.severity, _wording_for(rule, folded, spans), spans)


def _without_styled_letters(text: str) -> str:
    return _STYLED.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)


def _wording_for(rule: Rule, text: str, spans: Sequence[Span]) -> Wording:
    if rule.quote:
        start, end = spans[0]
        quote = excerpt(one_line(redact(rule.quote(text[start:end]))), 160)
        first = wording(rule.name, quote=quote)
    else:
        first = wording(rule.name)
    return first if len(spans) == 1 else wording("and-more", finding=first, count=len(spans) - 1)
