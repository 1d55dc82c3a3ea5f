from contextlib import closing

import pytest

from host_app.commands.builtins import Builtin
from host_app.ui.chat.model_picker import ModelPicker
from host_app.ui.settings.model_facts import ModelFactsForm
from tests.support.driver import until
from tests.support.home import prompt, text, use_settings
from tests.support.web import Model, refusing


def picker_of(app):
    return until(lambda: [picker for picker in app.window.findChildren(ModelPicker) if picker.isVisible()])[0]


def rows(picker):
    return [picker.list.row_at(number).text for number in range(picker.list.count)]


def add_provider(home, name, url):
    settings = (home.path / "settings.toml").read_text()
    home.write("settings.toml", f'{settings}\n[providers.{name}]\nbase_url = "{url}/v1"')


def test_the_picker_searches_every_providers_list_and_puts_recent_models_first(launch, home, model, monkeypatch):
    use_settings(home, model, monkeypatch)
    with closing(Model()) as second:
        second.listed = [{"id": "big-coder", "context_length": 128_000}, {"id": "<b>small</b>"}]
        add_provider(home, "q", second.url)
        app = launch()
        assert second.requests == []
        app.press("Ctrl+L")
        picker = picker_of(app)
        expected = ["Recent", "one", "p", "mock", "other", "two", "q", "<b>small</b>", "big-coder"]
        until(lambda: rows(picker) == expected)
        app.type("Q COD")
        assert rows(picker) == ["q", "big-coder"]
        app.press("Return")
        app.say("hello")
        assert second.bodies[0]["model"] == "big-coder"
        until(lambda: "of 128k" in app.pane.header.meter.text())
    app.close()

    app = launch()
    app.press("Ctrl+L")
    assert rows(picker_of(app))[:3] == ["Recent", "one", "big-coder"]
    app.press("Down", "Down", "Return")
    assert app.pane.chat.options.model == "mock"


def test_a_provider_that_is_down_is_named_and_takes_a_typed_name(launch, home, model, monkeypatch, unused_port):
    use_settings(home, model, monkeypatch)
    add_provider(home, "down", f"http://127.0.0.1:{unused_port}")
    app = launch()
    app.click(app.pane.header.model)
    picker = picker_of(app)
    until(lambda: "cannot be reached" in picker.problem.text())
    app.enter("Unlisted")
    app.say("hello")
    assert model.bodies[-1]["model"] == "Unlisted"


def test_tuning_belongs_to_one_chat_and_a_refusal_of_it_has_a_way_on(launch, home, model):
    app = launch()
    app.press("Ctrl+L")
    fields = picker_of(app).tuning
    fields.effort.setCurrentText("High")
    fields.longest_reply.setFocus()
    app.type("2k")
    fields.temperature.setFocus()
    app.type("0,5x")
    assert "from 0 to 2" in fields.error.text()
    app.press("Esc")
    assert "High" in app.pane.header.model.text()
    model.turns = [refusing(400, {"error": {"message": "'temperature' is not supported with this model."}})]
    app.say("hello")
    assert model.bodies[0].items() >= {"reasoning_effort": "high", "temperature": 0.5, "max_tokens": 2000}.items()
    assert home.json("export")["conversations"][0]["options"]["temperature"] == 0.5
    app.link("Reset them and send")
    app.idle()
    assert "temperature" not in model.bodies[1]
    assert "A reply." in app.shown


def test_a_reply_is_regenerated_with_another_model(launch, home, model, monkeypatch):
    use_settings(home, model, monkeypatch)
    model.turns = [
        ["First", {"usage": {"prompt_tokens": 1200, "completion_tokens": 3, "prompt_cache_hit_tokens": 1000}}]
    ]
    app = launch()
    app.say("hello")
    assert "1,200 in, 1,000 cached, 3 out" in app.shown
    app.link("Try another model")
    picker_of(app)
    app.say("two")
    assert [body["model"] for body in model.bodies] == ["one", "two"]
    assert model.said == [("user", "hello")]
    assert "2 of 2" in app.shown


def test_the_users_facts_count_over_the_providers_until_they_are_cleared(launch, home, model, monkeypatch):
    use_settings(home, model, monkeypatch)
    model.listed = [{"id": "one", "context_length": 8000}]
    app = launch()
    app.say("hello")
    for typed, shown in [("4000", "of 4.0k"), ("", "of 8.0k")]:
        until(lambda: " of " in app.pane.header.meter.text())
        app.workspace.run_builtin(Builtin.MODEL_DETAILS)
        assert app.find(ModelFactsForm).fields.context.placeholderText() == "Auto: 8,000"
        app.clear()
        app.say(typed)
        until(lambda shown=shown: shown in app.pane.header.meter.text())


@pytest.mark.parametrize("refusal", ["one does not support tools", "'tools' : maximum number of items is 128", ""])
def test_a_model_that_cannot_take_the_tools_is_one_click_from_a_reply(launch, home, model, monkeypatch, refusal):
    use_settings(home, model, monkeypatch)
    home.server(
        capabilities={"prompts": {}, "tools": {}},
        prompts=[prompt("p")],
        tools=[{"name": "t", "inputSchema": {"properties": {}}}],
        replies={"p": [text("Go.")]},
    )
    app = launch()
    if refusal:
        model.turns = [refusing(400, {"error": refusal})]
    app.review("/s:p")
    if not refusal:
        home.write(
            "settings.toml", (home.path / "settings.toml").read_text().replace("one = {}", "one = {tools = false}")
        )
    app.approve()
    assert [body["tools"][0]["function"]["parameters"]["type"] for body in model.bodies] == ["object"] * bool(refusal)
    app.link("Send without tools")
    app.idle()
    assert "tools" not in model.bodies[-1]
    assert "A reply." in app.shown


def test_a_model_that_thinks_silently_shows_a_clock(launch, model):
    model.turns = [[model.gate, "Done"]]
    app = launch()
    app.enter("hello")
    until(lambda: "has been thinking for" in app.shown)
    model.gate.set()
    app.idle()
    assert "thinking" not in app.shown


def test_a_name_without_ollamas_default_tag_has_its_facts_and_is_marked_when_typed(launch, home, model, monkeypatch):
    use_settings(home, model, monkeypatch)
    model.listed = [{"id": "two:latest", "context_length": 2048}, {"id": "bigtwo"}]
    app = launch()
    app.press("Ctrl+L")
    until(lambda: rows(picker_of(app)) == ["Recent", "one", "p", "bigtwo", "two"])
    app.say("two")
    assert app.chat_services.model_choices.for_chat(app.pane.chat).context == 2048
