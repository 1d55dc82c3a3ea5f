"""The Markdown that models write: CommonMark with tables, strikethrough, task lists, formulas and `<br>`.

HTML stays text. So does a link's definition, which would otherwise be words that are never shown.
"""

import re
from collections.abc import Callable

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis, strikethrough

_MAX_NESTING = 100
_LINE_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_CJK = re.compile(
    "[\u1100-\u11ff\u2e80-\ua4cf\uac00-\ud7af\uf900-\ufaff\ufe30-\ufe4f\uff00-\uffef\U00020000-\U0003ffff]"
)
_CLOSERS = {"$$": "$$", "\\[": "\\]", "\\(": "\\)"}
ENVIRONMENT = re.compile(
    r"\\begin\{((?:equation|align|aligned|alignat|gather|gathered|multline|eqnarray|cases|array|[pbBvV]?matrix)\*?)\}"
)
"""The start of a display formula that a model wrote without signs around it."""
_BETWEEN_DOLLARS = re.compile(r"\$((?:[^$\\`]|\\.)++)\$", re.DOTALL)
_SIGN_OF_MATHS = re.compile(r"\\[A-Za-z\\]|[\^_=+<]")
_SIGN_OF_TEX = re.compile(r"(?<![A-Za-z]{3})\\[A-Za-z]{2}|[\^_]\{")
_ALGEBRA = re.compile(
    r"(?!.*[A-Za-z]{3})(?=.*[A-Za-z])(?:[A-Za-z]|(?=.*[\^_=+<>(])[\w ^=+<>()\[\]|/*.,'!-]+)", re.ASCII
)
_AFFIX = re.compile(r"[\\^]|_[{\d]")
"""The start of a formula that may be part of a word, as in `H$_2$O`."""
_CONTINUES_WORD = re.compile(r"(?!th\b)[A-Za-z0-9$({]")

Rule = Callable[[StateInline, bool], bool]


def _formula(state: StateInline, silent: bool) -> bool:
    """Makes a token whose content is the TeX, and whose markup is the whole source."""
    if state.src[state.pos] not in "$\\":
        return False
    source, tex = _formula_at_start(state.src[state.pos : state.posMax])
    if not source:
        return False
    if not silent:
        token = state.push("formula" if tex else "text", "", 0)
        token.content = tex or source
        token.markup = source
    state.pos += len(source)
    return True


def _formula_at_start(text: str) -> tuple[str, str]:
    """Returns the source and the TeX. A formula that is not closed yet has no TeX, and what is none has no source."""
    opener = text[:2]
    if environment := ENVIRONMENT.match(text):
        before, closer, _ = text.partition(closer_of(environment))
        if closer:
            return before + closer, before + closer
        return (text, "") if text.startswith("\n", environment.end()) else ("", "")
    if opener not in _CLOSERS:
        match = _BETWEEN_DOLLARS.match(text)
        return (match[0], match[1].strip()) if match and _is_formula(match[1], text[match.end() :]) else ("", "")
    tex, closer, _ = text[2:].partition(_CLOSERS[opener])
    has_maths = _SIGN_OF_MATHS.search(tex) is not None
    if not closer:
        return (text, "") if has_maths or tex[:1] in ("", "\n") else ("", "")
    # Models also escape the brackets of a citation, such as \[1\].
    if not tex.strip() or (opener == "\\[" and not has_maths and not tex[0].isspace()):
        return "", ""
    return opener + tex + closer, tex.strip()


def closer_of(environment: re.Match[str]) -> str:
    return f"\\end{{{environment[1]}}}"


def _is_formula(content: str, following: str) -> bool:
    """Tells what stands between two dollar signs from prices and shell variables.

    Unless it is plainly maths, it has to be on one line and touch both signs, and no letter or digit may follow.
    """
    if _CONTINUES_WORD.match(following) and (not _AFFIX.match(content) or content[-1].isspace()):
        return False
    if content[-1].isspace() and not content[0].isspace():  # The second sign may open the real formula.
        return content[0] == "\\"
    if content[0].isspace() or "\n" in content:
        is_padded = content[0] == content[-1] == " "
        return bool(_SIGN_OF_TEX.search(content) or (is_padded and _ALGEBRA.fullmatch(content.strip())))
    return True


def _line_break(state: StateInline, silent: bool) -> bool:
    match = _LINE_BREAK.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        state.push("hardbreak", "br", 0)
    state.pos = match.end()
    return True


def _beside_cjk(rule: Rule) -> Rule:
    """Lets `**` and `~~` open and close beside Chinese, Japanese or Korean, which put no space around punctuation."""

    def friendly_rule(state: StateInline, silent: bool) -> bool:
        start = state.pos
        known = len(state.delimiters)
        if not rule(state, silent):
            return False
        before = state.src[start - 1] if start else " "
        after = state.src[state.pos] if state.pos < state.posMax else " "
        if state.src[start] != "_" and _CJK.search(before + after):
            for delimiter in state.delimiters[known:]:
                delimiter.open = not after.isspace()
                delimiter.close = not before.isspace()
        return True

    return friendly_rule


def _create_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "tasklists": True, "maxNesting": _MAX_NESTING})
    parser.enable(["table", "strikethrough"]).disable("reference")
    rules = parser.inline.ruler
    rules.before("escape", "formula", _formula)
    rules.before("autolink", "line_break", _line_break)
    rules.at("emphasis", _beside_cjk(emphasis.tokenize))
    rules.at("strikethrough", _beside_cjk(strikethrough.tokenize))
    return parser


PARSER = _create_parser()
