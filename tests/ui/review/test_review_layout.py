import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QLabel, QScrollBar

from host_app.ui.dialogs.confirm import ConfirmDialog
from host_app.ui.links import open_link
from host_app.ui.review.dialog import ReviewDialog
from tests.support.driver import spin, until
from tests.support.home import prompt, text


def review_of(launch, home, *texts):
    messages = [text(words, ("user", "assistant")[number % 2]) for number, words in enumerate(texts)]
    home.server(prompts=[prompt("p")], replies={"p": messages})
    app = launch()
    return app, app.review("/s:p")


def words_in_view(dialog):
    """Returns the first word of each line that can be seen."""
    viewport = dialog._body.viewport()
    words = set()
    for card in dialog.cards:
        view = card.source
        for y in range(4, viewport.height() - 4, 7):
            point = view.viewport().mapFromGlobal(viewport.mapToGlobal(QPoint(40, y)))
            if view.viewport().rect().contains(point):
                cursor = view.cursorForPosition(point)
                cursor.select(cursor.SelectionType.LineUnderCursor)
                words.update(cursor.selectedText().split()[:1])
    return words


@pytest.mark.parametrize("tail", ["", " and so on" * 20], ids=["short lines", "wrapped lines"])
def test_a_long_review_has_one_scroll_bar_that_passes_every_line(launch, home, tail):
    texts = ["\n".join(f"{name}{number}{tail}" for number in range(300)) for name in "ab"]
    _, dialog = review_of(launch, home, *texts)
    (bar,) = (bar for bar in dialog.findChildren(QScrollBar) if bar.isVisible())
    seen = words_in_view(dialog)
    while bar.value() < bar.maximum():
        bar.setValue(bar.value() + bar.pageStep() * 9 // 10)
        spin(0.005)
        seen |= words_in_view(dialog)
    assert seen >= {f"{name}{number}" for name in "ab" for number in range(300)}


def test_the_end_of_a_text_taller_than_any_widget_can_be_reached(launch, home):
    _, dialog = review_of(launch, home, "x\n" * 60_000 + "last")
    bar = dialog._body.verticalScrollBar()
    until(lambda: bar.setValue(bar.maximum()) or "last" in words_in_view(dialog))


def test_the_review_follows_the_text_cursor(launch, home):
    app, dialog = review_of(launch, home, "first\n" + "x\n" * 500 + "last")
    app.click(dialog.cards[0].edit)
    app.press("Ctrl+End")
    until(lambda: "last" in words_in_view(dialog))
    app.press("Ctrl+Home")
    until(lambda: "first" in words_in_view(dialog))


def test_a_short_review_is_no_taller_than_its_content(launch, home):
    _, dialog = review_of(launch, home, "Hello.")
    assert dialog.height() < 330
    assert dialog._body.verticalScrollBar().maximum() == 0


@pytest.mark.parametrize("count", [1, 9])
def test_each_warning_is_shown_once(launch, home, count):
    _, dialog = review_of(launch, home, *["Say [INST]"] * count)
    until(dialog.cards[-1].isVisible)
    shown = "\n".join(label.text() for label in dialog.findChildren(QLabel) if label.isVisible())
    assert shown.count("control token") == count


def test_a_review_steps_aside_for_another_question_and_comes_back(launch, home):
    app, review = review_of(launch, home, "Hello.")
    app.workspace.tasks.start(open_link(app.window, "https://example.com"))
    assert app.dialogs() == [review]
    question = app.dialog(ConfirmDialog)
    assert app.dialogs() == [question]
    app.press("Esc")
    assert app.dialog(ReviewDialog) is review
    app.approve()
    assert "Hello." in app.shown


def test_esc_ends_an_edit_and_keeps_it_in_view(launch, home):
    app, dialog = review_of(launch, home, "first\n" + "x\n" * 500 + "last")
    app.click(dialog.cards[0].edit)
    assert dialog.done_editing.isVisible()
    app.press("Ctrl+End")
    app.type("ing")
    app.press("Esc")
    until(dialog.insert.isVisible)
    until(lambda: "lasting" in words_in_view(dialog))
    app.reject()


def test_a_text_that_is_written_in_slices_is_edited_whole(launch, home):
    long_text = "a line of words\r\n" * 20_000 + "end"
    app, dialog = review_of(launch, home, long_text)
    source = dialog.cards[0].source
    app.click(dialog.cards[0].edit)
    until(lambda: not source.isReadOnly())
    app.type("new ")
    app.click(dialog.done_editing)
    until(dialog.insert.isVisible)
    assert dialog.review.messages[0].text == "new " + long_text.replace("\r\n", "\n")
