import os
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from host_app.domain.conversation import Typed
from host_app.domain.errors import FileError
from host_app.store.drafts import Drafts
from host_app.ui.dialogs.confirm import ConfirmDialog
from host_app.ui.review.tool_call import CallDialog
from tests.support.disk import damage, full_disk, page_holding, root_page
from tests.support.driver import finish, spin, until
from tests.support.home import prompt, text
from tests.support.web import calls


@pytest.fixture
def replying(launch, model):
    model.turns = [["Begun", model.gate, " word" * 9000, " the end"]]
    app = launch()
    app.enter("hello")
    until(lambda: "Begun" in app.shown)
    return app


def test_what_a_full_disk_refused_is_saved_once_there_is_room(replying, launch, home, model):
    app = replying
    with full_disk():
        model.gate.set()
        app.idle()
        app.say("next thought")
        spin(0.7)  # The draft's time comes.
        told = app.banner.text()
    assert "the end" in app.shown
    assert "is full" in app.notice
    assert app.editor.text == "next thought"
    assert len(model.bodies) == 1
    until(
        lambda: "the end" in home.run("export").stdout and app.services.drafts.get(app.pane.chat.id) == "next thought"
    )
    assert "not saved yet" in told
    until(lambda: not app.banner.isVisible())


def test_quitting_with_unsaved_text_asks(replying, launch, model):
    app = replying
    with full_disk():
        model.gate.set()
        app.idle()
        app.type("next thought")
        app.press("Ctrl+Q")
        assert not app.window.is_closed
        assert app.dialog().windowTitle() == "Quit without saving?"
        app.reject()
    app.press("Ctrl+Q")
    assert app.window.is_closed
    app.close()
    app = launch()
    assert "the end" in app.pane.chat.entries[-1].text
    assert app.editor.text == "next thought"


def test_the_user_may_quit_all_the_same_and_a_dialog_stays_until_then(launch):
    app = launch()
    with full_disk():
        review = app.review("/tech_qa why?")
        app.press("Ctrl+Q")
        app.dialog(ConfirmDialog)
        assert not review.isVisible()
        app.press("Esc")
        assert app.dialog(type(review)) is review
        app.press("Ctrl+Q")
        app.dialog(ConfirmDialog)
        app.press("Ctrl+Return")
        until(lambda: app.window.is_closed)


def test_nothing_is_written_indexed_or_erased_on_the_windows_thread(launch, home, model, monkeypatch):
    writers = set()
    connect, write_draft = sqlite3.connect, Drafts.set

    def note_writer(statement):
        if statement.startswith(("INSERT", "UPDATE", "DELETE", "REPLACE", "PRAGMA wal_checkpoint")):
            writers.add(threading.current_thread())

    def connect_and_watch(*arguments, **options):
        db = connect(*arguments, **options)
        db.set_trace_callback(note_writer)
        return db

    monkeypatch.setattr(sqlite3, "connect", connect_and_watch)
    monkeypatch.setattr(Drafts, "set", lambda *arguments: note_writer("INSERT") or write_draft(*arguments))
    home.server(
        capabilities={"prompts": {}, "tools": {}},
        prompts=[prompt("p")],
        tools=[{"name": "read", "inputSchema": {"type": "object"}}],
        replies={"p": [text("Read it.")], "read": [{"type": "text", "text": "审查" * 30_000}]},
    )
    model.turns = [calls(("s__read", {}))]
    app = launch()
    app.review("/s:p")
    app.press("Ctrl+Return")
    app.click(app.dialog(CallDialog).buttons["always"])
    app.idle()
    app.say("more")
    app.link("Regenerate")
    app.idle()
    app.link("Previous")
    for line in ("/pin", "/forget", "/delete"):
        app.say(line)
    until(lambda: not app.pane.chat.id)
    app.close()
    assert writers
    assert threading.main_thread() not in writers


@pytest.mark.parametrize("table", ["lines", "uses", "blobs", "tool_pins", "search_data"])
def test_a_damaged_side_table_loses_no_chat_and_its_notice_stays(launch, home, model, table):
    app = launch()
    app.say("About bees")
    app.close()
    path = home.path / "history.db"
    damage(path, root_page(path, table))
    app = launch()
    app.pane.open_chat(app.chats.conversations()[0].id)
    with pytest.raises(FileError):
        app.services.database.rows(f"SELECT * FROM {table}")
    until(lambda: "1 chat could be recovered" in app.banner.text())
    app.say("/no-such-command")
    app.clear()
    app.say("more")
    assert model.said == [("user", "About bees"), ("assistant", "A reply."), ("user", "more")]
    (kept,) = home.path.glob("history-damaged-*.db")
    assert str(kept) in app.banner.text()


def test_a_folder_that_cannot_be_written_says_so_and_nothing_is_sent(launch, home, model):
    (home.path / "history.db").mkdir()
    app = launch()
    app.say("hello")
    assert app.editor.text == "hello"
    assert "history.db" in app.notice
    assert model.requests == []


def test_a_damaged_database_is_set_aside_whole(launch, home, model):
    home.write("history.db", damaged := b"not a database" * 500)
    assert home.run("export").returncode == 1
    app = launch()
    assert "The damaged file is kept as" in app.banner.text()
    app.say("hello")
    assert [path.read_bytes() for path in home.path.glob("history-damaged-*.db")] == [damaged]
    assert "A reply." in app.shown


def test_a_database_of_a_newer_release_is_refused_untouched(launch, home, model):
    with closing(sqlite3.connect(path := home.path / "history.db")) as db:
        db.executescript("CREATE TABLE future (x); PRAGMA user_version = 999;")
    before = path.read_bytes()
    app = launch()
    app.say("hello")
    assert "newer Slashdesk" in app.banner.text()
    assert app.editor.text == "hello"
    assert path.read_bytes() == before


@pytest.mark.timeout(400)
@pytest.mark.parametrize("ending", ["kill", "terminate"])
def test_a_draft_and_a_partial_reply_outlive_the_process(launch, home, model, ending):
    model.turns = [["Partial words", model.gate]]
    env = os.environ | {"SLASHDESK_HOME": str(home.path)}
    with subprocess.Popen([sys.executable, "-m", "tests.support.typist"], env=env, stderr=subprocess.DEVNULL) as first:
        try:
            until(lambda: b"Partial words" in home.stored() and b"next thought" in home.stored())
            second = home.run()
            assert second.returncode == 0
            assert "running already" in second.stderr
            assert "Partial words" in home.run("export").stdout
        finally:
            getattr(first, ending)()
    app = launch()
    assert app.editor.text == "next thought"
    assert "Partial words" in app.shown
    assert ("Interrupted" in app.shown) == (ending == "kill" or os.name == "nt")


def test_opening_a_chat_with_a_damaged_message_recovers_the_rest_and_marks_the_gap(launch, home, model):
    app = launch()
    app.open_chat_of([Typed("The first."), Typed("Long. " * 2000 + "Doomed" + " Long." * 2000), Typed("The last.")])
    conversation = app.pane.chat.id
    finish(app.chats.maintenance.finish())
    app.close()
    damage(home.path / "history.db", page_holding(home.path / "history.db", "Doomed"))
    app = launch()
    app.pane.open_chat(conversation)
    until(lambda: "Messages are missing in 1 place" in app.banner.text())
    until(lambda: "Something is missing here" in app.shown)
    assert "The first." in app.shown
    assert "The last." in app.shown
    assert not app.notice
