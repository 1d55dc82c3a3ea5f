import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from host_app.commands.builtins import Builtin
from tests.support.disk import full_disk
from tests.support.driver import finish, spin, until


def titles(app):
    return [conversation.title for conversation in app.chats.conversations()]


def listed(app):
    rows = app.sidebar.chats.list
    return [rows.row_at(number).text for number in range(1, rows.count)]


def undo(app, title):
    buttons = app.workspace.undo_bars.buttons
    app.click(until(lambda: next((button for chat, button in buttons.items() if chat.title == title), None)))


@pytest.fixture
def app(launch):
    """Chat A is open, and the keys are on chat B in the list."""
    app = launch()
    app.window.resize(1000, 700)
    for title in "CBA":
        app.press("Ctrl+N")
        app.say(title)
    until(lambda: listed(app) == ["A", "B", "C"])
    app.sidebar.chats.list.setFocus()
    app.press("Down")
    return app


@pytest.mark.parametrize("is_held", [False, True])
def test_del_twice_or_held_deletes_one_chat(app, is_held):
    app.press("Del")
    until(lambda: listed(app) == ["A", "C"])
    if is_held:
        app.press("Down")
    again = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_Delete, Qt.KeyboardModifier.NoModifier, "", autorep=is_held)
    QApplication.sendEvent(QApplication.focusWidget(), again)
    spin(0.2)
    assert titles(app) == ["A", "C"]


def test_the_keys_stay_on_their_chat_while_the_list_changes(app):
    app.workspace.run_builtin(Builtin.PIN)
    until(lambda: "Today" in listed(app))
    app.press("Del")
    until(lambda: len(titles(app)) == 2)
    assert titles(app) == ["A", "C"]


def test_each_deletion_can_be_undone_by_itself(app):
    app.press("Del")
    until(lambda: listed(app) == ["A", "C"])
    app.press("Down", "Del")
    until(lambda: listed(app) == ["A"])
    undo(app, "B")
    until(lambda: listed(app) == ["A", "B"])
    undo(app, "C")
    until(lambda: listed(app) == ["A", "B", "C"])
    assert not app.workspace.undo_bars.isVisible()


def test_each_deletion_has_its_own_time(app, monkeypatch):
    app.press("Del")
    until(lambda: listed(app) == ["A", "C"])
    monkeypatch.setattr("host_app.session.chat.manager.UNDO_SECONDS", 0)
    app.press("Down", "Del")
    until(lambda: app.services.database.rows("SELECT title FROM conversations ORDER BY title") == [("A",), ("B",)])
    undo(app, "B")
    until(lambda: listed(app) == ["A", "B"])


@pytest.mark.parametrize("padding", ["", "filler " * 9000], ids=["short", "indexed in pieces"])
def test_an_erased_chat_leaves_no_text_on_disk(launch, home, model, monkeypatch, padding):
    monkeypatch.setattr("host_app.session.chat.manager.UNDO_SECONDS", 0)
    model.turns = [["Kept reply"], [padding, "qzxjreply"]]
    app = launch()
    app.window.resize(1000, 700)
    app.say("kept")
    app.press("Ctrl+N")
    app.review("/tech_qa qzxjquestion")
    app.approve()
    until(lambda: finish(app.chats.search("qzxjreply")))
    app.type("qzxjdraft")
    app.sidebar.chats.list.setFocus()
    app.press("Del")
    until(lambda: len(app.services.database.rows("SELECT 1 FROM conversations")) == 1)
    finish(app.chats.maintenance.finish())
    stored = home.stored()
    assert b"qzx" not in stored
    assert b"zxj" not in stored
    assert b"Kept reply" in stored
    assert app.services.database.rows("INSERT INTO search (search) VALUES ('integrity-check')") == []


def test_an_undo_that_the_disk_refuses_is_written_later(app, launch):
    app.press("Del")
    until(lambda: listed(app) == ["A", "C"])
    with full_disk():
        undo(app, "B")
        until(lambda: listed(app) == ["A", "B", "C"] and app.banner.isVisible())
    app.close()
    assert titles(launch()) == ["A", "B", "C"]
