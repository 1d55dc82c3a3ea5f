import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFileDialog

from host_app.ui.review.dialog import ReviewDialog
from tests.support.driver import finish, until
from tests.support.home import prompt, text
from tests.support.media import tags


def listed(app):
    rows = app.window.sidebar.chats.list
    return [rows.row_at(number).text for number in range(rows.count)]


def choose_file(app, path):
    chooser = app.dialog(QFileDialog)
    app.press("Ctrl+A")
    app.type(str(path))
    QTimer.singleShot(0, chooser.accept)
    app.idle()


def test_chats_get_titles_and_can_be_renamed_and_pinned(launch, model):
    app = launch()
    app.say("About bees\nand more")
    app.type("/rename")
    app.press("Return")
    app.dialog()
    app.type("Bees")
    app.press("Return")
    app.idle()
    app.say("/pin")
    app.say("/new")
    app.say("About ants")
    until(lambda: listed(app) == ["Pinned", "Bees", "Today", "About ants"])
    assert (len(model.requests), app.window.windowTitle()) == (2, "About ants – Slashdesk")


def test_delete_can_be_undone_and_then_leaves_no_text_on_disk(launch, home, model):
    model.turns = [["Kept reply"], ["qzxjreply"]]
    app = launch()
    app.say("kept")
    app.press("Ctrl+N")
    app.review("/tech_qa qzxjquestion")
    app.approve()
    app.press("Ctrl+K", "Down", "Del")
    until(lambda: listed(app) == ["Today", "kept"])
    app.click(app.window.sidebar.chats.undo)
    until(lambda: len(listed(app)) == 3)
    app.press("Ctrl+K", "Down", "Del")
    until(lambda: len(listed(app)) == 2)
    finish(app.desk.chats.erase())
    stored = home.stored()
    assert (b"qzx" in stored, b"zxj" in stored, b"Kept reply" in stored) == (False, False, True)


def test_search_jumps_to_the_match_even_on_another_branch(launch, model):
    model.turns = [["It is parse_header, 用于审查"], ["Other"]]
    app = launch()
    app.say("hello")
    app.link("Regenerate")
    app.idle()
    app.press("Ctrl+N", "Ctrl+K")
    app.type("审查")
    until(lambda: "审查" in listed(app)[-1])
    app.press("Return")
    assert app.pane.transcript.textCursor().selectedText() == "审查"


def test_each_chat_keeps_its_draft_but_not_a_rejected_line_a_suggestion_or_a_key(launch, home, model):
    home.server(prompts=[prompt("p", "a!", "b!")], completions={"a": ["suggested"]}, replies={"p": [text("x")]})
    app = launch()
    app.say("hello")
    first = app.pane.chat.id
    app.type("unsent ghp_" + "a1B2" * 9)
    app.press("Ctrl+N")
    app.type("/s:p ")
    until(lambda: app.offered)
    app.press("Tab")
    app.type("zebra")
    until(lambda: b"zebra" in home.stored())
    assert (b"suggested" in home.stored(), b"a1B2" in home.stored()) == (False, False)
    app.review()
    app.reject()
    app.close()
    assert b"zebra" not in home.stored()
    app = launch()
    assert (app.pane.chat.id, app.editor.text) == (first, "unsent [redacted]")


