import pytest

from host_app.domain.conversation import Options
from host_app.domain.endpoint import Endpoint
from host_app.domain.errors import FileError
from host_app.models.providers import Providers
from host_app.store.credentials import Credentials
from host_app.store.settings import SettingsFile

MINE = Endpoint("mine", "openai", "https://mine.example/v1", "small.1", 4096, 0, ("image",))


def providers(home, named=None):
    return Providers(SettingsFile(home.path / "settings.toml"), Credentials(home.path / "credentials.json"), named)


@pytest.mark.parametrize(
    ("env", "named", "url", "key"),
    [
        ({"OPENAI_BASE_URL": "https://a.example", "OPENAI_API_KEY": "o"}, "m", "https://a.example", "o"),
        ({"ANTHROPIC_BASE_URL": "https://b.example", "OPENAI_API_KEY": "o"}, "m", "https://b.example", ""),
        ({"OPENAI_API_KEY": "o", "ANTHROPIC_API_KEY": "a"}, "claude-x", "https://api.anthropic.com", "a"),
        ({"OPENAI_API_KEY": "o", "ANTHROPIC_API_KEY": "a"}, "gpt", "https://api.openai.com/v1", "o"),
    ],
)
def test_the_usual_variables_name_an_endpoint_and_its_own_key(home, monkeypatch, env, named, url, key):
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    endpoint = providers(home, named).endpoint(Options())
    assert (endpoint.base_url, endpoint.model, providers(home).key(endpoint)) == (url, named, key)
    assert (providers(home).endpoint(Options()), providers(home).key(MINE)) == (None, "")


def test_a_saved_model_returns_whole_and_its_key_stays_with_its_address(home):
    path = home.write("settings.toml", "# Mine\nmask = ['x']\n")
    saved = providers(home)
    saved.keep_key(MINE, " opensesame\n")
    saved.save(MINE)
    saved.save(other := MINE._replace(model="big", inputs=None, context=0))
    assert (providers(home).choices(), providers(home).key(MINE)) == ([other, MINE], "opensesame")
    assert path.read_text().startswith("# Mine")
    assert "opensesame" not in path.read_text()

    original = path.read_text()
    path.write_text(original.replace("mine.example", "theirs.example"))
    assert providers(home).key(providers(home).endpoint(Options())) == ""
    path.write_text(original)
    saved.remove(other)
    saved.remove(MINE)
    assert (saved.choices(), saved.endpoint(Options("mine", "big"))) == ([], None)
    assert b"opensesame" not in home.stored()


@pytest.mark.parametrize(
    ("text", "cause"), [("mask = [", "line 1"), ("[servers.a]\ncompletion = false", "servers.a.completion")]
)
def test_broken_settings_are_named_and_never_overwritten(home, text, cause):
    path = home.write("settings.toml", text)
    with pytest.raises(FileError, match=cause):
        providers(home).save(MINE)
    assert path.read_text() == text
