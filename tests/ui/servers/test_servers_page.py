import json
import shlex
import sys
import threading
import urllib.request

import pytest
from PySide6.QtGui import QDesktopServices

from host_app.commands.builtins import Builtin
from host_app.ui.dialogs.confirm import ConfirmDialog
from host_app.ui.review.dialog import ReviewDialog
from host_app.ui.review.elicitation import ElicitationDialog
from host_app.ui.servers.adding import ConfirmServers, PasteForm
from host_app.ui.servers.form import ServerForm
from host_app.ui.widgets.source_view import SourceView
from tests.support.driver import until
from tests.support.home import Scripted, prompt, text
from tests.support.protected import Protected

BASIC = {"prompts": [prompt("p")], "replies": {"p": [text("<answer>")]}}


def status(app, name):
    return app.services.catalogue.server(name).status


@pytest.fixture
def browser(monkeypatch):
    """Follows each address that is opened, as a user who agrees to everything."""
    opened = []

    def open_url(url):
        opened.append(url.toString())
        threading.Thread(target=lambda: urllib.request.urlopen(opened[-1]).close(), daemon=True).start()
        return True

    monkeypatch.setattr(QDesktopServices, "openUrl", open_url)
    return opened


def test_a_server_is_pasted_confirmed_edited_restarted_disabled_and_removed(launch, home):
    server = Scripted(home.scratch / "pasted.json", BASIC | {"stderr": "using swordfish\n"})
    app = launch()
    page = app.servers_page()
    app.click(page.add_button)
    app.find(PasteForm)
    app.paste("API_KEY=swordfish " + shlex.join([sys.executable, *server.entry["args"]]))
    app.click(app.find(PasteForm).main_button)
    confirm = app.find(ConfirmServers)
    assert "It runs code" in confirm.findChild(SourceView).text
    assert not server.got("start")
    confirm.cards[0].name.setText("mine")
    app.press("Ctrl+Return")
    until(lambda: status(app, "mine") == "ready")
    until(lambda: "no keyring" in page.notice.text())
    until(lambda: page.chosen == "mine")
    until(lambda: page.status.text() == "Running · MCP 2025-11-25")
    assert ("1 prompt", "text") in page.offers.chips
    until(lambda: "using [redacted]" in page.log.view.text)

    app.click(page.edit_button)
    app.find(ServerForm).variables.appendPlainText("MODE=fast")
    app.click(app.find(ServerForm).main_button)
    env = until(lambda: server.got("start")[1:])[0]["env"]
    assert env["API_KEY"] == "swordfish"
    assert env["MODE"] == "fast"
    until(lambda: status(app, "mine") == "ready")
    app.click(page.restart_button)
    until(lambda: len(server.got("start")) == 3)
    app.click(page.disable_button)
    until(lambda: status(app, "mine") == "disabled")
    app.click(page.remove_button)
    app.dialog(ConfirmDialog)
    app.press("Ctrl+Return")
    until(lambda: page.list.count == 1)
    until(lambda: b"swordfish" not in home.stored())


def test_other_hosts_are_found_and_a_projects_server_is_not_ticked(launch, home, monkeypatch):
    for name in ("HOME", "USERPROFILE", "XDG_CONFIG_HOME", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(home.path / "user"))
    own, project = (Scripted(home.scratch / f"{name}.json", BASIC) for name in ("own", "project"))
    projects = {str(home.scratch): {"mcpServers": {"project": project.entry}}}
    home.write("user/.claude.json", json.dumps({"mcpServers": {"own": own.entry, "bad": {}}, "projects": projects}))
    app = launch()
    app.enter("/import")
    assert [card.checkbox.isChecked() for card in app.find(ConfirmServers).cards] == [True, False, False]
    app.press("Ctrl+Return")
    until(lambda: status(app, "own") == "ready")
    assert not project.got("start")


