import subprocess
import sys
from typing import get_args

import pytest

from host_app.domain.content.message import Media
from host_app.domain.endpoint import Api, Endpoint
from host_app.models.manager import takes
from host_app.models.registry import ADAPTERS, adapter_for

PNG = Media("image", b"", "image/png")
WAV = Media("audio", b"", "audio/wav")
OGG = Media("audio", b"", "audio/ogg")


def test_every_api_has_an_adapter():
    assert set(ADAPTERS) == set(get_args(Api))


@pytest.mark.parametrize(
    ("api", "inputs", "taken"),
    [
        ("openai", None, [PNG, WAV]),
        ("openai", ("audio",), [WAV]),
        ("openai", (), []),
        ("anthropic", None, [PNG]),
        ("anthropic", ("image", "audio"), [PNG]),
        ("gguf", None, []),
        ("gguf", ("image", "audio"), []),
    ],
)
def test_media_is_taken_only_from_the_user_and_if_both_api_and_model_take_it(api, inputs, taken):
    endpoint = Endpoint("p", api, "", "m", inputs=inputs)
    assert [media for media in (PNG, WAV, OGG) if takes(endpoint, "user", media)] == taken
    assert not takes(endpoint, "assistant", PNG)


@pytest.mark.parametrize(
    ("api", "base_path", "reply_path", "models_path"),
    [
        ("openai", "/v1/", "/v1/chat/completions", "/v1/models"),
        ("gguf", "/v1", "/v1/chat/completions", "/v1/models"),
        ("anthropic", "", "/v1/messages", "/v1/models?limit=1000"),
        ("anthropic", "/v1/", "/v1/messages", "/v1/models?limit=1000"),
    ],
)
def test_each_api_adds_its_paths_to_the_base_url(api, base_path, reply_path, models_path):
    endpoint = Endpoint("p", api, f"https://a.example{base_path}")
    assert adapter_for(endpoint).reply_url(endpoint) == f"https://a.example{reply_path}"
    assert adapter_for(endpoint).models_url(endpoint) == f"https://a.example{models_path}"


def test_the_manager_and_the_adapters_load_without_httpx():
    code = "import sys, host_app.models.manager; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "host_app.models.registry" in loaded
    assert "httpx" not in loaded
