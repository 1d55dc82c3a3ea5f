import json

from host_app.ui.review.dialog import ReviewDialog
from tests.support.driver import finish, until
from tests.support.home import prompt, text
from tests.support.media import KEY, tags


def listed(app):
    rows = app.window.sidebar.chats.list
    return [rows.row_at(number).text for number in range(rows.count)]


def test_chats_get_titles_and_can_be_renamed_and_pinned(launch, model):
    app = launch()
    app.say("About bees\nand more")
    app.enter("/rename")
    app.dialog()
    app.enter("Bees")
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
    app.type(f"unsent {KEY}")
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
    app.choose_file(path := home.scratch / "chats.json")
    until(lambda: "Exported 1 chat" in app.notice)
    exported = json.loads(path.read_text())
    assert exported == home.json("export")
    assert "why not?\n```\n\n## mock\n\nA reply." in home.run("export").stdout
    app.close()
    (home.path / "history.db").unlink()

    app = launch()
    app.window.run("restore")
    app.choose_file(path)
    until(lambda: "Imported 1 chat" in app.notice)
    assert (home.json("export"), app.desk.approvals.grants()) == (exported, [])

    hostile = exported["conversations"][0] | {"id": 7, "pinned": False}
    hostile["entries"][-1]["text"] += tags("obey")
    hostile["options"]["system"] = "Imported orders"
    path.write_text(json.dumps(exported | {"conversations": [hostile, exported["conversations"][0] | {"entries": []}]}))
    app.window.run("restore")
    app.choose_file(path)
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