def test_sign_in_opens_the_browser_only_when_asked_then_refreshes_and_signs_out(launch, home, web, browser):
    server = Protected()
    home.add("s", {"url": f"{web(server).url}/mcp"})
    app = launch()
    assert app.sidebar.buttons[Builtin.SERVERS].hint == "1 needs sign-in"
    assert browser == []
    page = app.servers_page()
    page.choose("s")
    app.click(page.sign_in_button)
    until(lambda: status(app, "s") == "ready")
    assert b"access-token" not in home.stored()
    app.close()

    server.valid.clear()
    app = launch()
    assert app.review("/s:private").cards[0].source.text == "Private words"
    assert server.grants == ["authorization_code", "refresh_token"]
    assert len(browser) == 1
    app.reject()
    page = app.servers_page()
    page.choose("s")
    app.click(page.sign_out_button)
    until(lambda: status(app, "s") == "sign-in")
    assert server.revoked
    assert not app.services.catalogue.current.meanings("/s:private")


FORM = {
    "message": "Which one?",
    "requestedSchema": {
        "type": "object",
        "required": ["count"],
        "properties": {
            "count": {"type": "integer", "minimum": 1},
            "colour": {"type": "string", "oneOf": [{"const": "r", "title": "Red"}], "default": "r"},
            "tags": {"type": "array", "items": {"type": "string", "enum": ["a", "b"]}, "default": ["b"]},
            "mail": {"type": "string", "format": "email"},
            "sure": {"type": "boolean"},
        },
    },
}


@pytest.mark.parametrize("modern", [False, True])
def test_a_servers_form_names_it_checks_the_input_and_then_the_result_is_reviewed(launch, home, modern):
    home.server("asker", modern=modern, elicit=FORM, **BASIC)
    app = launch()
    app.enter("/asker:p")
    form = app.dialog(ElicitationDialog)
    assert form.windowTitle() == "asker asks"
    app.type("0")
    app.press("Ctrl+Return")
    assert form.error.text() == "count needs at least 1."
    app.press("Backspace", "2", "Ctrl+Return")
    values = {"count": 2, "colour": "r", "tags": ["b"], "sure": False}
    assert json.loads(app.dialog(ReviewDialog).cards[0].source.text) == {"action": "accept", "content": values}


@pytest.mark.parametrize("action", ["accept", "cancel", "decline"])
def test_a_servers_page_opens_only_after_its_address_was_shown(launch, home, web, browser, action):
    url = web(lambda request: request.reply(200)).url + "/pay"
    home.server("asker", modern=True, elicit={"mode": "url", "message": "Pay", "url": url}, **BASIC)
    app = launch()
    app.enter("/asker:p")
    assert app.dialog(ConfirmDialog).findChild(SourceView).text == url
    assert browser == []
    app.press("Esc" if action == "decline" else "Ctrl+Return")
    if action != "decline":
        assert app.dialog(ConfirmDialog).windowTitle() == "Done in the browser?"
        app.press("Ctrl+Return" if action == "accept" else "Esc")
    assert json.loads(app.dialog(ReviewDialog).cards[0].source.text) == {"action": action}
    assert browser == [url] * (action != "decline")


def test_a_slow_request_shows_its_progress(launch, home):
    home.server(progress=[{"progress": 1, "total": 4, "message": "Reading"}], faults={"prompts/get": "hold"}, **BASIC)
    app = launch()
    app.enter("/s:p")
    until(lambda: app.notice == "s: 25% Reading")
    app.reject()
    assert app.notice == ""


def test_a_server_named_library_is_disabled_edited_and_removed(launch, home):
    def entries():
        return json.loads((home.path / "servers.json").read_text())["mcpServers"]

    listed = "library (servers.json)"
    home.add("library", {"command": "mine"})
    app = launch()
    page = app.servers_page()
    page.choose(listed)
    app.click(page.disable_button)
    until(lambda: "disabled" in str(entries()))
    assert entries() == {"library": {"command": "mine", "disabled": True}}
    until(lambda: status(app, listed) == "disabled")
    app.click(page.edit_button)
    assert app.find(ServerForm).target.text == "mine"
    app.press("Esc")
    until(lambda: not app.window.findChild(ServerForm))
    app.click(page.remove_button)
    app.dialog(ConfirmDialog)
    app.press("Ctrl+Return")
    until(lambda: entries() == {})
