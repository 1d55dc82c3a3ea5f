import threading

import pytest

from host_app.commands.builtins import Builtin
from host_app.domain.endpoint import Endpoint
from host_app.store.credentials import Credentials
from host_app.store.settings import SettingsFile
from host_app.ui.chat.text_forms import SystemPromptForm
from host_app.ui.dialogs.confirm import ConfirmDialog
from host_app.ui.settings.models import ModelsSection
from host_app.ui.settings.provider_form import ProviderForm
from host_app.ui.widgets.buttons import Button
from tests.support.driver import spin, until
from tests.support.home import block, prompt, text, use_settings
from tests.support.media import b64, wav
from tests.support.web import anthropic_text, anthropic_turn


def test_a_runtime_is_looked_for_only_on_request_then_tested_and_used(launch, home, model, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.setattr("host_app.models.presets.LOOKED_FOR", [Endpoint("Ollama", "openai", f"{model.url}/v1")])
    app = launch()
    app.say("hello")
    assert model.requests == []
    app.link("Connect a model")
    page = app.find(ModelsSection)
    until(lambda: "Ollama" in page.use_buttons and page.use_buttons["Ollama"].isVisible())
    app.click(page.use_buttons["Ollama"])
    form = app.find(ProviderForm)
    until(lambda: form.test_result.text() == "Connected. Found 2 models.")
    form.key.setText("opensesame")
    app.click(form.main_button)
    until(lambda: "no keyring" in page.notice.text())
    app.reject()
    app.link("Send now")
    app.idle()
    assert model.bodies[-1]["model"] == "mock"
    assert model.requests[-1].headers["authorization"] == "Bearer opensesame"
    assert "opensesame" not in home.run("export", "--json").stdout + (home.path / "settings.toml").read_text()


def test_each_chat_has_its_own_model_and_system_prompt(launch, home, model, monkeypatch):
    use_settings(home, model, monkeypatch)
    app = launch()
    app.click(app.pane.header.model)
    app.enter("two")
    app.workspace.run_builtin(Builtin.SYSTEM)
    app.find(SystemPromptForm)
    app.type("Be brief.")
    app.approve()
    app.say("first")
    first = app.pane.chat.id
    app.press("Ctrl+N")
    app.say("second")
    assert model.bodies[-1]["model"] == "one"
    assert model.said[0][0] == "user"
    app.close()
    app = launch()
    app.pane.open_chat(first)
    app.say("again")
    assert model.bodies[-1]["model"] == "two"
    assert model.said[0] == ("system", "Be brief.")


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_turns_that_the_host_has_to_add_are_shown(launch, home, model, monkeypatch, api):
    use_settings(home, model, monkeypatch, api)
    home.server(prompts=[prompt("p")], replies={"p": [text("one", "assistant"), text("two", "assistant")]})
    model.turns = [anthropic_turn(anthropic_text("A reply."))] if api == "anthropic" else []
    app = launch()
    app.review("/s:p")
    app.approve()
    assert model.said[0][0] == "user"
    assert model.said[-1][0] == "user"
    assert app.shown.count("Added by Slashdesk") == 2
    assert "A reply." in app.shown


def test_content_that_the_model_cannot_take_is_named_before_sending(launch, home, model, monkeypatch):
    use_settings(home, model, monkeypatch, facts='inputs = ["image"]')
    home.server(prompts=[prompt("p")], replies={"p": [block(type="audio", data=b64(wav()), mimeType="audio/wav")]})
    app = launch()
    app.review("/s:p")
    app.press("Ctrl+Return")
    assert app.dialog(ConfirmDialog).windowTitle() == "Send without the media?"
    app.reject()
    assert model.requests == []
    app.link("Send now")
    app.dialog(ConfirmDialog)
    app.approve()
    app.say("more")
    assert model.said[0] == ("user", "[audio left out]")


def test_an_endpoint_that_trims_is_found_out_and_does_not_fool_the_meter(launch, model):
    model.turns = [["Hi", {"usage": {"prompt_tokens": 1195, "completion_tokens": 5}}]]
    app = launch()
    app.paste("word " * 4000)
    app.say("")
    assert "it may have dropped some" in app.shown
    until(lambda: app.pane.header.meter.text() == "5.0k tokens")


def test_retry_after_a_cut_stream_keeps_what_came_as_a_branch(launch, model):
    model.turns = [["Half a", "CUT"]]
    app = launch()
    app.say("hello")
    assert "ended before the reply did" in app.shown
    app.link("Retry")
    app.idle()
    assert model.said == [("user", "hello")]
    assert "A reply." in app.shown
    assert "Half a" not in app.shown
    app.link("Previous")
    assert "Half a" in app.shown


def test_a_system_prompt_set_in_an_empty_chat_waits_for_it(launch, model):
    app = launch()
    app.say("first")
    first = app.pane.chat.id
    app.press("Ctrl+N")
    app.set_options(system="Be brief.")
    app.pane.open_chat(first)
    app.press("Ctrl+N")
    app.say("second")
    assert model.said[0] == ("system", "Be brief.")


def models_page(app):
    app.workspace.run_builtin(Builtin.MODEL)
    return app.find(ModelsSection)


def click_first(app, page, label):
    def shown():
        return [
            button
            for button in page.findChildren(Button)
            if label in (button.text(), button.accessibleName()) and button.isVisible()
        ]

    app.click(until(shown)[0])


def submit(app, form):
    """Returns the error that the form shows, or nothing if it closes."""
    app.click(form.main_button)
    until(lambda: not app.visible(ProviderForm) or form.error.isVisible())
    return form.error.text() if app.visible(ProviderForm) else ""


def test_a_providers_url_is_edited_and_its_key_goes_with_the_provider(launch, home, model, monkeypatch):
    use_settings(home, model, monkeypatch)
    app = launch()
    providers = app.chat_services.models.providers
    page = models_page(app)
    click_first(app, page, "Edit")
    form = app.find(ProviderForm)
    form.url.setText(f"{model.url}/v2")
    form.key.setText("opensesame")
    assert submit(app, form) == ""
    until(lambda: "no keyring" in page.notice.text())
    assert {endpoint.base_url for endpoint in providers.choices()} == {f"{model.url}/v2"}

    click_first(app, page, "Edit")
    form = app.find(ProviderForm)
    form.url.setText(f"{model.url}/v3")
    app.click(form.test)
    assert until(lambda: model.requests)[0].headers["authorization"] == "Bearer opensesame"
    app.click(form.cancel_button)

    click_first(app, page, "Remove")
    until(lambda: len(providers.choices()) == 1)
    app.idle()
    spin(0.1)
    click_first(app, page, "Remove")
    until(lambda: not providers.choices())
    until(lambda: b"opensesame" not in home.stored())


def test_a_new_provider_cannot_take_the_name_of_a_saved_one(launch, home, model, monkeypatch):
    use_settings(home, model, monkeypatch)
    app = launch()
    app.click(models_page(app).add_provider)
    form = app.find(ProviderForm)
    form.name.setCurrentText("p")
    form.url.setText(f"{model.url}/v2")
    form.key.setText("opensesame")
    form.model.setCurrentText("one")
    assert "another provider named p" in submit(app, form)
    assert b"opensesame" not in home.stored()


@pytest.mark.parametrize("action", ["Set as default", "Remove", "Edit"])
def test_the_models_page_does_not_write_on_the_windows_thread(launch, home, model, monkeypatch, action):
    threads = []
    use_settings(home, model, monkeypatch)
    app = launch()
    page = models_page(app)
    for owner, method in ((SettingsFile, "set"), (Credentials, "set"), (Credentials, "delete")):
        monkeypatch.setattr(owner, method, lambda *_: threads.append(threading.current_thread()))
    click_first(app, page, action)
    if action == "Edit":
        submit(app, app.find(ProviderForm))
    assert threading.main_thread() not in until(lambda: threads)


@pytest.mark.parametrize(
    ("facts", "title", "inputs"),
    [
        ("", "Unknown", None),
        ("inputs = []", "Text only", ()),
        ('inputs = ["audio"]', "Audio", ("audio",)),
        ('inputs = ["image", "audio"]', "Images and audio", ("image", "audio")),
    ],
)
def test_the_form_shows_and_keeps_a_models_api_and_inputs(launch, home, model, monkeypatch, facts, title, inputs):
    use_settings(home, model, monkeypatch, "anthropic", facts)
    app = launch()
    click_first(app, models_page(app), "Edit")
    form = app.find(ProviderForm)
    apis = [form.api.itemText(index) for index in range(form.api.count())]
    assert apis == ["OpenAI-compatible", "OpenAI Responses", "Anthropic"]
    assert form.api.currentText() == "Anthropic"
    assert form.facts.inputs.currentText() == title
    assert submit(app, form) == ""
    saved = app.chat_services.model_choices.default()
    assert saved.api == "anthropic"
    assert saved.inputs == inputs
