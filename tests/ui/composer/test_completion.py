import pytest

from host_app.ui.dialogs.confirm import ConfirmDialog
from host_app.ui.settings.privacy import PrivacySection
from tests.support.driver import spin, until
from tests.support.home import prompt, text
from tests.support.media import KEY

HOLD = {"completion/complete": "hold"}


@pytest.fixture
def server(home):
    return home.server(
        prompts=[prompt("p", "a!", "b!", "c")],
        completions={"a": ["python", "php", "pyside", "New York"], "b": ["bee"], "c": ["sea"]},
        replies={"p": [text("<a> <b>")]},
    )


def asked(server):
    return [params["argument"]["value"] for params in server.params("completion/complete")]


def settled(app):
    until(lambda: app.offered and "Asking" not in app.popup.status.text())
    return app.offered


def test_entering_an_argument_asks_with_the_others_as_context(launch, server):
    app = launch()
    app.type("/s:p ")
    assert settled(app) == ["python", "php", "pyside", "New York", "c="]
    assert app.popup.status.text() == "4 of 4 from s"
    app.press("Down", "Down", "Down", "Tab")
    assert settled(app)[0] == "bee"
    assert app.editor.text == '/s:p "New York" '
    assert server.params("completion/complete")[-1] == {
        "ref": {"type": "ref/prompt", "name": "p"},
        "argument": {"name": "b", "value": ""},
        "context": {"arguments": {"a": "New York"}},
    }


def test_enter_runs_the_line_as_typed_and_a_blank_optional_is_left_out(launch, server):
    app = launch()
    app.type("/s:p x y c=")
    assert settled(app) == ["sea"]
    app.review()
    assert server.params("prompts/get")[0]["arguments"] == {"a": "x", "b": "y"}


def test_a_burst_sends_its_last_text_and_a_cached_answer_sends_nothing(launch, server):
    app = launch()
    app.type("/s:p ")
    settled(app)
    app.type("pysid")
    assert settled(app) == ["pyside"]
    assert asked(server) == ["", "pysid"]
    app.press(*["Backspace"] * 5)
    assert app.popup.status.text() == "4 of 4 from s"
    assert asked(server) == ["", "pysid"]


def test_a_list_change_clears_the_cache(launch, server):
    app = launch()
    app.type("/s:p ")
    settled(app)
    server.notify(completions={"a": ["fresh"]})
    until(lambda: app.offered[:1] == ["fresh"])


def test_the_cached_answer_is_narrowed_until_the_servers_own_order_wins(launch, server):
    app = launch()
    app.type("/s:p ")
    settled(app)
    server.change(faults=HOLD, completions={"a": {"values": ["numpy", "python"], "total": 40, "hasMore": True}})
    app.type("py")
    assert app.offered == ["python", "pyside"]
    server.change(faults={})
    assert settled(app) == ["numpy", "python"]
    assert app.popup.status.text() == "2 of 40 from s · more available"


def test_a_superseded_request_is_cancelled_and_its_answer_never_shows(launch, server):
    server.change(faults=HOLD)
    app = launch()
    app.type("/s:p ph")
    until(lambda: asked(server)[-1:] == ["ph"])
    app.press("Backspace")
    app.type("ys")
    until(lambda: asked(server)[-1:] == ["pys"])
    until(lambda: server.was_cancelled(server.got("completion/complete")[-2]))
    server.change(faults={})
    until(lambda: app.offered)
    assert app.offered == ["pyside"]


def test_a_failing_server_says_so_and_typing_goes_on(launch, server):
    server.change(faults={"completion/complete": "error"})
    app = launch()
    app.type("/s:p x")
    until(lambda: "It went wrong" in app.popup.status.text())
    assert app.review(" y").cards[0].source.text == "x y"


def test_more_than_a_hundred_suggestions_are_cut_with_a_word(launch, server):
    server.change(completions={"a": {"values": [f"v{number}" for number in range(150)]}})
    app = launch()
    app.type("/s:p v")
    assert len(settled(app)) == 100
    assert "more available" in app.popup.status.text()


def test_the_form_uses_the_same_popup(launch, server):
    app = launch()
    app.type("/s:p x ")
    app.press("Ctrl+E")
    assert settled(app) == ["bee"]
    app.press("Tab")
    assert app.editor.text == "/s:p x bee"


def test_sensitive_suggestions_are_masked_until_revealed_and_never_stored(launch, home, server):
    home.write("settings.toml", 'mask = ["falcon"]')
    server.change(completions={"a": ["ann@corp.example", KEY, "Project Falcon", "plain"]})
    app = launch()
    app.type("/s:p ")
    assert settled(app)[:4] == ["••••••••"] * 3 + ["plain"]
    app.press("Tab")
    assert app.editor.text == "/s:p "
    assert app.offered[0] == "ann@corp.example"
    app.close()
    assert b"corp.example" not in home.stored()


@pytest.mark.parametrize("value", [KEY, "sk-", "two\nlines", "x" * 1001], ids=["key", "prefix", "lines", "long"])
def test_a_private_value_leaves_neither_as_value_nor_as_context(launch, server, value):
    app = launch()
    app.type("/s:p ")
    settled(app)
    app.paste(value)
    assert app.composer.line.values == {"a": value}
    assert "Asking" not in app.popup.status.text() or not app.popup.isVisible()
    app.type(" ")
    assert settled(app)[0] == "bee"
    assert asked(server) == ["", ""]
    assert not server.params("completion/complete")[-1].get("context", {}).get("arguments")


@pytest.mark.parametrize("reason", ["no capability", "switched off"])
def test_a_server_that_must_not_be_asked_is_not(launch, home, server, reason):
    if reason == "no capability":
        server.change(capabilities={"prompts": {}})
    app = launch()
    if reason == "switched off":
        section = app.section(PrivacySection)
        section.server.setCurrentText("s")
        until(section.completions.isVisible)
        app.click(section.completions)
        app.reject()
    app.type("/s:p ")
    assert app.offered == ["c="]
    app.review("x y")
    assert asked(server) == []
    assert not server.got("tools/list")


def test_a_secret_goes_to_an_outside_server_only_after_a_question(launch, home, server):
    app = launch()
    app.enter(f"/s:p x {KEY}")
    assert app.dialog(ConfirmDialog).windowTitle() == "Send a secret to s?"
    app.reject()
    assert not server.got("prompts/get")
    app.press("Return")
    app.dialog(ConfirmDialog)
    app.press("Ctrl+Return")
    assert until(lambda: server.params("prompts/get"))[0]["arguments"]["b"] == KEY


def test_broken_settings_mask_every_suggestion_instead_of_raising_in_a_paint(launch, home):
    home.server(prompts=[prompt("p", "a!")], completions={"a": ["project-x"]})
    app = launch()
    app.type("/s:p ")
    until(lambda: app.offered == ["project-x"])
    home.write("settings.toml", "mask = [")
    assert app.offered == ["••••••••"]
    assert not app.popup.list.grab().isNull()


def test_a_server_whose_completions_are_off_is_never_asked(launch, home):
    server = home.server(prompts=[prompt("p", "a!")], completions={"a": ["x"]}, replies={"p": [text("Words")]})
    home.write("settings.toml", "[servers.s]\ncompletions = false")
    app = launch()
    app.type("/s:p x")
    spin(0.3)
    app.review()
    assert server.got("completion/complete") == []
