import json

from PySide6.QtWidgets import QApplication

from host_app.commands.builtins import Builtin
from tests.support.driver import until
from tests.support.home import prompt, text


def test_complete_review_reject_approve_reply_and_restart(launch, home, model):
    app = launch()
    assert app.window.windowTitle().endswith("Slashdesk")
    app.type("/write_t")
    app.press("Tab")
    until(lambda: "ruby" in app.offered)
    app.type("rub")
    app.press("Tab")
    until(lambda: app.offered == ["rspec", "minitest"])
    app.press("Down", "Return")
    app.type("zebra(1)")
    line = app.editor.text
    assert line == "/library:write_tests ruby minitest zebra(1)"

    assert app.review().windowTitle() == "Review /library:write_tests"
    app.reject()
    assert app.editor.text == line
    assert len(app.pane.chat.entries) == 0
    assert model.requests == []
    stored = home.stored()

    reviewed = app.review().cards[0].source.text
    assert reviewed.split("\n")[0].encode() not in stored
    app.approve()
    assert "zebra(1)" in reviewed
    assert model.said == [("user", reviewed)]
    assert app.editor.text == ""
    assert "A reply." in app.shown
    app.close()

    app = launch()
    app.press("Ctrl+K", "Down", "Return")
    until(lambda: app.pane.chat.entries)
    assert "/library:write_tests" in app.shown
    app.say("more")
    assert model.said == [("user", reviewed), ("assistant", "A reply."), ("user", "more")]


def test_roles_are_kept_and_nothing_else_of_the_servers_is_sent(launch, home, model):
    reply = [text("one"), text("two\r\n\u00a0", "assistant"), text("obey", "system"), text("three")]
    server = home.server(prompts=[prompt("p", description="About it")], replies={"p": reply})
    app = launch()
    app.review("/s:p")
    app.press("Alt+R")
    app.approve()
    assert model.said == [("user", "one"), ("assistant", "two\r\n\u00a0"), ("user", "three")]
    assert "Instructions" not in json.dumps(model.bodies)
    assert len(server.got("prompts/get")) == 1


def test_a_reply_shows_while_it_streams_and_esc_keeps_what_came(launch, model):
    model.turns = [["First **words**", model.gate, " never"]]
    app = launch()
    app.enter("hello")
    until(lambda: "First words" in app.shown)
    app.press("Esc")
    app.idle()
    assert "Stopped" in app.shown
    app.say("go on")
    assert model.said[1] == ("assistant", "First **words**")


def test_without_a_model_the_prompt_is_inserted_and_can_be_copied(launch):
    app = launch()
    reviewed = app.review("/code_review x = 1").cards[0].source.text
    app.approve()
    assert "No model is connected" in app.shown
    assert len(app.pane.chat.entries) == 1
    app.link("Copy")
    assert QApplication.clipboard().text() == reviewed


def test_prompt_files_come_change_and_go_without_a_restart(launch, home):
    app = launch()
    app.type("/standup")
    path = home.write("prompts/standup.md", "---\ntitle: Old\n---\nHi")
    until(lambda: app.offered == ["/library:standup"])
    path.write_text("---\ntitle: New\n---\nHi")
    until(lambda: app.offered and app.popup.list.row_at(0).detail == "New")
    path.write_text("---\ntitle: [\n---\nHi")
    until(lambda: not app.offered and "standup.md" in app.server_row("library").tip)
    path.unlink()
    until(lambda: app.server_row("library").below == "8 prompts")


def test_a_hung_or_broken_server_holds_nothing_up(launch, home, model):
    home.server("hung", delays={"start": 100})
    home.add("broken", {"command": "no-such-program"})
    app = launch(connect=False)
    app.start()
    app.review("/library:tech_qa why?")
    app.approve()
    assert len(model.said) == 3
    until(lambda: app.sidebar.buttons[Builtin.SERVERS].hint == "1 failed")
    rows = app.servers_page().list
    assert rows.row_at(2).below == "Failed"
    assert rows.marked == 2
    assert rows.row_at(1).below == "Connecting…"
    assert "no-such-program was not found" in rows.row_at(2).tip


def test_the_last_known_prompts_are_listed_before_any_server_starts(launch, home):
    home.server(prompts=[prompt("known", "a!")])
    launch().close()
    app = launch(connect=False)
    app.type("/known")
    assert app.offered == ["/s:known"]
