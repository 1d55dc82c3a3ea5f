import json
import os
import random
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from host_app.domain.content.message import Media, Message, Text
from host_app.domain.conversation import ChatOptions, Inserted, ToolCall, ToolUse, Typed
from host_app.domain.errors import FileError
from host_app.session.chat.export import as_json
from host_app.session.chat.restore import import_conversations
from host_app.store.db import migrations
from host_app.store.db.database import Database
from host_app.store.db.erasing import erase
from host_app.store.db.history import History
from host_app.store.db.migrations import MIGRATIONS
from host_app.store.db.search import search
from tests.support.media import b64, png, wav

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture
def history(tmp_path):
    with closing(Database(tmp_path / "history.db")) as database:
        yield History(database)


def exported(history):
    return json.loads("".join(as_json(history, history.conversations())))


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_sample_of_each_version_opens_whole(history, version):
    with closing(sqlite3.connect(history.database.path)) as db:
        db.executescript((SAMPLES / f"history-{version}.sql").read_text(encoding="utf-8"))
    assert exported(history) == json.loads((SAMPLES / "history-1.json").read_text(encoding="utf-8"))
    entries = history.entries(list(history.nodes(history.conversations()[0].id)))
    assert {type(entry).__name__ for entry in entries} == {"Typed", "Inserted", "Reply", "ToolUse"}
    assert search(history.database, "审查")


def test_media_is_kept_once_as_it_is_and_goes_with_the_last_chat_that_holds_it(history):
    picture, sound = Media("image", png() + b"picture's end", "image/png"), Media("audio", wav(), "audio/wav")
    messages = tuple(Message("user", content) for content in (Text("See"), picture, Text("and hear"), sound))
    running = ToolUse(ToolCall("id", "s__t", "{}"), "s", "t", "running")
    entries = [Inserted("/s:p", "s", {}, messages[1:], (), 0), replace(running, outcome="done", messages=messages)]
    chat, first = history.append(None, "Media", ChatOptions(), None, entries[0])
    _, second = history.append(chat, "", ChatOptions(), first.id, running)
    history.hold_entry(chat, second.id, entries[1])
    history.save_held(chat)
    assert list(history.entries([first.id, second.id])) == entries
    other, third = history.append(None, "The same again", ChatOptions(), None, entries[0])

    def stored_after_erasing(conversation):
        history.mark_deleted(conversation)
        list(erase(history.database, conversation))
        stored = b"".join(file.read_bytes() for file in history.database.path.parent.glob("history.db*"))
        return [stored.count(data) for data in (picture.data, b64(picture.data).encode())]

    assert stored_after_erasing(chat) == [1, 0]
    assert list(history.entries([third.id])) == entries[:1]
    assert stored_after_erasing(other) == [0, 0]


def test_a_migration_runs_whole_or_not_at_all(history, monkeypatch):
    history.append(None, "Old", ChatOptions(), None, Typed("kept"))
    history.database.close()
    monkeypatch.setattr(migrations, "MIGRATIONS", (*MIGRATIONS, "DELETE FROM entries; SELECT * FROM absent;"))
    with pytest.raises(FileError):
        history.conversations()
    monkeypatch.setattr(migrations, "MIGRATIONS", (*MIGRATIONS, "ALTER TABLE entries ADD COLUMN more;"))
    assert history.database.rows("SELECT count(*), more FROM entries") == [(1, None)]


def test_the_sample_export_imports_to_the_same(history):
    assert import_conversations(history, SAMPLES / "history-1.json") == (1, 0)
    assert import_conversations(history, SAMPLES / "history-1.json") == (0, 1)
    expected = json.loads((SAMPLES / "history-1.json").read_text(encoding="utf-8"))
    expected["conversations"][0]["options"]["tools"] = []
    assert exported(history) == expected


def test_a_chat_that_went_on_elsewhere_is_imported_beside_ours_once(history, tmp_path):
    document = json.loads((SAMPLES / "history-1.json").read_text(encoding="utf-8"))
    document["conversations"][0]["entries"][-1]["created"] += 1.25
    (tmp_path / "later.json").write_text(json.dumps(document))
    paths = (SAMPLES / "history-1.json", tmp_path / "later.json", tmp_path / "later.json")
    assert [import_conversations(history, path) for path in paths] == [(1, 0), (1, 0), (0, 1)]


@pytest.mark.parametrize(
    "change",
    [{"kind": "system"}, {"text": 5}, {"parent": 99}, {"extra": 1}, {"created": 1e300}],
    ids=range(5),
)
def test_an_export_with_a_fault_adds_nothing(history, tmp_path, change):
    document = json.loads((SAMPLES / "history-1.json").read_text(encoding="utf-8"))
    document["conversations"][0]["entries"][-1] |= change
    (tmp_path / "bad.json").write_text(json.dumps(document))
    with pytest.raises(FileError, match="not a whole Slashdesk export"):
        import_conversations(history, tmp_path / "bad.json")
    assert history.conversations() == []


def test_an_export_with_an_unreadable_message_says_why_and_adds_nothing(history, tmp_path):
    sample = (SAMPLES / "history-1.json").read_text(encoding="utf-8")
    (tmp_path / "bad.json").write_text(sample.replace('"role": "user"', '"role": "User"', 1))
    with pytest.raises(FileError, match=r"entry 1 .*the role “User”"):
        import_conversations(history, tmp_path / "bad.json")
    assert history.conversations() == []


WRITER = """
import itertools, pathlib, sys
from host_app.domain.conversation import ChatOptions, Reply, Typed
from host_app.store.db.database import Database
from host_app.store.db.history import History
history, chat = History(Database(pathlib.Path(sys.argv[1]))), None
for n in itertools.count():
    chat, node = history.append(chat, "t", ChatOptions(), None, Reply("", "m") if n % 2 else Typed("x" * n * 200))
    print(node.id, 0 if n % 2 else n * 200, flush=True)
    for size in (50, 9000) if n % 2 else ():
        history.hold_entry(chat, node.id, Reply("y" * size, "m"))
        history.save_held(chat)
        print(node.id, size, flush=True)
"""


@pytest.mark.timeout(400)
def test_killing_the_writer_at_fifty_moments_loses_nothing_that_was_acknowledged(history):
    moments = random.Random(50)
    for _ in range(50):
        with subprocess.Popen(
            [sys.executable, "-c", WRITER, history.database.path], stdout=subprocess.PIPE, text=True
        ) as writer:
            lines = [writer.stdout.readline() for _ in range(moments.randint(1, 25))]
            sum(range(moments.randint(0, 60_000)))  # Moves the moment within a write.
            writer.kill()
            lines += [line for line in writer.stdout if line.endswith("\n")]
        acknowledged = dict(map(int, line.split()) for line in lines)
        history.recover()
        entries = list(history.entries(list(acknowledged)))
        assert all(len(entry.text) >= size for entry, size in zip(entries, acknowledged.values(), strict=True))
        assert all(getattr(entry, "ending", "interrupted") == "interrupted" for entry in entries)
        history.database.close()
    assert history.database.rows("PRAGMA integrity_check") == [("ok",)]


@pytest.mark.parametrize(
    "folder",
    [
        "100%41 #1",
        "审查 a&b=c",
        pytest.param("why?", marks=pytest.mark.skipif(os.name == "nt", reason="Windows forbids it.")),
    ],
)
def test_a_history_opens_in_a_folder_whose_name_has_a_meaning_in_addresses(tmp_path, folder):
    with closing(Database(tmp_path / folder / "history.db")) as database:
        assert database.rows("SELECT count(*) FROM conversations") == [(0,)]
