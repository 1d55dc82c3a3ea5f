"""The main job in each kind of installation, from outside. `.ci/run` builds and installs them first."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from host_app.system.worker_process import encode_values
from tests.support.desktop import Desktop
from tests.support.display import virtual_display
from tests.support.home import SUPPORT, Home, prompt, text
from tests.support.media import png
from tests.support.waiting import wait

pytestmark = [pytest.mark.packages, pytest.mark.timeout(400)]
ROOT = Path(__file__).parents[2]


@pytest.fixture
def open_home():
    """Somewhere that another user can reach, with a server that runs on the system's own Python."""
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder))
        script = shutil.copy(SUPPORT / "scripted_server.py", folder)
        server = home.server(
            prompts=[prompt("greet", "who!")], completions={"who": ["Alice"]}, replies={"greet": [text("Greet <who>.")]}
        )
        home.add("s", {"command": "/usr/bin/python3", "args": [script, str(server.path)]})
        opener = home.write(
            "bin/xdg-open", f"#!/bin/sh\nenv > {folder}/opening && mv {folder}/opening {folder}/opened\n"
        )
        opener.chmod(0o755)
        yield home, server


def press_until(desktop, chord, condition):
    """From outside, only its effect tells that the app was ready for a key."""

    def tried():
        desktop.press(chord)
        time.sleep(0.5)
        return condition()

    wait(tried)


def do_the_main_job(program, home, server, model):
    user = {}
    if os.geteuid() == 0 and program == "/usr/bin/slashdesk":
        user = {"user": "nobody", "group": "nogroup", "extra_groups": []}
        subprocess.run(["chown", "-R", "nobody", home.scratch], check=True)
    env = {"PATH": f"{home.path}/bin:/usr/bin:/bin", "HOME": str(home.scratch), "SLASHDESK_HOME": str(home.path)}
    env |= {"OPENAI_BASE_URL": f"{model.url}/v1", "LD_LIBRARY_PATH": "/users/own"}
    model.turns = [["```python\nprint('Hello, Alice')\n```"]]
    with virtual_display(), (desktop := Desktop()).running([program, "--model", "mock"], env, cwd=home.scratch, **user):
        desktop.focus("Slashdesk")
        desktop.type("/s:greet Al")
        wait(lambda: any(params["argument"]["value"] == "Al" for params in server.params("completion/complete")))
        wait(lambda: b"\xfb\xed\xe9" in desktop.pixels(700, 480, 1, 160))  # The highlighted suggestion
        desktop.press("Tab", "Return")
        desktop.focus("Review /s:greet")
        press_until(desktop, "ctrl+Return", lambda: model.requests)
        wait(lambda: b"Hello, Alice" in home.stored())
        desktop.focus("Slashdesk")
        desktop.type("/prompts")
        desktop.press("Return")
        wait((home.scratch / "opened").exists)
    assert model.said == [("user", "Greet Alice.")]
    assert not (home.path / "errors.log").exists()
    opened = (home.scratch / "opened").read_text()
    assert "LD_LIBRARY_PATH=/users/own\n" in opened
    assert not any(own in opened + str(server.got("start")[0]["env"]) for own in ("_PYI", "/usr/lib/slashdesk"))
    starters = subprocess.check_output([program, "prompts"], env=env, cwd=home.scratch, text=True, **user)
    assert "/library:code_review" in starters
    assert b"<path" in worker_reply(program, env, "typeset", "x^2", False)
    # The validator needs data files of its own, and Pillow its plugins.
    assert b"breaks the rule" in worker_reply(program, env, "check-schema", b'{"type": "integer"}', b'"three"')
    assert b"IHDR" in worker_reply(program, env, "turn-picture", png(40, 20), 6, False)


def worker_reply(program, env, job, *arguments):
    request = b"".join(encode_values([job, 60, 2**30, *arguments]))
    return subprocess.check_output([program, "worker"], input=request, env=env)


def test_the_installed_deb(open_home, model):
    do_the_main_job("/usr/bin/slashdesk", *open_home, model)
    (deb,) = (ROOT / "dist").glob("*.deb")
    assert deb.stat().st_size < 60e6
    assert "LESSER GENERAL PUBLIC LICENSE" in Path("/usr/lib/slashdesk/LICENSES.txt").read_text()
    subprocess.run(["desktop-file-validate", "/usr/share/applications/slashdesk.desktop"], check=True)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_pip_installation_outside_the_checkout(open_home, model, tmp_path, source):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    target = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT], check=True)
        (target,) = tmp_path.glob("*.whl")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    pins = ("--constraint", ROOT / "packaging/requirements.txt", "--no-compile")
    subprocess.run([*pip, "--python", tmp_path / "venv/bin/python", "install", *pins, target], check=True)
    do_the_main_job(str(tmp_path / "venv/bin/slashdesk"), *open_home, model)
