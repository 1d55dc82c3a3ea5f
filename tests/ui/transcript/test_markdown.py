import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from host_app.domain.conversation import Reply, Typed
from host_app.ui.transcript.markdown.blocks import parse_blocks
from host_app.ui.transcript.markdown.splitting import Splitter, code_from


def spans(source):
    return [span for block in parse_blocks(source) for span in block.spans if span.text]


def marked(source, mark):
    return "".join(span.text for span in spans(source) if mark in span.marks)


@pytest.mark.parametrize(
    ("source", "mark", "text"),
    [
        ("**注意：**请先保存。", "bold", "注意："),
        ("这是**“重点”**内容，还有**第二个。**结束", "bold", "“重点”第二个。"),
        ("これは~~「古い」~~です", "struck", "「古い」"),
        ("a**: b**c", "bold", ""),
        ("变量_名_字", "italic", ""),
    ],
)
def test_emphasis_works_beside_cjk_punctuation_and_nowhere_else_new(source, mark, text):
    assert marked(source, mark) == text


@pytest.mark.parametrize(
    ("source", "formulas"),
    [
        (r"\(x\), $a*b*c$ and \[ 1 \\ 2 \]", ["x", "a*b*c", r"1 \\ 2"]),
        ("$$E = mc^2$$ 其中$m$是质量", ["E = mc^2", "m"]),
        ("$5 or $6, $5-$6, US$5/$6", []),
        ("$HOME/$USER and ${A}/${B}", []),
        (r"`$x$` costs \$1 or \$2, see \[1\]", []),
        (r"$ x $, $ a + b = c $, $ \frac{1}{2}$ and $\pi r $", ["x", "a + b = c", r"\frac{1}{2}", r"\pi r"]),
        ("$a \\times\nb$", ["a \\times\nb"]),
        (r"the $n$th, 5 $\mu$m, 20$^\circ$C", ["n", r"\mu", r"^\circ"]),
        (r"$5 buys \alpha or $\beta$", [r"\beta"]),
        ("5 $ + 6 $ = 11 $, or $ 5 to $ 6", []),
        ("$ export A=1 $ ls\n$ cd src\\main\n$ ls", []),
        ("H$_2$O and $_GET['a'].$b", ["_2"]),
        ("$a$b costs $5\nor 6$", []),
        (r"So \begin{align*}a &= b\end{align*}", [r"\begin{align*}a &= b\end{align*}"]),
        (r"Use \begin{align} or \begin{itemize}\end{itemize}", []),
    ],
)
def test_formulas_are_told_from_prices_variables_and_citations(source, formulas):
    assert [span.tex for span in spans(source) if span.tex] == formulas


def blocks_of(text):
    pieces = Splitter().pieces(text)
    return [block for piece in pieces for block in parse_blocks(piece.text, is_one_paragraph=piece.is_one_paragraph)]


@pytest.mark.parametrize(
    "text",
    [
        "So $$\na = b\n$$ after",
        "So \\[\na = b\n\\]\nafter",
        "- $$\n  a = b\n  $$\n- after",
        "Line\n" * 23 + "So $$\na = b\n$$\nafter",
        "Not `$$`:\n$$\na\n- b\n$$\nafter",
        "\\begin{align}\na\n- b\n\\end{align}\nafter",
        "So:\n\\begin{equation}\na = b\n\\end{equation}\nafter",
    ],
    ids=range(7),
)
def test_a_display_formula_over_several_lines_is_whole_wherever_it_opens(text):
    *_, formula, after = blocks_of(text)
    assert formula.kind == "formula"
    assert [span.text for span in after.spans] == ["after"]


@pytest.mark.parametrize(
    ("row", "cells"),
    [
        ("| $|x|$ | $P(A|B)$ |", ["$|x|$", "$P(A|B)$"]),
        (r"\(|x|\) | `a|b`", [r"\(|x|\)", "a|b"]),
        ("|$a|b$|", ["$a", "b$"]),
        ("| $5 | $|x|$ |", ["$5", "$|x|$"]),
    ],
)
def test_a_pipe_in_a_formula_or_code_does_not_end_its_cell(row, cells):
    (table,) = parse_blocks(f"{row}\n|-|-|\n{row}\n")
    assert [["".join(span.text for span in cell) for cell in one] for one in table.rows] == [cells, cells]


def test_a_formula_that_is_still_streaming_is_its_source():
    source = r"\[ a*b*c \\ \{x_1"
    assert "".join(span.text for span in spans(source)) == source


