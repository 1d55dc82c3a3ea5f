import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support.driver import until
from tests.support.home import SUPPORT


def test_a_full_disk_says_so_and_keeps_the_text_on_screen(launch, model):
    model.turns = [["Begun", model.gate, " word" * 9000, " the end"]]
    app = launch()
    app.enter("hello")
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
    env = os.environ | {"SLASHDESK_HOME": str(home.path)}
    with subprocess.Popen([sys.executable, "-P", SUPPORT / "typist.py"], env=env, stderr=subprocess.DEVNULL) as first:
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
