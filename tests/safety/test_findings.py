"""Findings are stored as a sentence's id with values, and are worded only when they are shown."""

import gettext
import inspect
import json
from contextlib import closing

import pytest

from host_app.domain import translation
from host_app.domain.content.finding import Finding, findings_from_json, findings_json
from host_app.domain.content.finding_text import SENTENCES, sentence_for, wording
from host_app.domain.content.left_out import PINNED_REASONS, pinned_reason
from host_app.domain.content.message import Message, Text
from host_app.domain.conversation import ChatOptions, Inserted
from host_app.domain.errors import FileError
from host_app.safety.rules import RULES
from host_app.session.chat.export import as_json
from host_app.session.chat.restore import import_conversations
from host_app.store.db.database import Database
from host_app.store.db.entry_json import to_json
from host_app.store.db.history import History
from tests.support.commands import screened
from tests.support.home import block, text

OLD = {"rule": "secret", "severity": "warning", "message": "As {it} was worded then"}
NEW = {"rule": "e-mail", "severity": "note", "wording": "e-mail", "values": {"quote": "a@b.example"}}
CANNOT_SHOW = "This version of Slashdesk cannot show this finding"


class Bracketed(gettext.NullTranslations):
    def gettext(self, message):
        return f"«{message}»"

    def ngettext(self, singular, plural, count):
        return self.gettext(singular if count == 1 else plural)


@pytest.fixture
def switch_language(monkeypatch):
    return lambda: monkeypatch.setattr(translation, "_translations", Bracketed())


def sample(sentence_id):
    return wording(sentence_id, **dict.fromkeys(inspect.signature(SENTENCES[sentence_id]).parameters, 2))


def entry_with(findings):
    return Inserted("/s:p", "s", {}, (Message("user", Text("Hi")),), tuple(findings), 1.0)


def exported(tmp_path, findings):
    with closing(Database(tmp_path / "first.db")) as database:
        history = History(database)
        history.append(None, "Title", ChatOptions(), None, entry_with(findings))
        return json.loads("".join(as_json(history, history.conversations())))


def entry_in(document):
    return document["conversations"][0]["entries"][0]


def restored(tmp_path, document):
    path = tmp_path / "chats.json"
    path.write_text(json.dumps(document, sort_keys=True))
    with closing(Database(tmp_path / "second.db")) as database:
        history = History(database)
        import_conversations(history, path)
        (chat,) = history.conversations()
        (stored,) = history.every_branch(chat.id)
        return stored.entry.findings


def nested(depth):
    value = "text"
    for _ in range(depth):
        value = {"wording": "in-address", "values": {"finding": value}}
    return value


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_every_rule_has_a_sentence_that_takes_its_quote(rule):
    assert list(inspect.signature(SENTENCES[rule.name]).parameters) == (["quote"] if rule.quote else [])


def test_every_sentence_can_be_worded():
    assert [name for name in SENTENCES if sentence_for(sample(name)) == CANNOT_SHOW] == []


def test_every_pinned_reason_has_a_sentence_with_the_same_values():
    assert all(pinned_reason(sample(name)) for name in PINNED_REASONS)


def test_a_finding_is_the_same_in_every_language_and_only_its_message_differs(switch_language):
    message = text("a@b.example, c@d.example")
    (finding,) = screened(message).findings
    assert finding.message == "An e-mail address: “a@b.example” (and 1 more)"
    switch_language()
    assert finding.message == "««An e-mail address: “a@b.example”» (and 1 more)»"
    assert set(screened(message).findings) == {finding}


def test_what_is_pinned_or_sent_to_a_model_stays_english(switch_language):
    switch_language()
    unknown, marked = screened(block(type="vid\u200beo"), text("a\u200bb")).parts
    reason = "A block of type “vid[1 hidden character]eo” is unknown or incomplete."
    assert unknown.message.content.reason == reason
    assert unknown.findings[0].message == f"«Left out: «{reason}»»"
    assert marked.message.text == "a[1 hidden character]b"


def test_a_finding_that_was_stored_as_a_message_shows_verbatim(switch_language):
    switch_language()
    assert findings_json(findings_from_json([OLD])) == [OLD]


def test_the_history_stores_ids_and_values_and_leaves_old_findings_as_they_are():
    findings = [*screened(text("a@b.example")).findings, *findings_from_json([OLD])]
    assert to_json(entry_with(findings))["findings"] == [NEW, OLD]


def test_the_json_option_prints_only_rule_severity_and_message():
    printed = {"rule": "e-mail", "severity": "note", "message": "An e-mail address: “a@b.example”"}
    assert findings_json(findings_from_json([NEW])) == [printed]


def test_an_export_adds_the_message(tmp_path):
    document = exported(tmp_path, findings_from_json([NEW, OLD]))
    assert entry_in(document)["findings"] == [NEW | {"message": "An e-mail address: “a@b.example”"}, OLD]


def test_restoring_gives_back_what_was_stored_in_any_language(tmp_path, switch_language):
    resource = block(type="resource", resource={"uri": "x://a@b.example/c@d.example", "text": "<s>\0"})
    findings = (
        *(finding._replace(spans=()) for finding in screened(resource, block(type="video")).findings),
        *findings_from_json([OLD]),
        Finding("later", "note", wording("from-a-later-release", number=1, digits="1", odd="\ud800")),
    )
    switch_language()
    assert restored(tmp_path, exported(tmp_path, findings)) == findings


@pytest.mark.parametrize(
    "change",
    [
        {"wording": "unknown"},
        {"values": {}},
        {"values": {"quote": "a", "sentence_id": "b"}},
        {"wording": "and-more", "values": {"finding": "a", "count": "many"}},
        {"wording": "verbatim", "values": {}},
    ],
)
def test_an_imported_finding_that_cannot_be_worded_says_so(tmp_path, change):
    document = exported(tmp_path, ())
    entry_in(document)["findings"] = [NEW | change]
    (finding,) = restored(tmp_path, document)
    assert finding.message == CANNOT_SHOW


@pytest.mark.parametrize(
    "finding",
    [
        "text",
        OLD | {"message": 1},
        OLD | {"rule": None},
        OLD | {"severity": "fatal"},
        OLD | {"severity": []},
        OLD | {"other": 1},
        NEW | {"wording": 1},
        NEW | {"values": []},
        NEW | {"values": {"quote": ["a"]}},
        NEW | {"values": {"quote": None}},
        NEW | {"values": {"quote": True}},
        NEW | nested(50),
    ],
)
def test_an_imported_finding_of_the_wrong_shape_is_refused(tmp_path, finding):
    document = exported(tmp_path, ())
    entry_in(document)["findings"] = [finding]
    with pytest.raises(FileError, match="is malformed"):
        restored(tmp_path, document)
