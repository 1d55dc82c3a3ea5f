"""Parses a piece of Markdown into blocks of styled text. If that would lose a word, the piece stays as its source."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from markdown_it.token import Token

from host_app.domain.translation import tr
from host_app.ui.transcript.markdown.syntax import PARSER
from host_app.ui.transcript.markdown.table_pipes import escape_pipes

Container = Literal["list", "quote"]
Mark = Literal["bold", "italic", "struck", "code"]

_MARKS: dict[str, Mark] = {"strong": "bold", "em": "italic", "s": "struck"}
_BULLETS = ("•", "◦", "▪")
_ADDRESS = re.compile(r"https?://(?:[^\s<>\"()“”‘’\u3000-\u303f\uff00-\uffef]|\([^\s()]*+\))+(?<![.,;:!?'\]])")
_WORD = re.compile(r"[^\W_]+")
_MARKUP_WITH_LETTERS = re.compile(
    r"^(?:[ \t>*+-]|\d{1,9}[.)](?!\S))++(?:\[[xX]\])?|&#?\w{1,32};|<[bB][rR] ?/?>", re.MULTILINE
)


class Span(NamedTuple):
    """A stretch of text in one style. For a formula, `text` is its source."""

    text: str
    marks: frozenset[Mark] = frozenset()
    link: str = ""
    tex: str = ""

    @property
    def is_display_formula(self) -> bool:
        return bool(self.tex) and self.text.startswith(("$$", "\\[", "\\begin"))


Cell = tuple[Span, ...]


class Block(NamedTuple):
    """A paragraph or the like, with the lists and quotes around it."""

    kind: Literal["paragraph", "heading", "code", "formula", "rule", "table"]
    spans: tuple[Span, ...] = ()
    containers: tuple[Container, ...] = ()
    bullet: str = ""
    """The bullet, number or check box of the list item that this block starts."""
    level: int = 0
    """A heading's level."""
    rows: tuple[tuple[Cell, ...], ...] = ()
    alignments: tuple[str, ...] = ()
    """For each column of a table: "left", "center", "right" or an empty string."""


def parse_blocks(
    source: str, *, list_depth: int = 0, first_number: int | None = None, is_one_paragraph: bool = False
) -> list[Block]:
    """The source stands in `list_depth` lists that began earlier.

    `first_number` replaces the number of a list's item at the very start, where that list began earlier.
    """
    try:
        tokens = PARSER.parseInline(source.strip()) if is_one_paragraph else PARSER.parse(escape_pipes(source))
        blocks = _BlockReader(list_depth, first_number).read(tokens)
    except RecursionError:
        blocks = []
    # Markdown drops a table's surplus cells, and whatever is nested too deeply.
    shown = "\n".join(_texts_of(blocks))
    if all(word in shown for word in set(_WORD.findall(_MARKUP_WITH_LETTERS.sub(" ", source)))):
        return blocks
    lists: list[Container] = ["list"] * list_depth
    return [Block("code", (Span(source.strip("\n")),), tuple(lists))]


def _texts_of(blocks: Sequence[Block]) -> Iterator[str]:
    """A link's address counts as shown, since it is in its tooltip and in the question before it opens."""
    for block in blocks:
        for spans in (block.spans, *(cell for row in block.rows for cell in row)):
            yield "".join(span.text for span in spans)
            yield from (f"{span.link} {PARSER.normalizeLinkText(span.link)}" for span in spans if span.link)


