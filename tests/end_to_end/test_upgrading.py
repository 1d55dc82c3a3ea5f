"""A profile that release 0.1.0 wrote through its window opens whole."""

import base64
import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from host_app.domain.conversation import ChatOptions
from host_app.ui.review.tool_call import CallDialog
from host_app.ui.settings.approvals import ApprovalsSection
from host_app.ui.widgets.labels import ElidedLabel
from tests.support.driver import finish, until
from tests.support.home import SUPPORT
from tests.support.media import PLACE
from tests.support.web import calls

PROFILE = SUPPORT.parent / "store/samples/profile-0.1.0"
WITH_TOOLS, WITH_PHOTO = 0, 1


@pytest.fixture(autouse=True)
def _profile(home, monkeypatch):
    """Its servers have relative paths, since an approval is bound to its server's command line."""
    shutil.copytree(PROFILE, home.path, dirs_exist_ok=True)
    shutil.copy(SUPPORT / "scripted_server.py", home.path)
    monkeypatch.chdir(home.path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


def opened(app, number):
    app.pane.open_chat(app.chats.conversations()[number].id)
    return app


def test_chats_draft_keys_and_earlier_input_are_there(launch, home):
    app = launch()
    assert home.json("export") == json.loads((PROFILE / "export.json").read_text())
    assert app.editor.text == "An unsent thought"
    assert finish(app.chats.search("审查"))
    assert app.services.recent_input.earlier_values("/notes:p", "topic") == ["bees"]
    assert app.services.catalogue.current.meanings("/library:standup")
    assert app.services.catalogue.server("notes").status == "ready"
    providers = app.chat_services.models.providers
    assert providers.key(providers.endpoint(ChatOptions("Work", "large"))) == "not-a-real-key"


def test_a_prompts_standing_approval_holds(launch):
    app = launch()
    app.press("Ctrl+N")
    app.say("/notes:p wasps")
    assert app.pane.chat.entries[0].by_grant


@pytest.mark.parametrize("is_stored_again", [False, True])
def test_the_settings_word_old_and_new_approvals_alike(launch, is_stored_again):
    app = launch()
    approvals = app.chat_services.approvals
    if is_stored_again:
        approvals.set_prompt_grant("/notes:p", approvals.prompt_grant("/notes:p"))
        approvals.set_tool_approvals(approvals.tool_approvals())
    page = app.section(ApprovalsSection)
    assert [label.accessibleName() for label in page.findChildren(ElidedLabel)] == [
        "/notes:p runs without a review",
        "The tool notes:read is always allowed",
        "The tool notes:write is allowed in “p: bees”",
    ]
    assert "/notes:p  approved" in page.log.text
    assert "notes:write  call allowed" in page.log.text

    app.click(list(page.revoke.values())[-1])
    revoked = until(lambda: [decision.word for decision in approvals.decisions() if decision.code == "revoked"])
    assert revoked == ["notes:write"]
    assert [approval.word for approval in approvals.grants()] == ["/notes:p", "notes:read"]


def test_a_tool_approval_holds_for_the_sources_that_it_was_given_for(launch, model):
    app = opened(launch(), WITH_TOOLS)
    model.turns = [calls(("notes__write", {}))]
    app.say("again")
    assert "Written" in model.said[-1][1]
    model.turns = [calls(("notes__read", {}))]
    app.enter("read")
    assert "from other" in app.dialog(CallDialog).caution.text()
    app.reject()

    app.press("Ctrl+N")
    app.set_options(tools=("notes",))
    model.turns = [calls(("notes__read", {}))]
    app.say("read")
    assert "Read" in model.said[-1][1]


def test_a_stored_photo_counts_as_a_file_and_is_sent_without_its_metadata(launch, model):
    app = opened(launch(), WITH_PHOTO)
    stored = app.pane.chat.entries[0].messages[0].content.data
    app.set_options(tools=("notes",))
    model.turns = [calls(("notes__read", {}))]
    app.enter("")
    assert "attached" in app.dialog(CallDialog).caution.text()
    sent = base64.b64decode(model.said[0][1][0]["image_url"]["url"].partition(",")[2])
    assert PLACE in stored
    assert PLACE not in sent