@pytest.mark.parametrize(
    ("source", "address"),
    [
        ("https://example.org/a（说明）然后继续", "https://example.org/a"),
        ("(see https://example.org/A_(b)).", "https://example.org/A_(b)"),
        ("https://example.org/?a=1, and", "https://example.org/?a=1"),
    ],
)
def test_a_bare_address_ends_where_the_sentence_goes_on(source, address):
    assert [span.link for span in spans(source) if span.link] == [address]


def show(app, *texts):
    app.press("Ctrl+N")
    app.open_chat_of([Reply(text, "m", "complete") for text in texts])
    app.idle()
    return app.pane.transcript


def test_lists_keep_their_numbers_and_depth_across_pieces_and_code(launch):
    app = launch()
    app.window.resize(1200, 2000)
    show(
        app, "1. item\n" * 30 + "   ```\n   code\n   ```\n   more\n1. last\n\nText.\n\n1. anew\n- [x] done\n- [ ] open"
    )
    assert re.findall(r"(\d+)\.\s(?:item|last|anew)", app.shown) == [*map(str, range(1, 32)), "1"]
    assert "☑\tdone\n☐\topen" in app.shown
    document = show(app, "".join(f"{'  ' * depth}- level{depth}\n" for depth in range(12)) + "- after").document()
    margins = [document.find(f"level{depth}").blockFormat().leftMargin() for depth in range(12)]
    assert margins == sorted(set(margins))
    assert "after" in app.shown


def test_code_deep_in_a_list_is_copied_without_its_indent():
    text = "1. a\n   - b\n     ```\n     x\n      y\n     ```"
    assert code_from(text, text.index("     ```")) == "x\n y"


def test_an_item_that_starts_with_code_keeps_its_number_and_the_list_goes_on(launch):
    text = "1. first\n1. ```sh\n   ls\n   ```\n1. **third**"
    app = launch()
    show(app, text)
    assert app.shown.split()[:9] == ["1.", "first", "2.", "sh", "\ufffcCopy", "code", "ls", "3.", "third"]
    assert code_from(text, text.index("1. ```")) == "ls"


def test_a_cell_breaks_its_line_and_a_table_too_wide_for_its_words_becomes_records(launch):
    app = launch()
    assert show(app, "| a |\n|---|\n| one<br>two |").document().find("one").block().text() == "one\u2028two"
    columns = [f"heading{number}" for number in range(14)]
    wide = "\n".join("|".join(row) for row in (columns, ["-"] * 14, ["value"] * 14))
    assert show(app, wide).document().find("heading13").currentTable().columns() == 2


def test_code_in_the_users_message_is_drawn_as_code_and_the_rest_as_typed(launch):
    app = launch()
    app.open_chat_of([Typed("Why **does** `foo` fail?\n```python\nreturn 1\n```\n# Thanks")])
    app.idle()
    assert "Why **does** foo fail?" in app.shown
    assert "# Thanks" in app.shown
    assert "```" not in app.shown
    document = app.pane.transcript.document()
    families = [document.find(word).charFormat().font().families() for word in ("Why", "foo", "return")]
    assert families[0] != families[1] == families[2]


MARKUP = [
    "\n",
    "\n",
    "\n\n",
    " ",
    "    ",
    "- ",
    "1. ",
    "> ",
    "> " * 60,
    "# ",
    "|",
    "\n|-|-|\n",
    "```",
    "`",
    "**",
    "_",
    "~~",
]
MARKUP += [
    "[",
    "]",
    "]: ",
    "![",
    '](a "',
    '")',
    "<",
    ">",
    "<!--",
    "-->",
    "$",
    "$$",
    r"\[",
    r"\]",
    r"\begin{align}",
    r"\end{align}",
    "\\",
    "[x] ",
    "===",
    "：",
    "&",
]


def test_every_word_of_a_reply_is_on_screen_however_the_stream_was_cut(launch):
    app = launch()
    app.window.resize(1200, 3000)
    view = show(app, "Start")
    chat = app.pane.chat

    def drawn(text):
        chat.entries.cache[chat.entries.ids[0]] = Reply(text, "m", "complete")
        view.draw()
        # A formula's source follows its drawing, so the text is the same before and after it is typeset.
        return "".join(app.shown.replace("\ufffc", "").split())

    @settings(max_examples=200)
    @given(st.lists(st.lists(st.sampled_from(MARKUP), max_size=4).map("".join), max_size=20), st.integers(1, 60))
    def check(gaps, step):
        words = [f"w{number}x" for number in range(len(gaps))]
        text = "".join(gap + word for gap, word in zip(gaps, words, strict=True))
        drawn("")
        whole = drawn(text)
        assert [word for word in words if word not in whole] == []
        growing = Splitter()
        for end in range(0, len(text), step):
            growing.pieces(text[:end])
            drawn(text[:end])
        assert growing.pieces(text) == Splitter().pieces(text)
        assert drawn(text) == whole

    check()
