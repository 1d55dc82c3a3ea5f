from PySide6.QtCore import QPoint
from PySide6.QtGui import QContextMenuEvent, QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from host_app.domain.conversation import Reply, Typed
from tests.support.driver import until

ENTRIES = [Typed("question"), Reply("See [the guide](https://example.com/a).", "some-model", "complete")]


def is_drawn(view, name):
    """Whether the first button with this name has any ink."""
    after = QTextCursor(view.document())
    after.setPosition(view.document().find(name).selectionStart())
    before = QTextCursor(after)
    before.movePosition(QTextCursor.MoveOperation.Left)
    area = view.cursorRect(before).united(view.cursorRect(after)).adjusted(3, 3, -3, -3)
    picture = view.window().grab(area.translated(view.viewport().mapTo(view.window(), QPoint()))).toImage()
    return any(picture.pixelColor(x, y).lightness() < 200 for x in range(area.width()) for y in range(area.height()))


def point_in(view, words):
    return view.cursorRect(view.document().find(words)).center() - QPoint(5, 0)


def right_click(widget, point):
    QApplication.sendEvent(widget, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, widget.mapToGlobal(point)))


def items_of(menu):
    return {action.text().partition("\t")[0]: action for action in menu.actions() if action.text()}


def test_a_messages_buttons_show_on_hover_and_on_focus_and_the_last_replys_always(launch):
    app = launch()
    app.open_chat_of(ENTRIES)
    view = app.pane.transcript
    assert is_drawn(view, "Regenerate")
    assert not is_drawn(view, "Edit")
    QTest.mouseMove(view.viewport(), point_in(view, "question"))
    until(lambda: is_drawn(view, "Edit"))
    QTest.mouseMove(view.viewport(), point_in(view, "See"))
    until(lambda: not is_drawn(view, "Edit"))
    view.setFocus()
    app.press("Tab")
    assert is_drawn(view, "Copy message")


def test_select_all_marks_and_copies_only_the_chats_text(launch):
    app = launch()
    app.open_chat_of(ENTRIES)
    app.pane.transcript.setFocus()
    app.press("Ctrl+A", "Ctrl+C")
    assert [cursor.selectedText() for cursor in app.pane.transcript.selections()] == ["question", "See the guide."]
    assert QApplication.clipboard().text() == "question\nSee the guide."


def test_find_passes_over_the_names_of_buttons(launch):
    app = launch()
    app.open_chat_of([Typed("edit this"), Typed("edit that")])
    app.press("Ctrl+F")
    app.type("edit")
    until(lambda: app.pane.transcript.selected_entry() == 1)
    assert len(app.pane.transcript.extraSelections()) == 2


def test_the_context_menu_offers_a_links_address_and_the_entrys_buttons(launch):
    app = launch()
    app.open_chat_of(ENTRIES)
    view = app.pane.transcript
    right_click(view.viewport(), point_in(view, "the guide"))
    items = items_of(app.menu())
    assert not items["Copy"].isEnabled()
    assert {"Copy message", "Regenerate"} <= items.keys()
    items["Copy link address"].trigger()
    app.menu().close()
    assert QApplication.clipboard().text() == "https://example.com/a"


def test_a_fields_context_menu_is_the_apps_own(launch):
    app = launch()
    app.type("some words")
    app.press("Ctrl+A")
    right_click(app.editor.viewport(), QPoint(5, 5))
    items = items_of(app.menu())
    assert list(items) == ["Undo", "Redo", "Cut", "Copy", "Paste", "Select all"]
    items["Cut"].trigger()
    app.menu().close()
    assert app.editor.text == ""
    assert QApplication.clipboard().text() == "some words"
