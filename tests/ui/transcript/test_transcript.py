import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QAccessible, QDragEnterEvent, QDropEvent, QImage
from PySide6.QtWidgets import QApplication

from host_app.domain.conversation import Reply, Typed
from host_app.ui.review.dialog import ReviewDialog
from host_app.ui.transcript.markdown.splitting import Splitter, code_from
from host_app.ui.transcript.pieces.piece import Action
from tests.support.driver import until
from tests.support.media import png
from tests.support.web import delta

CODE = "\n".join(f"if x{number}: return '{number}'" for number in range(60))


def long_chat(app, count):
    app.open_chat_of(Reply(f"Answer {n}.", "m", "complete") if n % 2 else Typed(f"Question {n}.") for n in range(count))
    return app.pane.transcript


def test_markdown_is_rendered_and_plain_things_show_as_written(launch, model):
    plain = "List<String> costs $5 and $6, 你好, שלום, 👩\u200d💻"
    written = f"# Title\n\n{plain}\n\n1. one\n   - two\n\n| a | b |\n|---|---|\n| c | d |\n"
    model.turns = [[delta(reasoning="Let me think"), written]]
    app = launch()
    app.say("hi")
    assert plain in app.shown
    assert not any(markup in app.shown for markup in ("# Title", "|", "Let me think"))
    assert "1.\tone\n◦\ttwo" in app.shown
    app.link("Show")
    assert "Let me think" in app.shown
    reader = QAccessible.queryAccessibleInterface(app.pane.transcript)
    assert reader.text(QAccessible.Text.Name) == "Conversation"
    assert plain in reader.text(QAccessible.Text.Value)


def test_code_is_highlighted_and_copied_whole(launch, model):
    model.turns = [[f"```python\n{CODE}\n```"]]
    app = launch()
    app.say("hi")
    document = app.pane.transcript.document()
    until(lambda: document.find("return").charFormat().foreground() != document.find("x59").charFormat().foreground())
    app.pane.transcript.acted.emit(1, Action.COPY_CODE, 0)
    until(lambda: QApplication.clipboard().text() == CODE)


LINES = ["```", "```py", "  ```", "~~~", "", "", "text", "- item", "  more", "| a |", "|---|", "x" * 1600]


