"""What the user does between approving a picture and its reaching the disk."""

import threading

import pytest

from host_app.session import chat
from tests.support.driver import until
from tests.support.home import block, prompt
from tests.support.media import b64, png

PICTURE = png(note=b"The only picture")


@pytest.fixture
def inserting(launch, home, model, monkeypatch):
    """The app, while the picture is written ahead and the insert waits; and what lets it go on."""
    is_written, may_go_on, write_ahead = threading.Event(), threading.Event(), chat.write_ahead
    monkeypatch.setattr(chat, "write_ahead", lambda *what: (write_ahead(*what), is_written.set(), may_go_on.wait()))
    home.server(prompts=[prompt("p")], replies={"p": [block(type="image", mimeType="image/png", data=b64(PICTURE))]})
    app = launch()
    app.say("first")
    app.review("/s:p")
    app.press("Ctrl+Return")
    until(lambda: is_written.is_set() and app.editor.hasFocus())
    yield app, may_go_on.set
    may_go_on.set()


def test_cancelling_keeps_the_line_and_the_picture_is_gone_at_the_next_start(inserting, launch, home, model):
    app, go_on = inserting
    app.reject()
    go_on()
    assert (app.editor.text, len(app.pane.chat.entries), len(model.requests)) == ("/s:p", 2, 1)
    app.close()
    assert PICTURE in home.stored()
    launch()
    assert PICTURE not in home.stored()


def test_a_chat_that_was_deleted_takes_and_sends_nothing(inserting, model):
    app, go_on = inserting
    deleted = app.pane.chat
    app.window.run("delete")
    until(lambda: app.pane.chat is not deleted)
    go_on()
    until(lambda: "deleted meanwhile" in app.notice)
    assert (len(deleted.entries), len(model.requests)) == (2, 1)


def test_a_chat_that_was_left_takes_it_and_keeps_no_draft(inserting, model):
    app, go_on = inserting
    left = app.pane.chat
    app.press("Ctrl+N")
    go_on()
    until(lambda: len(model.requests) == 2 and not left.is_replying)
    app.window.open_chat(left.id)
    assert (len(left.entries), app.editor.text, app.desk.drafts.get(left.id)) == (4, "", "")
