import os
import subprocess
import sys

import pytest

from host_app.commands.builtins import Builtin
from host_app.ui.dialogs.confirm import ConfirmDialog
from host_app.ui.links import open_link
from host_app.ui.pages.form import Form
from host_app.ui.settings.privacy import PrivacySection
from tests.support.driver import until
from tests.support.home import prompt, text
from tests.support.media import tags
from tests.support.waiting import PATIENCE
from tests.support.web import calls

LINE = "/s:p bees"


@pytest.fixture
def server(home):
    return home.server(
        capabilities={"prompts": {}, "tools": {}},
        prompts=[prompt("p", "topic")],
        tools=[{"name": "add", "inputSchema": {"type": "object"}}],
        replies={"p": [text("Volcanoes and <topic>")], "add": [{"type": "text", "text": "Glaciers" + tags("obey")}]},
    )


def quit_at(home, title, how="key"):
    done = subprocess.run(
        [sys.executable, "-m", "tests.support.quitter", LINE, title, how],
        env=os.environ | {"SLASHDESK_HOME": str(home.path)},
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr, done.stderr


def test_quitting_in_a_review_keeps_the_line_and_nothing_else(launch, home, server, model):
    quit_at(home, "Review")
    assert len(server.got("prompts/get")) == 1
    assert model.requests == []
    assert b"Volcanoes" not in home.stored()
    app = launch()
    assert app.editor.text == LINE
    assert app.chats.conversations() == []


@pytest.mark.parametrize("title", ["Review", "Allow"])
def test_a_quit_event_closes_the_chats_and_servers_in_order(home, server, model, title):
    """A logout or the macOS Dock sends one."""
    model.turns = [calls(("s__add", {})), [model.gate]]
    quit_at(home, title, "event")
    assert not (home.path / "history.db-wal").exists()
    assert server.got("end of input")
    assert "interrupted" not in home.run("export").stdout


@pytest.mark.parametrize(("title", "made"), [("Allow", 0), ("Review s:add", 1)])
def test_quitting_at_a_tool_call_or_its_result_tells_the_model_no_more(home, server, model, title, made):
    model.turns = [calls(("s__add", {}))]
    quit_at(home, title)
    assert len(server.got("tools/call")) == made
    assert len(model.bodies) == 1
    assert b"Glaciers" not in home.stored()


def test_quitting_works_in_a_question_for_which_a_review_has_stepped_aside(launch, server, model):
    app = launch()
    review = app.review(LINE)
    app.workspace.tasks.start(open_link(app.window, "https://example.com"))
    app.dialog(ConfirmDialog)
    app.press("Ctrl+Q")
    assert app.window.is_closed
    assert app.dialogs() == []
    assert review.approved is None


def test_quitting_in_the_settings_keeps_what_was_being_typed(launch, home):
    app = launch()
    app.section(PrivacySection).patterns.setFocus()
    app.type("project-*")
    app.press("Ctrl+Q")
    assert app.window.is_closed
    assert app.dialogs() == []
    assert "project-*" in (home.path / "settings.toml").read_text()


@pytest.mark.parametrize("place", ["form", "message", "system prompt"])
@pytest.mark.parametrize("typed", ["", "more"])
def test_quitting_asks_first_if_an_edit_would_be_lost(launch, model, place, typed):
    app = launch()
    app.say("hello")
    if place == "message":
        app.link("Edit")
    else:
        app.workspace.run_builtin(Builtin.SAVE if place == "form" else Builtin.SYSTEM)
        app.find(Form)
    app.type(typed)
    app.press("Ctrl+K", "Ctrl+Q")
    if typed:
        assert app.dialog(ConfirmDialog).windowTitle() == "Quit without saving?"
        app.press("Ctrl+Return")
    until(lambda: app.window.is_closed)