@given(st.lists(st.sampled_from(LINES), max_size=70).map("\n".join), st.integers(1, 900))
@example(f"text\n|---|\n{'x' * 1600}\n| a |", 1)
def test_a_streamed_reply_is_cut_like_the_whole_one_and_loses_no_word(text, step):
    growing = Splitter()
    for end in range(0, len(text), step + len(text) // 100):
        growing.pieces(text[:end])
    pieces = growing.pieces(text)
    assert pieces == Splitter().pieces(text)
    shown = "".join(piece.text for piece in pieces)
    repeated_heads = shown.count("|---|") - text.count("|---|")  # A table that is cut gets its head again.
    extra = [shown.count(word) - text.count(word) for word in ("text", "item", "more")]
    assert min(extra) >= 0
    assert sum(extra) <= repeated_heads


def test_a_very_long_line_of_code_is_copied_as_one():
    assert code_from(f"```\n{'y' * 9000}\nend\n```\nafter", 0) == f"{'y' * 9000}\nend"


def test_a_long_chat_holds_a_sliding_range_and_scrolls_through_all_of_it(launch):
    app = launch()
    view = long_chat(app, 400)
    bar, seen = view.verticalScrollBar(), set()
    assert "Answer 399." in app.shown
    assert bar.value() == bar.maximum()
    while bar.value():
        seen.update(app.shown.split("\n"))
        assert app.shown.count("Answer") < 100
        bar.setValue(bar.value() - 400)
    assert {f"Answer {number}." for number in range(1, 400, 2)} <= seen
    view.setFocus()
    app.press("Ctrl+A", "Ctrl+C")
    until(lambda: all(words in QApplication.clipboard().text() for words in ("Question 0.", "Answer 399.")))
    app.press("End")
    assert "Answer 399." in app.shown


def test_the_view_follows_a_reply_only_from_the_bottom(launch, model):
    lines = "".join(f"Line {number}\n\n" for number in range(80))
    model.turns = [[lines, model.gate, lines, "The end"]]
    app = launch()
    app.enter("hi")
    until(lambda: "Line 79" in app.shown)
    view = app.pane.transcript
    bar = view.verticalScrollBar()
    assert bar.value() == bar.maximum() > 0
    bar.setValue(bar.value() - 200)
    top = view.cursorForPosition(QPoint(5, 5)).block().text()
    model.gate.set()
    app.idle()
    assert view.cursorForPosition(QPoint(5, 5)).block().text() == top


def test_a_reply_goes_on_while_another_chat_is_open(launch, model):
    model.turns = [["Begun", model.gate, " and done"]]
    app = launch()
    app.enter("hi")
    until(lambda: "Begun" in app.shown)
    first = app.pane.chat
    app.press("Ctrl+N")
    app.say("elsewhere")
    model.gate.set()
    until(lambda: not first.is_replying)
    assert "Begun" not in app.shown
    app.pane.open_chat(first.id)
    assert "Begun and done" in app.shown


def test_find_reaches_what_is_not_drawn_and_zoom_enlarges(launch):
    app = launch()
    view = long_chat(app, 300)
    app.press("Ctrl+F")
    app.type("question 1")
    until(lambda: app.pane.find_bar.status.text() == "In 55 messages")
    assert view.textCursor().block().text() == "Question 198."
    app.press(*["Return"] * 50)
    assert view.textCursor().block().text() == "Question 18."
    assert view.textCursor().selectedText() == "Question 1"
    app.press("Shift+Return")
    assert view.textCursor().block().text() == "Question 100."
    before = view.document().find("Question").charFormat().font().pixelSize()
    app.press("Esc", "Ctrl++")
    assert view.document().find("Question").charFormat().font().pixelSize() > before
    assert app.editor.hasFocus()


def test_edit_and_regenerate_make_branches_and_the_original_stays(launch, model):
    model.turns = [["First"], ["Second"], ["Third"]]
    app = launch()
    app.say("original")
    app.link("Regenerate")
    app.idle()
    app.link("Edit")
    app.type(" changed")
    app.approve()
    assert model.said == [("user", "original changed")]
    chat = app.pane.chat.id
    app.close()
    app = launch()
    app.pane.open_chat(chat)
    assert "Third" in app.shown
    app.link("Previous")
    assert "Second" in app.shown
    app.link("Previous")
    app.say("on")
    assert model.said == [("user", "original"), ("assistant", "First"), ("user", "on")]


def test_a_card_unfolds_to_the_exact_text_and_runs_again(launch):
    app = launch()
    reviewed = app.review("/code_review language=go **x**").cards[0].source.text
    app.approve()
    assert all(words in app.shown for words in ("/library:code_review", "language: go", "Approved"))
    app.link("Show")
    assert reviewed in app.shown
    app.link("Run again")
    assert app.editor.text == "/library:code_review language=go **x**"


@pytest.mark.parametrize("how", ["paste", "drop"])
@pytest.mark.filterwarnings("ignore:.*QDragEnterEvent:DeprecationWarning")  # Older Qt has only this constructor.
def test_files_and_pictures_are_attached_through_the_review(launch, home, model, how):
    app = launch()
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(home.write("my notes.txt", "Notes 记".encode("utf-16")))])
    if how == "paste":
        app.editor.insertFromMimeData(data)
    else:
        rest = (Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(app.window, QDragEnterEvent(QPoint(9, 9), *rest))
        QApplication.sendEvent(app.window, QDropEvent(QPointF(9, 9), *rest))
    assert app.dialog(ReviewDialog).cards[0].source.text == "Notes 记"
    app.approve()
    QApplication.clipboard().setImage(QImage.fromData(png(40, 30)))
    app.press("Ctrl+V")
    app.dialog(ReviewDialog)
    app.approve()
    until(lambda: any(style.isImageFormat() for style in app.pane.transcript.document().allFormats()))
    app.say("look")
    assert "Notes 记" in model.said[0][1]
    assert str(home.path) not in model.said[0][1]
    assert model.said[1][1][0]["type"] == "image_url"


def test_a_copied_selection_holds_the_text_and_its_rows_but_no_labels(launch, model):
    model.turns = [["```py\nx = 1\n```\n| a | b |\n|---|---|\n| 1 | 2 |"]]
    app = launch()
    app.say("hi")
    app.pane.transcript.setFocus()
    app.press("Ctrl+A", "Ctrl+C")
    assert QApplication.clipboard().text() == "hi\nx = 1\n\na\tb\n1\t2"


@pytest.mark.parametrize(
    "offered", [png(40, 30, note=b"Taken at home") + b"Cropped off", png(40, 30)[:-20], b"BM"], ids=range(3)
)
def test_of_a_copied_picture_only_the_pixels_are_attached(launch, offered):
    app, copied = launch(), QMimeData()
    copied.setImageData(QImage.fromData(png(40, 30)))
    copied.setData("image/png", offered)
    app.editor.insertFromMimeData(copied)
    attached = app.dialog(ReviewDialog).review.messages[0].content.data
    assert QImage.fromData(attached).pixelColor(39, 29).name() == "#3057d5"
    assert b"home" not in attached
    assert b"Cropped" not in attached


def test_typing_pasting_and_esc_reach_the_composer_from_the_transcript(launch, model):
    model.turns = [["".join(f"Line {number}\n\n" for number in range(80)), model.gate]]
    app = launch()
    app.enter("hi")
    until(lambda: "Line 79" in app.shown)
    for act in (lambda: app.type("a"), lambda: app.paste("b"), app.reject):
        app.pane.transcript.setFocus()
        act()
    assert app.editor.text == "ab"
    assert app.pane.chat.entries[-1].ending == "stopped"
    app.press("PgUp")
    assert app.pane.transcript.verticalScrollBar().value() < app.pane.transcript.verticalScrollBar().maximum()
