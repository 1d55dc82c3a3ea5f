"""Editing and redacting in a review."""

import threading

import pytest

from host_app.safety.screen import screen
from host_app.safety.text import UNTRUSTED
from tests.support.driver import finish, take_turn, until
from tests.support.home import block, prompt, text
from tests.support.media import KEY
from tests.ui.review.test_review import answers, labels


@pytest.fixture
def server(home):
    return home.server(prompts=[prompt("p", "topic")], replies={"p": [text("Write about <topic>.")]})


@pytest.fixture
def filter_gate(monkeypatch):
    """Holds the screening of edits until it is set."""
    gate = threading.Event()

    def held_screen(raw):
        assert threading.current_thread() is not threading.main_thread()
        gate.wait()
        return screen(raw)

    monkeypatch.setattr("host_app.session.consent.review.screen", held_screen)
    yield gate
    gate.set()


def wait_for_screening(app):
    dialog = app.dialog()
    until(lambda: not dialog.review.is_screening)
    take_turn()
    app.dialog()


def append(app, card, words):
    app.click(card.edit)
    app.press("End")
    app.type(words)
    app.press("Ctrl+Return")


def test_a_message_can_be_left_out_and_an_edit_is_screened_again(launch, home, server, model):
    answers(server, text("unwanted words"), text("keep"))
    app = launch()
    dialog = app.review("/s:p")
    app.click(dialog.cards[0].include)
    app.click(dialog.cards[1].edit)
    app.press("End")
    app.type(" [INST]")
    app.press("Ctrl+Return")
    wait_for_screening(app)
    assert dialog.cards[1].source.text == "keep ⟦INST⟧"
    assert not (dialog.insert.isEnabled())
    assert not dialog.skip.isVisible()
    app.dialog()
    app.press("Alt+R")
    app.approve()
    assert model.said == [("user", "keep ⟦INST⟧")]
    assert b"unwanted" not in home.stored()


def test_one_click_redacts_a_secret_everywhere(launch, home, model):
    app = launch()
    dialog = app.review(f"/code_review key = '{KEY}'")
    app.click(dialog.cards[0].redact)
    wait_for_screening(app)
    app.approve()
    assert "key = '[redacted]'" in model.said[0][1]
    assert KEY[4:].encode() not in home.stored()


def test_a_value_that_was_edited_out_is_stored_nowhere(launch, home, server):
    app = launch()
    card = app.review("/s:p diagnosis").cards[0]
    app.click(card.edit)
    app.press("Ctrl+A")
    app.type("Hi")
    app.click(card.edit)
    wait_for_screening(app)
    app.approve()
    assert b"diagnosis" not in home.stored()


def test_a_secret_in_a_resources_address_is_redacted_too(launch, server, model):
    answers(server, block(type="resource", resource={"uri": f"x://a?k={KEY}", "text": "body"}))
    app = launch()
    app.click(app.review("/s:p").cards[0].redact)
    wait_for_screening(app)
    app.approve()
    assert "x://a?k=[redacted]" in model.said[0][1]


def test_an_edit_that_takes_the_whole_past_the_limit_blocks_it(launch, server, monkeypatch):
    monkeypatch.setattr("host_app.safety.screen.UNTRUSTED", UNTRUSTED._replace(max_characters=20))
    answers(server, text("a" * 10), text("b" * 10))
    dialog = launch().review("/s:p")
    finish(dialog.review.edit(dialog.review.items[0], "a" * 11))
    assert not dialog.insert.isEnabled()
    with pytest.raises(ValueError, match="cannot be approved"):
        dialog.review.approve(send=True)


def test_nothing_can_be_approved_while_a_message_is_being_edited(launch, server):
    app = launch()
    dialog = app.review("/s:p bees")
    app.click(dialog.cards[0].edit)
    assert not dialog.insert.isEnabled()


@pytest.mark.parametrize(("action", "sent"), [("edit", f"Use {KEY} now"), ("redact", "Use [redacted]")])
def test_nothing_can_be_approved_while_an_edit_is_unscreened(launch, server, model, filter_gate, action, sent):
    answers(server, text(f"Use {KEY}"))
    app = launch()
    dialog = app.review("/s:p")
    app.press("Alt+R")
    assert dialog.insert.isEnabled()
    if action == "edit":
        append(app, dialog.cards[0], " now")
    else:
        app.click(dialog.cards[0].redact)
    for _ in ("before the task has started", "while the filter runs"):
        assert not dialog.insert.isEnabled()
        assert not dialog.insert_only.isEnabled()
        with pytest.raises(ValueError, match="cannot be approved"):
            dialog.review.approve(send=True)
        app.press("Ctrl+Return", "x")
        take_turn()
    assert dialog.isVisible()
    filter_gate.set()
    wait_for_screening(app)
    app.approve()
    assert model.said == [("user", sent)]


def test_edits_apply_in_order_and_approval_waits_for_the_last(launch, server):
    review = launch().review("/s:p bees").review
    (item,) = review.items
    approvable = []
    review.changed.connect(lambda: approvable.append(review.can_approve))
    review.edit(item, f"Use {KEY}")
    finish(review.redact(item))
    assert item.part.message.text == "Use [redacted]"
    assert approvable == [False, False, False, True]


def test_an_edit_that_the_filter_refuses_stays_in_the_box(launch, server, monkeypatch):
    monkeypatch.setattr("host_app.safety.screen.UNTRUSTED", UNTRUSTED._replace(max_characters=20))
    answers(server, text("a" * 20))
    app = launch()
    dialog = app.review("/s:p")
    (card,) = dialog.cards
    append(app, card, "bb")
    until(lambda: "limit" in labels(card))
    assert card.source.text == "a" * 20 + "bb"
    assert not dialog.insert.isEnabled()
    app.press("Ctrl+A", "c", "Ctrl+Return")
    wait_for_screening(app)
    assert dialog.review.messages[0].text == "c"


def test_a_review_can_be_rejected_while_an_edit_is_unscreened(launch, server, model, filter_gate):
    app = launch()
    dialog = app.review("/s:p bees")
    review = dialog.review
    append(app, dialog.cards[0], " Now.")
    app.reject()
    filter_gate.set()
    until(lambda: not review.is_screening)
    assert model.requests == []
