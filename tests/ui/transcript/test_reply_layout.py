from itertools import groupby, product

import pytest
from PySide6.QtGui import QFont

from tests.ui.transcript.test_markdown import show

BLOCKS = {
    "paragraph": "Hg",
    "list": "- Hg",
    "code": "```\nHg\n```",
    "table": "| Hg |\n|-|",
    "heading": "### Hg",
}


def inked_rows(view):
    """For each row of pixels, the x coordinates that differ from the background."""
    picture = view.viewport().grab().toImage()
    background = picture.pixel(0, 0)
    return [[x for x in range(80) if picture.pixel(x, y) != background] for y in range(min(picture.height(), 400))]


def stretches(rows, *, inked):
    return [list(group) for has_ink, group in groupby(rows, bool) if has_ink == inked]


def test_the_space_between_two_blocks_is_even_and_larger_above_a_heading(launch):
    app = launch()
    gaps = {}
    for above, below in product(BLOCKS, repeat=2):
        if (above, below) != ("list", "list"):
            view = show(app, f"{BLOCKS[above]}\n\n{BLOCKS[below]}")
            gaps[above, below] = len(stretches(inked_rows(view), inked=False)[1])
    ordinary = [gap for (_, below), gap in gaps.items() if below != "heading"]
    above_heading = [gap for (_, below), gap in gaps.items() if below == "heading"]
    # Letters do not fill their line, so the space beside text is a few pixels larger.
    assert max(ordinary) - min(ordinary) <= 6, gaps
    assert max(above_heading) - min(above_heading) <= 6, gaps
    assert min(above_heading) > max(ordinary), gaps


@pytest.mark.parametrize("text", ["1. item\n   ```\n   code\n   ```", "- a\n  - item\n    ```\n    code\n    ```"])
def test_a_code_block_is_indented_with_its_item(launch, text):
    view = show(launch(), text)
    document = view.document()
    indent = document.find("item").blockFormat().leftMargin()
    box = max(stretches(inked_rows(view), inked=True), key=len)
    assert min(row[0] for row in box) == pytest.approx(indent, abs=1)
    assert document.find("code").blockFormat().leftMargin() > indent
    assert document.find("Copy").block().layout().lineCount() == 1


def test_a_nested_list_keeps_its_bullet_after_a_code_block(launch):
    app = launch()
    show(app, "- a\n  - b\n    ```\n    code\n    ```\n  - c")
    assert "◦\tb" in app.shown
    assert "◦\tc" in app.shown


def test_all_bold_text_has_the_weight_for_which_qt_thickens_a_font_without_a_bold_face(launch):
    document = show(launch(), "# 标题\n\n**重点**\n\n| 表头 |\n|-|\n| 内容 |").document()
    for word in ("标题", "重点", "表头"):
        assert document.find(word).charFormat().font().weight() == QFont.Weight.Bold
    assert document.find("内容").charFormat().font().weight() == QFont.Weight.Normal
