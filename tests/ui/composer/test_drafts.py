import pytest

from host_app.ui.chat.text_forms import SystemPromptForm
from host_app.ui.review.dialog import ReviewDialog
from tests.support.driver import until
from tests.support.home import prompt, text
from tests.support.media import KEY


@pytest.fixture
def server(home):
    return home.server(
        prompts=[prompt("p", "topic!"), prompt("q", "topic!"), prompt("login", "user!", "password!")],
        completions={"topic": ["glaciers"]},
        replies={"p": [text("The server's words")]},
    )


def after_restart(app, launch):
    app.close()
    return launch()


@pytest.mark.parametrize("is_typed_later", [False, True])
def test_an_accepted_suggestion_comes_back_as_typed(launch, server, is_typed_later):
    app = launch()
    app.type("/s:p gla")
    until(lambda: app.offered)
    app.press("Tab")
    if is_typed_later:
        app.clear()
        app.type("/s:q glaciers")
    app.type(" and how they move")
    typed = app.editor.text
    assert after_restart(app, launch).editor.text == typed


@pytest.mark.parametrize(
    "draft",
    [
        "My file starts with -----BEGIN RSA PRIVATE KEY----- and the tool refuses it. What is wrong with the key?",
        "Why does next_token = tokens2List fail?",
    ],
)
def test_what_only_resembles_a_secret_comes_back(launch, draft):
    app = launch()
    app.type(draft)
    assert after_restart(app, launch).editor.text == draft


@pytest.mark.parametrize(
    ("typed", "secret", "saved"),
    [
        ("/s:login alice correct-horse", "correct-horse", "/s:login alice [redacted]"),
        ('/s:login password="correct horse" alice', "horse", "/s:login password=[redacted] alice"),
        ("/gone:login password=correct-horse alice", "correct-horse", "/gone:login password=[redacted] alice"),
        (f"Is {KEY} still valid?", KEY, "Is [redacted] still valid?"),
    ],
)
def test_a_secret_is_never_saved_and_the_user_is_told(launch, home, server, typed, secret, saved):
    app = launch()
    app.type(typed)
    until(lambda: app.services.drafts.get(None))
    assert secret.encode() not in home.stored()
    until(lambda: "saved without the key" in app.composer.draft_note.text())
    app = after_restart(app, launch)
    assert app.editor.text == saved
    assert "was not saved" in app.composer.draft_note.text()
    app.clear()
    until(lambda: not app.composer.draft_note.isVisible())


def test_a_chip_masks_what_the_draft_leaves_out(launch, server):
    app = launch()
    app.type(f"/s:login {KEY} correct-horse")
    assert [words for words, _ in app.composer.chips.chips] == ["user: ••••••••", "password: ••••••••"]


def test_each_chat_keeps_its_own_draft_whole_while_the_app_runs(launch, model):
    app = launch()
    app.say("hello")
    first = app.pane.chat.id
    app.type(f"unsent {KEY}")
    app.press("Ctrl+N")
    assert app.editor.text == ""
    app.pane.open_chat(first)
    assert app.editor.text == f"unsent {KEY}"
    app = after_restart(app, launch)
    assert app.pane.chat.id == first
    assert app.editor.text == "unsent [redacted]"


def test_a_rejected_line_stays_the_draft_and_the_servers_text_is_not_stored(launch, home, server):
    app = launch()
    app.review("/s:p bees")
    app.reject()
    assert after_restart(app, launch).editor.text == "/s:p bees"
    assert b"server's words" not in home.stored()


def test_typing_before_the_history_has_opened_does_not_overwrite_the_stored_draft(launch, home):
    home.write("drafts/0.txt", "From last time")
    app = launch(connect=False)
    app.type("new")
    until(lambda: "new" in app.services.drafts.get(None))
    app.start()
    assert app.editor.text == "From last time\nnew"


def test_a_starter_takes_the_typed_text_as_its_argument(launch):
    app = launch()
    app.type("Why is the sky blue?")
    app.click(app.pane.welcome.starters[1])
    assert app.editor.text == "/library:tech_qa Why is the sky blue?"


def test_tab_and_space_leave_the_text_as_it_is(launch):
    app = launch()
    app.type("Why is the sky blue?")
    app.press("Tab", "Space")
    assert app.editor.text == "Why is the sky blue?"


def test_run_again_does_not_replace_a_draft(launch, server):
    app = launch()
    app.review("/s:p bees")
    app.approve()
    app.type("A thought")
    app.link("Run again")
    until(lambda: "would replace your draft" in app.notice)
    assert app.editor.text == "A thought"


def test_attached_resources_keep_their_names_in_the_sentence(launch, home, model):
    uris = ["file:///a.md", "file:///b.md"]
    replies = {uri: [{"uri": uri, "text": "Words"}] for uri in uris}
    home.server(capabilities={"resources": {}}, resources=[{"uri": uri} for uri in uris], replies=replies)
    app = launch()
    app.type("Compare @s:file:///a.md with @s:file:///b.md and tell me")
    for _ in uris:
        app.review()
        app.approve()
    app.say("")
    assert model.said[-1] == ("user", "Compare file:///a.md with file:///b.md and tell me")


def test_a_password_stays_out_of_the_draft_when_its_server_goes(launch, home, server):
    app = launch()
    app.type("/s:login alice correct-horse")
    home.add("s", server.entry | {"disabled": True})
    until(lambda: not app.composer.line)
    assert after_restart(app, launch).editor.text == "/s:login alice [redacted]"


def test_a_password_that_filled_a_template_does_not_stay_in_the_sentence(launch, home):
    uri = "db://alice/correct-horse"
    home.server(
        capabilities={"resources": {}},
        resourceTemplates=[{"uriTemplate": "db://{user}/{password}", "name": "Rows"}],
        replies={uri: [{"uri": "db://rows", "text": "Rows"}]},
    )
    app = launch()
    app.enter("Look at @s:db://{user}/{password} alice correct-horse")
    app.dialog()
    app.press("Ctrl+Return")
    app.dialog(ReviewDialog)
    app.approve()
    assert app.editor.text == "Look at db://{user}/{password} alice [redacted]"


def test_a_new_chats_system_prompt_waits_with_its_draft(launch, model):
    app = launch()
    app.enter("/system")
    app.find(SystemPromptForm)
    app.type("Be brief")
    app.approve()
    app = after_restart(app, launch)
    app.say("hello")
    assert model.said[0] == ("system", "Be brief")
    assert after_restart(app, launch).pane.chat.options.system == ""