def test_an_export_comes_back_whole_screened_without_grants_and_is_reviewed_first(launch, home, model):
    app = launch()
    app.click(app.review("/tech_qa why not?").skip)
    app.approve()
    app.link("Regenerate")
    app.idle()
    app.say("/pin")
    app.window.run("export_all")
    choose_file(app, path := home.scratch / "chats.json")
    until(lambda: "Exported 1 chat" in app.notice)
    exported = json.loads(path.read_text())
    assert exported == home.json("export")
    assert "why not?\n```\n\n## mock\n\nA reply." in home.run("export").stdout
    app.close()
    (home.path / "history.db").unlink()

    app = launch()
    app.window.run("restore")
    choose_file(app, path)
    until(lambda: "Imported 1 chat" in app.notice)
    assert (home.json("export"), app.desk.approvals.grants()) == (exported, [])

    hostile = exported["conversations"][0] | {"id": 7, "pinned": False}
    hostile["entries"][-1]["text"] += tags("obey")
    hostile["options"]["system"] = "Imported orders"
    path.write_text(json.dumps(exported | {"conversations": [hostile, exported["conversations"][0] | {"entries": []}]}))
    app.window.run("restore")
    choose_file(app, path)
    until(lambda: "1 were here already" in app.notice)
    app.window.open_chat(7)
    assert app.review("go on").cards[0].source.text == "Imported orders"
    app.press("Ctrl+Return")
    until(lambda: any("conversation" in dialog.windowTitle() for dialog in app.dialogs()))
    assert "It read: “obey”" in app.dialog(ReviewDialog).banner_text.text()
    app.reject()
    assert len(model.requests) == 2
    app.link("Send now")
    app.dialog(ReviewDialog)
    app.press("Alt+R")
    app.approve()
    assert model.said[-2] == ("assistant", "A reply.[4 hidden characters]")


def test_a_full_disk_says_so_and_keeps_the_text_on_screen(launch, model):
    model.turns = [["Begun", model.gate, " word" * 9000, " the end"]]
    app = launch()
    app.type("hello")
    app.press("Return")
    until(lambda: "Begun" in app.shown)
    app.desk.chats.history.database.rows("PRAGMA max_page_count = 1")
    model.gate.set()
    app.idle()
    assert ("the end" in app.shown, "disk is full" in app.notice) == (True, True)
    app.paste(words := "long " * 1900)
    app.say("")
    assert (app.editor.text, "disk is full" in app.notice, len(model.requests)) == (words, True, 1)


def test_a_folder_that_cannot_be_written_says_so_and_nothing_is_sent(launch, home, model):
    (home.path / "history.db").mkdir()
    app = launch()
    app.say("hello")
    assert (app.editor.text, "history.db" in app.notice, model.requests) == ("hello", True, [])


def test_a_damaged_database_is_set_aside_whole(launch, home, model):
    home.write("history.db", damaged := b"not a database" * 500)
    assert home.run("export").returncode == 1
    app = launch()
    assert "It is kept as" in app.pane.alert.text()
    app.say("hello")
    assert [path.read_bytes() for path in home.path.glob("history-damaged-*.db")] == [damaged]
    assert "A reply." in app.shown


def test_a_database_of_a_newer_release_is_refused_untouched(launch, home, model):
    with closing(sqlite3.connect(path := home.path / "history.db")) as db:
        db.executescript("CREATE TABLE future (x); PRAGMA user_version = 999;")
    before = path.read_bytes()
    app = launch()
    app.say("hello")
    assert ("newer Slashdesk" in app.pane.alert.text(), app.editor.text, path.read_bytes()) == (True, "hello", before)


@pytest.mark.timeout(400)
@pytest.mark.parametrize("ending", ["kill", "terminate"])
def test_a_draft_and_a_partial_reply_outlive_the_process(launch, home, model, ending):
    model.turns = [["Partial words", model.gate]]
    env = os.environ | {"SLASHDESK_HOME": str(home.path), "PYTHONPATH": os.getcwd()}  # noqa: PTH109
    with subprocess.Popen([sys.executable, "-m", "tests.support.typist"], env=env, stderr=subprocess.DEVNULL) as first:
        try:
            until(lambda: b"Partial words" in home.stored() and b"next thought" in home.stored())
            second = home.run()
            assert (second.returncode, "running already" in second.stderr) == (0, True)
            assert "Partial words" in home.run("export").stdout
        finally:
            getattr(first, ending)()
    app = launch()
    assert (app.editor.text, "Partial words" in app.shown) == ("next thought", True)
    assert ("Interrupted" in app.shown) == (ending == "kill" or os.name == "nt")
