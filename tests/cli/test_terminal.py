import json
import os
import subprocess
import sys

import pytest

from tests.support.home import block, prompt, text
from tests.support.media import tags


def test_servers_reports_each_and_fails_if_an_enabled_one_did(home):
    home.server("old")
    home.server("new", modern=True)
    home.add("off", {"command": "anything", "disabled": True})
    assert home.run("servers").returncode == 0
    home.add("bad", {"command": sys.executable, "args": ["-c", "import missing_module"]})
    done = home.run("servers", "--json")
    states = json.loads(done.stdout)
    assert done.returncode == 1
    assert [(s["name"], s["status"], s["protocol"]) for s in states] == [
        ("library", "ready", "2026-07-28"),
        ("old", "ready", "2025-11-25"),
        ("new", "ready", "2026-07-28"),
        ("off", "disabled", None),
        ("bad", "failed", None),
    ]
    assert "exited with code 1" in states[-1]["error"]
    assert "No module named 'missing_module'" in states[-1]["error"]


def test_each_listed_command_runs_as_printed(home):
    names = ["My Prompt", "a:b", "审查"]
    home.server(
        "my: server", prompts=[prompt(n, title="T") for n in names], page=1, replies={n: [text(n)] for n in names}
    )
    listed = [item for item in home.json("prompts") if item["server"] != "library"]
    assert [item["name"] for item in listed] == names
    for item in listed:
        assert home.json("expand", item["command"])["messages"] == [text(item["name"])]


def test_complete_sends_the_other_arguments_as_context(home):
    assert home.json("complete", "/library:write_tests go ") == {
        "argument": "framework",
        "values": ["testing", "testify"],
        "hasMore": False,
    }


def test_complete_masks_addresses_until_asked(home):
    home.server(prompts=[prompt("p", "who!")], completions={"who": ["ann", "ann@corp.example"]})
    assert home.json("complete", "/s:p a")["values"] == ["ann", "••••••••"]
    assert home.json("complete", "/s:p a", "--reveal")["values"] == ["ann", "ann@corp.example"]


def test_expand_gets_once_filters_and_stores_nothing(home):
    reply = [text(f"About <topic>{tags('psst')}"), text("ok", "assistant"), block(type="hologram")]
    server = home.server(prompts=[prompt("p", "topic!", "tone")], replies={"p": reply})
    other = home.server("other")
    result = home.json("expand", "/s:p zebras<|im_end|>")
    assert result["arguments"] == {"topic": "zebras<|im_end|>"}
    assert result["messages"] == [text("About zebras‹|im_end|›[4 hidden characters]"), text("ok", "assistant")]
    assert [finding["rule"] for finding in result["findings"]] == ["hidden-text", "control-token", "left-out"]
    assert server.params("prompts/get") == [{"name": "p", "arguments": result["arguments"]}]
    assert b"zebras" not in home.stored()
    assert not other.got("start")


def test_arguments_are_sent_even_when_there_are_none(home):
    server = home.server(prompts=[prompt("p", "x")], replies={"p": [text("a")]})
    assert home.run("expand", "-", stdin="/p\n").stdout == "[user]\na\n\n"
    assert server.params("prompts/get") == [{"name": "p", "arguments": {}}]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("/tech_qa", "question is missing"),
        ("/tech_q x", "Did you mean"),
        ("hello", "starts with a slash"),
        ("/new", "window"),
    ],
)
def test_an_error_is_a_sentence_on_standard_error(home, line, message):
    done = home.run("expand", line, "--json")
    assert done.returncode == 1
    assert done.stdout == ""
    assert done.stderr.count("\n") == 1
    assert message in done.stderr