class _BlockReader:
    """Follows markdown-it's flat list of tokens."""

    def __init__(self, list_depth: int, first_number: int | None) -> None:
        self._first_number = first_number
        self._blocks: list[Block] = []
        self._containers: list[Container] = ["list"] * list_depth
        self._next_numbers: list[int | None] = []
        """For each open list, the number of its next item, or None if it has bullets."""
        self._bullet = ""
        self._heading_level = 0

    def read(self, all_tokens: Sequence[Token]) -> list[Block]:
        tokens = iter(all_tokens)
        for token in tokens:
            match token.type:
                case "bullet_list_open" | "ordered_list_open":
                    self._open_list(token, is_first=token is all_tokens[0])
                case "bullet_list_close" | "ordered_list_close":
                    self._next_numbers.pop()
                    self._containers.pop()
                case "list_item_open":
                    self._bullet = self._bullet_for(token)
                case "list_item_close":
                    self._show_waiting_bullet()
                case "blockquote_open":
                    self._show_waiting_bullet()
                    self._containers.append("quote")
                case "blockquote_close":
                    self._containers.pop()
                case "heading_open" | "heading_close":
                    self._heading_level = int(token.tag[1]) if token.nesting > 0 else 0
                case "inline":
                    self._add_text(_spans_of(token.children or ()))
                case "fence" | "code_block":
                    label = (Span(token.info.strip() + "\n", frozenset({"italic"})),) if token.info.strip() else ()
                    self._add(Block("code", (*label, Span(token.content.removesuffix("\n")))))
                case "hr":
                    self._add(Block("rule"))
                case "table_open":
                    self._add(_read_table(tokens))
        return self._blocks

    def _open_list(self, token: Token, *, is_first: bool) -> None:
        self._show_waiting_bullet()
        number = int(token.attrs.get("start", 1)) if token.type == "ordered_list_open" else None
        if is_first and number is not None and self._first_number is not None:
            number = self._first_number
        self._next_numbers.append(number)
        self._containers.append("list")

    def _bullet_for(self, item: Token) -> str:
        number = self._next_numbers[-1]
        box = {True: "☑", False: "☐", None: ""}[item.meta.get("checked")]
        if number is None:
            return box or _BULLETS[(self._containers.count("list") - 1) % len(_BULLETS)]
        self._next_numbers[-1] = number + 1
        return f"{number}. {box}".strip()

    def _show_waiting_bullet(self) -> None:
        if self._bullet:
            self._add(Block("paragraph"))

    def _add_text(self, spans: Sequence[Span]) -> None:
        """A display formula gets a block of its own."""
        if self._heading_level:
            self._add(Block("heading", tuple(spans), level=self._heading_level))
            return
        before: list[Span] = []
        for span in spans:
            if span.is_display_formula:
                self._add_paragraph(before)
                self._add(Block("formula", (span,)))
                before = []
            else:
                before.append(span)
        self._add_paragraph(before)

    def _add_paragraph(self, spans: list[Span]) -> None:
        while spans and not spans[0].text.strip() and not spans[0].marks:
            del spans[0]
        while spans and not spans[-1].text.strip() and not spans[-1].marks:
            del spans[-1]
        if spans and not spans[0].marks:
            spans[0] = spans[0]._replace(text=spans[0].text.lstrip(" "))
        if spans:
            self._add(Block("paragraph", tuple(spans)))

    def _add(self, block: Block) -> None:
        if block.kind not in ("paragraph", "heading"):
            self._show_waiting_bullet()
        self._blocks.append(block._replace(containers=tuple(self._containers), bullet=self._bullet))
        self._bullet = ""


def _read_table(tokens: Iterator[Token]) -> Block:
    """Consumes the tokens up to the end of the table."""
    rows: list[list[Cell]] = []
    alignments = []
    for token in tokens:
        if token.type == "table_close":
            break
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "th_open":
            alignments.append(str(token.attrs.get("style", "")).removeprefix("text-align:"))
        elif token.type == "inline":
            rows[-1].append(tuple(_spans_of(token.children or ())))
    return Block("table", rows=tuple(map(tuple, rows)), alignments=tuple(alignments))


def _spans_of(tokens: Sequence[Token]) -> list[Span]:
    spans: list[Span] = []
    styles = [Span("")]
    titles: list[str] = []
    for token in tokens:
        style = styles[-1]
        match token.type:
            case "strong_open" | "em_open" | "s_open":
                styles.append(style._replace(marks=style.marks | {_MARKS[token.tag]}))
            case "strong_close" | "em_close" | "s_close":
                styles.pop()
            case "link_open":
                styles.append(style._replace(link=str(token.attrs["href"])))
                titles.append(str(token.attrs.get("title", "")))
            case "link_close":
                if style.link and not (spans and spans[-1].link == style.link):  # The link has no text.
                    spans.append(style._replace(text=style.link))
                styles.pop()
                if title := titles.pop():
                    spans.append(styles[-1]._replace(text=f" ({title})"))
            case "image":
                spans.append(style._replace(text=_image_placeholder(token), link=str(token.attrs["src"])))
            case "code_inline":
                spans.append(style._replace(text=token.content, marks=style.marks | {"code"}))
            case "formula":
                spans.append(style._replace(text=token.markup, tex=token.content))
            case "softbreak" | "hardbreak":
                spans.append(style._replace(text="\n"))
            case "text" if token.content:
                spans += [style._replace(text=token.content)] if style.link else _with_addresses(token.content, style)
    return spans


def _with_addresses(text: str, style: Span) -> Iterator[Span]:
    start = 0
    for address in _ADDRESS.finditer(text):
        yield style._replace(text=text[start : address.start()])
        yield style._replace(text=address[0], link=address[0])
        start = address.end()
    yield style._replace(text=text[start:])


def _image_placeholder(image: Token) -> str:
    if description := f"{image.content} {image.attrs.get('title', '')}".strip():
        return tr("[image, not loaded: {description}]", description=description)
    return tr("[image, not loaded]")
