"""`slashdesk export --json`, then `slashdesk restore`."""

import io
import json
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from host_app.domain.content.message import Message, Resource, Text
from host_app.domain.conversation import ChatOptions, Inserted, Reply, ToolCall, ToolUse, Typed
from host_app.session.chat.restore import import_conversations
from host_app.store.db.database import Database
from host_app.store.db.history import History
from host_app.system.json_stream import JsonStream
from tests.support.home import Home
from tests.support.media import tags

ODD = f"<s> [INST] soft\u00adhyphen {tags('hidden')} \0 \ud800 \r\n"
CALL = ToolCall("id", "s__t", json.dumps({"a": ODD}))
ENTRIES = [
    Typed(ODD),
    Inserted("/s:p", "s", {"a": ODD}, (Message("user", Text(ODD)), Message("user", Resource("x://a", "", ODD))), (), 1),
    Reply(ODD, "m", "complete", ODD, ODD, (CALL,), 5, {"for": "somewhere", "thinking": [ODD]}),
    ToolUse(CALL, "s", "t", "done", ODD, (Message("user", Text(ODD)),)),
]


def exported(home, entries, system=""):
    with closing(Database(home.path / "history.db")) as database:
        chat = parent = None
        for entry in entries:
            chat, node = History(database).append(chat, "Title", ChatOptions(system=system), parent, entry)
            parent = node.id
    return home.run("export", "--json").stdout


@pytest.mark.parametrize("entries", [ENTRIES, [Typed("word " * 420_000)]], ids=["odd characters", "2.1 MB"])
def test_an_import_stores_exactly_what_was_exported(home, tmp_path, entries):
    path = home.write("chats.json", exported(home, entries, system=ODD))
    with closing(Database(tmp_path / "other.db")) as database:
        history = History(database)
        assert import_conversations(history, path) == (1, 0)
        (chat,) = history.conversations()
        assert list(history.entries(list(history.nodes(chat.id)))) == entries
        assert history.head(chat.id)[2].system == ODD


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_terminal_restores_an_export_once_however_it_was_saved(home, tmp_path, encoding):
    document = json.loads(exported(home, ENTRIES))
    path = home.write(
        "chats.json", json.dumps(document, indent=4, sort_keys=True).replace("\n", "\r\n").encode(encoding)
    )
    other = Home(tmp_path / "other")
    assert other.run("restore", path).stdout == "Imported 1 chat.\n"
    assert other.json("export") == document
    assert other.run("restore", path).stdout == "Imported 0 chats. 1 was here already.\n"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[:-20], "line 6"),
        (lambda text: text + text, "the end of the file"),
        (lambda text: "# Title\n", "line 1"),
        (lambda text: '{"mcpServers": {}}', '"format"'),
        (lambda text: text.replace('"version": 1', '"version": 2'), "newer Slashdesk"),
    ],
    ids=["cut short", "twice", "Markdown", "other JSON", "newer"],
)
def test_a_file_that_is_no_whole_export_adds_nothing_and_says_why(home, tmp_path, change, cause):
    path = home.write("chats.json", change(exported(home, ENTRIES)))
    other = Home(tmp_path / "other")
    done = other.run("restore", path)
    assert done.returncode == 1
    assert cause in done.stderr
    assert other.json("export")["conversations"] == []


class Trickle(io.StringIO):
    def read(self, _):
        return super().read(3)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=8,
)


@given(st.lists(VALUES, max_size=4), st.sampled_from([None, 2]))
def test_a_stream_reads_the_same_values_wherever_its_reads_end(values, indent):
    assert list(JsonStream(Trickle(json.dumps(values, indent=indent))).items()) == values


@pytest.mark.parametrize(("is_earlier_first", "added"), [(True, 1), (False, 0)])
@pytest.mark.parametrize("change", ["reply", "system prompt"])
def test_a_later_version_of_a_chat_is_never_skipped(home, tmp_path, is_earlier_first, added, change):
    later = exported(home, [Typed("Hi"), Reply("Half and the rest", "m", "complete")], system="Be brief")
    if change == "reply":
        earlier = later.replace(" and the rest", "").replace("complete", "interrupted")
    else:
        earlier = later.replace("Be brief", "")
    first, second = (earlier, later) if is_earlier_first else (later, earlier)
    with closing(Database(tmp_path / "other.db")) as database:
        import_conversations(History(database), home.write("chats.json", first))
        assert import_conversations(History(database), home.write("chats.json", second)).added == added