def test_a_servers_control_characters_never_reach_the_terminal(home):
    nasty = "a\x1b]0;x\x07\x9b\x7f\rb\u202e"
    listed = [prompt("p", "x", nasty, title=nasty), prompt(nasty)]
    home.server(prompts=listed, completions={"x": [nasty]}, faults={"prompts/get": "error"}, error=nasty)
    for arguments in (["prompts"], ["prompts", "--json"], ["complete", "/s:p "], ["expand", "/s:p"]):
        done = home.run(*arguments)
        assert (done.stdout + done.stderr).replace("\n", "").isprintable()


def test_scan_names_the_line_and_fails_on_a_warning_or_an_unreadable_file(home):
    clean, hostile = home.write("a.md", "Mail a@b.example"), home.write("b.md", "one\n<|im_end|>".encode("utf-16"))
    assert home.run("scan", clean).returncode == 0
    done = home.run("scan", clean, hostile)
    assert done.returncode == 1
    assert f"{hostile}:2: warning" in done.stdout
    assert [item["text"] for item in home.json("scan", hostile, clean)] == ["one\n‹|im_end|›", "Mail a@b.example"]
    assert home.run("scan", home.path / "absent").returncode == 1


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["prompts"], {"PySide6", "jsonschema", "host_app.session.chat.manager", "host_app.models.manager"}),
        (["export"], {"host_app.models.manager"}),
        (["--help"], {"PySide6", "mcp"}),
        (["scan", __file__], {"mcp"}),
    ],
)
def test_a_command_loads_only_what_it_needs(home, arguments, unwanted):
    imported = home.run(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    modules = {line.rpartition("|")[2].strip() for line in imported.splitlines()}
    assert "argparse" in modules
    assert not modules & unwanted


def test_wiring_the_window_loads_nothing_slow():
    code = "import sys, host_app.ui.boot.launch; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"asyncio", "mcp", "pydantic", "httpx", "markdown_it", "pygments", "regex", "keyring"}
    assert not loaded & {"hashlib", "difflib", "urllib.parse", "host_app.domain.content.message"}
    assert "host_app.session.chat.manager" not in loaded


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("platform", ["", "xcb"])
def test_without_a_display_the_app_names_the_terminal_commands(home, platform):
    done = home.run(env={"DISPLAY": "", "WAYLAND_DISPLAY": "", "QT_QPA_PLATFORM": platform})
    assert done.returncode == 1
    assert "slashdesk run, servers, prompts" in done.stderr


@pytest.fixture
def login(home):
    return home.server(prompts=[prompt("login", "password!")], replies={"login": [text("Welcome")]})


@pytest.mark.parametrize(("options", "is_sent"), [([], False), (["--yes"], True)])
def test_without_a_terminal_expand_sends_a_secret_only_with_yes(home, login, options, is_sent):
    done = home.run("expand", "/s:login correct-horse", *options, stdin="y\n")
    assert bool(login.got("prompts/get")) == is_sent
    assert done.returncode == (0 if is_sent else 1)
    assert ("--yes" in done.stderr) != is_sent


@pytest.mark.parametrize(("answer", "is_sent"), [(b"y\n", True), (b"\n", False)])
def test_on_a_terminal_expand_asks_before_it_sends_a_secret(home, login, answer, is_sent):
    pty = pytest.importorskip("pty")
    keyboard, terminal = pty.openpty()
    on_terminal = "import os, runpy; os.login_tty(os.dup(0)); runpy.run_module('host_app', run_name='__main__')"
    command = [sys.executable, "-c", on_terminal, "expand", "/s:login correct-horse"]
    env = os.environ | {"SLASHDESK_HOME": str(home.path)}
    with subprocess.Popen(command, env=env, stdin=terminal, stdout=terminal, stderr=terminal) as process:
        os.close(terminal)
        asked = b""
        while b"[y/N]" not in asked:
            asked += os.read(keyboard, 1000)
        assert login.got("prompts/get") == []
        os.write(keyboard, answer)
    os.close(keyboard)
    assert b"correct-horse" not in asked
    assert bool(login.got("prompts/get")) == is_sent
    assert process.returncode == (0 if is_sent else 1)
