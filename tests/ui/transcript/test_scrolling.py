"""However the drawn range came about, scrolling reaches the whole conversation."""

import pytest

from host_app.domain.conversation import Reply, Typed
from host_app.ui.transcript.pieces.outline import Key
from tests.support.driver import finish, spin, take_turn, until

FIRST, LAST = "The first question.", "The last answer."
LONG = "".join(f"Line {number}\n\n" for number in range(200))
# Markdown draws nothing for a link's definition, so this takes far less room than its lines suggest.
UNSEEN = "Sources\n\n" + "".join(f"[{number}]: https://example.org/{number}\n\n" for number in range(400))


def reply(text, **fields):
    return Reply(text, "m", "complete", **fields)


def short_turns(count):
    return [entry for number in range(count) for entry in (Typed(f"Question {number}."), reply(f"Answer {number}."))]


def open_chat(app, *entries):
    app.open_chat_of([Typed(FIRST), *entries])
    app.idle()
    return app.pane.transcript


def scroll(app, pixels):
    """Scrolls until the bar no longer moves, and returns what is drawn then."""
    bar = app.pane.transcript.verticalScrollBar()
    for _ in range(500):
        if bar.value() == (bar.maximum() if pixels > 0 else 0):
            break
        bar.setValue(bar.value() + pixels)
    return app.shown


def test_earlier_messages_can_be_reached_after_regenerate_and_previous(launch, model):
    model.turns = [[LONG]]
    app = launch()
    app.window.resize(1100, 1000)
    for message in (FIRST, "Two.", "Three."):
        app.say(message)
    app.link("Regenerate")
    app.idle()
    app.link("Previous")
    assert FIRST in scroll(app, -400)


def test_a_shorter_branch_can_be_scrolled_from_end_to_end(launch):
    app = launch()
    open_chat(app, *short_turns(20), reply(LAST))
    chat = app.pane.chat
    number = len(chat.entries) - 1
    finish(chat.say(LONG, instead_of=number))
    app.pane.transcript.go_to_end()
    chat.switch(number, -1)
    app.idle()
    assert FIRST in scroll(app, -400)
    assert LAST in scroll(app, 400)


def test_earlier_messages_can_be_reached_after_folding(launch):
    app = launch()
    view = open_chat(app, *short_turns(40), reply(LAST, reasoning="Thinking\n" * 300))
    app.window.resize(1100, 2000)
    app.link("Show")
    view.go_to(Key(len(app.pane.chat.entries) - 1))
    app.link("Hide")
    assert FIRST in scroll(app, -400)


@pytest.mark.parametrize(("pixels", "wanted"), [(-400, FIRST), (400, LAST)])
@pytest.mark.parametrize("change", ["zoom", "resize"])
def test_both_ends_can_be_reached_after_more_fits_into_the_view(launch, change, pixels, wanted):
    app = launch()
    view = open_chat(app, *short_turns(100), reply(LAST))
    view.restyle(3)
    view.go_to(Key(100))
    if change == "zoom":
        view.restyle(0.5)
    else:
        app.window.resize(1100, 4000)
    take_turn()
    assert wanted in scroll(app, pixels)


def test_text_that_takes_no_room_can_be_scrolled_past(launch):
    app = launch()
    view = open_chat(app, reply(UNSEEN), Typed("More."), reply(UNSEEN + LAST))
    assert FIRST in scroll(app, -400)
    view.go_to(Key(0))
    assert LAST in scroll(app, 400)


@pytest.mark.parametrize("changes_mind", [False, True])
def test_a_chat_with_a_huge_message_opens_once_that_is_read_unless_another_is_chosen(launch, changes_mind):
    app = launch()
    app.open_chat_of([Typed("many words\n" * 60_000 + "the end")])
    huge = app.pane.chat.id
    app.close()
    app = launch()
    app.pane.open_chat(huge)
    if changes_mind:
        app.press("Ctrl+N")
        spin(0.3)
        assert app.pane.chat.id is None
    else:
        until(lambda: "the end" in app.shown)
