import asyncio
import re

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QAccessible, qGray
from PySide6.QtWidgets import QApplication

from host_app.commands.builtins import Builtin
from host_app.domain.conversation import Reply
from host_app.system.jobs import formulas as formula_job
from host_app.system.typesetting import Typesetter
from host_app.ui.transcript.markdown import formulas
from tests.support.driver import finish, until
from tests.ui.transcript.test_markdown import show


def typeset(typesetter, tex):
    async def ask():
        return await asyncio.wrap_future(typesetter.submit(tex, is_display=True))

    return finish(ask())


def drawn_formulas(view):
    """Returns a cursor that selects each. Icons are objects too."""
    found = [view.document().find("\ufffc")]
    while not found[-1].isNull():
        found.append(view.document().find("\ufffc", found[-1]))
    return [cursor for cursor in found[:-1] if cursor.charFormat().hasProperty(formulas.SOURCE)]


def test_formulas_are_drawn_and_are_copied_and_read_as_their_source(launch):
    source = "So $a*b*c$ and \\(\\nosuchcommand\\):\n$$\nx\n- y\n=\n\\frac{1}{2}\n$$\nDone."
    app = launch()
    view = show(app, source)
    until(lambda: len(drawn_formulas(view)) == 2)
    assert "$a*b*c$" in QAccessible.queryAccessibleInterface(view).text(QAccessible.Text.Value)
    view.setFocus()
    app.press("Ctrl+A", "Ctrl+C")
    assert QApplication.clipboard().text() == source

    view.setTextCursor(view.document().find("Done"))
    formula = drawn_formulas(view)[0]
    right = view.cursorRect(formula)
    formula.setPosition(formula.selectionStart())
    area = view.cursorRect(formula).united(right).adjusted(2, 0, -2, 0)
    picture = view.grab(area.translated(view.viewport().pos())).toImage()
    assert min(picture.pixelColor(x, y).lightness() for x in range(area.width()) for y in range(area.height())) < 128


@pytest.mark.parametrize(
    "tex",
    [r"\def\a{\a\a}\a", "{" * 1900 + "x" + "}" * 1900, r"\rule{1em}{9999em}", "x+" * 2001, r"\includegraphics{a}"],
    ids=range(5),
)
def test_a_formula_past_a_limit_is_not_typeset_and_the_next_one_is(qt_loop, tex):
    typesetter = Typesetter()
    assert typeset(typesetter, tex) is None
    assert typeset(typesetter, "x").width > 0
    finish(typesetter.close())


@pytest.mark.parametrize(("seconds", "drawn_at_once"), [(60, 3), (0, 0)])
def test_a_formula_is_in_its_first_frame_if_the_worker_is_in_time_and_otherwise_in_a_later_one(
    launch, monkeypatch, seconds, drawn_at_once
):
    monkeypatch.setattr(formulas, "WAIT_SECONDS", seconds)
    app = launch()
    view = show(app, "Start")
    entries = app.pane.chat.entries
    entries.cache[entries.ids[0]] = Reply("$a$, $b$ and $c$", "m", "streaming")
    view.draw()
    assert len(drawn_formulas(view)) == drawn_at_once
    until(lambda: len(drawn_formulas(view)) == 3)


def shapes(tex):
    """The drawing, without the names that mathra derives from the source."""
    return re.sub(r"mathra-\w+-", "", formula_job.typeset(tex, True)[0])


@pytest.mark.parametrize(
    ("tex", "same"),
    [
        ("a,\ne^x +\to", "a, e^x + o"),
        (r"x \in \R^n, \sgn x", r"x \in \mathbb{R}^n, \operatorname{sgn} x"),
        (r"\begin{matrix}Q\\R\end{matrix}", r"\begin{matrix}Q \\ R\end{matrix}"),
        (r"\newcommand{\R}{x}\R", "x"),
        (r"5\,\text{N\cdotp m}", r"5\,\text{N· m}"),
        (r"\alpha\epsilon_\phi", r"\alpha 𝜖_𝜙"),
        (r"\boldsymbol{\epsilon} \bm\phi \boldsymbol{\mu}", r"𝝐 𝝓 \bm{\mu}"),
    ],
)
def test_what_models_write_is_drawn_as_they_mean_it(tex, same):
    assert shapes(tex) == shapes(same)


@pytest.mark.parametrize(
    ("tex", "characters"),
    [
        (r"v = \frac{\text{路程}}{\Delta时}", "路程时"),
        (r"\ce{C + O2 ->[点燃] CO2}", "点燃"),
        (r"Ⓐ \text{はい、속}", "はい、속"),
    ],
)
def test_characters_that_the_formulas_font_lacks_become_text(tex, characters):
    assert sorted(re.findall(r">(.)</text>", shapes(tex))) == sorted(characters)


@pytest.mark.parametrize("text", ["سلام", "a\u3164", "".join(map(chr, range(0x4E00, 0x4F00)))], ids=range(3))
def test_joined_hidden_or_too_many_missing_characters_leave_the_source(text):
    assert formula_job.typeset(rf"\text{{{text}}}", True) is None


def lightnesses(app, source):
    """Returns the lightness of each pixel of a reply's one formula."""
    view = show(app, source)
    formula = until(lambda: drawn_formulas(view))[0]
    right = view.cursorRect(formula)
    formula.setPosition(formula.selectionStart())
    area = view.cursorRect(formula).united(right).adjusted(2, 0, -2, 0)
    picture = app.window.grab(area.translated(view.viewport().mapTo(app.window, QPoint()))).toImage()
    return [qGray(picture.pixel(x, y)) for x in range(picture.width()) for y in range(picture.height())]


def test_chinese_text_in_a_formula_is_painted(launch):
    assert min(lightnesses(launch(), r"$\text{速度}$")) < 128


@pytest.mark.parametrize("tex", [r"\blacksquare", r"\color{black}\blacksquare", r"\color{blue}\blacksquare"])
def test_a_formula_is_legible_after_a_change_to_the_dark_theme(launch, tex):
    app = launch()
    app.workspace.run_builtin(Builtin.LIGHT)
    assert min(lightnesses(app, f"${tex}$")) < 60
    app.workspace.run_builtin(Builtin.DARK)
    app.idle()
    shades = lightnesses(app, f"${tex}$")
    assert min(shades) < 60
    assert max(shades) > 120
