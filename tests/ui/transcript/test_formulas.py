import asyncio

import psutil
import pytest
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QApplication

from host_app.domain.conversation import Reply
from host_app.system.typesetting import Typesetter
from host_app.system.worker_process import WorkerFailed, WorkerProcess
from host_app.ui.transcript.markdown import formulas
from tests.support.driver import finish, until
from tests.ui.transcript.test_markdown import show


def typeset(typesetter, tex):
    async def ask():
        return await asyncio.wrap_future(typesetter.submit(tex, is_display=True))

    return finish(ask())


def run(worker, *job):
    async def ask():
        return await asyncio.wrap_future(worker.submit(*job))

    return finish(ask())


def test_formulas_are_drawn_and_are_copied_and_read_as_their_source(launch):
    source = "So $a*b*c$ and \\(\\nosuchcommand\\):\n$$\nx\n- y\n=\n\\frac{1}{2}\n$$\nDone."
    app = launch()
    view = show(app, source)
    until(lambda: app.shown.count("\ufffc") == 2)
    assert "$a*b*c$" in QAccessible.queryAccessibleInterface(view).text(QAccessible.Text.Value)
    view.setFocus()
    app.press("Ctrl+A", "Ctrl+C")
    assert QApplication.clipboard().text() == source

    view.setTextCursor(view.document().find("Done"))
    formula = view.document().find("\ufffc")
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


def workers():
    return [
        child for child in psutil.Process().children() if child.status() != "zombie" and "worker" in child.cmdline()
    ]


def test_the_worker_is_kept_and_started_again_after_a_job_runs_out_of_time(qt_loop):
    worker = WorkerProcess()
    run(worker, "typeset", ["x", False], 60)
    (first,) = workers()
    run(worker, "typeset", ["y", False], 60)
    assert workers() == [first]
    with pytest.raises(WorkerFailed):
        run(worker, "typeset", ["x+" * 200_000, False], 0.001)
    assert run(worker, "typeset", ["x", False], 60)
    finish(worker.close())
    assert workers() == []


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
    assert view.toPlainText().count("\ufffc") == drawn_at_once
    until(lambda: app.shown.count("\ufffc") == 3)
