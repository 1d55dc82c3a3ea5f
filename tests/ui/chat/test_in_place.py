import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from host_app.domain.conversation import Reply, Typed
from host_app.ui.chat.text_forms import MessageEditor, SystemPromptForm
from host_app.ui.review.dialog import ReviewDialog
from host_app.ui.widgets.line_edits import InlineEdit
from host_app.ui.widgets.popover import Popover
from tests.support.driver import until
from tests.support.media import png


def test_a_message_is_edited_where_it_stands_and_the_edit_outlasts_another_chat(launch, model):
    app = launch()
    app.say("first words")
    chat = app.pane.chat.id
    app.link("Edit")
    editor = app.find(MessageEditor)
    app.type("\nand a line\nand another")
    view = app.pane.transcript
    until(lambda: editor.height() >= editor.sizeHint().height())
    assert "first words" not in app.shown
    assert view.cursorRect(view.document().find("A reply.")).top() > editor.geometry().bottom()
    app.press("Ctrl+N")
    app.say("elsewhere")
    assert not editor.isVisible()
    app.pane.open_chat(chat)
    until(editor.isVisible)
    editor.setFocus()
    app.say("")
    assert model.said == [("user", "first words\nand a line\nand another")]
    assert app.visible(MessageEditor) == []
    assert app.editor.hasFocus()


def test_the_editor_scrolls_with_its_message_and_esc_brings_the_message_back(launch):
    app = launch()
    app.open_chat_of([Reply("line\n\n" * 30, "m", "complete"), Typed("mine"), Reply("end", "m", "complete")])
    app.link("Edit")
    editor = app.find(MessageEditor)
    top = editor.y()
    bar = app.pane.transcript.verticalScrollBar()
    bar.setValue(bar.value() - 50)
    assert editor.y() == top + 50
    app.type(" changed")
    app.press("Esc")
    assert "mine\n" in app.shown


@pytest.mark.parametrize(("key", "title"), [("Return", "New"), ("Esc", "Old"), ("Tab", "New")])
def test_a_chat_is_renamed_in_its_row(launch, key, title):
    app = launch()
    app.window.resize(1000, 700)
    app.say("Old")
    rows = app.sidebar.chats.list
    until(lambda: rows.count == 2)
    rows.setFocus()
    app.press("F2")
    assert app.find(InlineEdit).y() == rows.rowViewportPosition(1)
    app.type("New")
    app.press(key)
    app.idle()
    until(lambda: rows.row_at(1).text == title and not app.visible(InlineEdit))


def test_a_click_beside_the_system_prompt_keeps_its_text_and_cancel_drops_it(launch, model):
    app = launch()
    app.click(app.pane.header.system)
    app.type("Be brief")
    QTest.mouseClick(app.find(Popover), Qt.MouseButton.LeftButton, pos=QPoint(5, app.window.height() - 5))
    assert app.editor.hasFocus()
    assert app.pane.chat.options.system == ""
    app.click(app.pane.header.system)
    assert app.find(SystemPromptForm).box.text == "Be brief"
    app.press("Esc")
    app.click(app.pane.header.system)
    assert app.find(SystemPromptForm).box.text == ""


@pytest.mark.parametrize(("renamed", "title"), [("", "What is this?"), ("Mine", "Mine")])
def test_a_chat_that_starts_with_a_picture_takes_its_title_from_the_first_message(launch, model, renamed, title):
    app = launch()
    app.workspace.attach([png()])
    app.dialog(ReviewDialog)
    app.approve()
    assert app.pane.chat.title == "Pasted image"
    if renamed:
        app.say("/rename")
        app.say(renamed)
    app.say("What is this?")
    app.say("And more")
    assert [chat.title for chat in app.chats.conversations()] == [title]
