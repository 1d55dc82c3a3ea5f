from contextlib import closing

import pytest

from host_app.domain.content.message import Media, Message
from host_app.domain.conversation import ChatOptions, Inserted, Typed
from host_app.domain.errors import FileError
from host_app.store.db.database import Database
from host_app.store.db.entry_json import LOST
from host_app.store.db.erasing import erase
from host_app.store.db.history import History, branch_to
from host_app.store.db.salvage import salvage
from host_app.store.db.search import search
from host_app.store.db.search_index import index_waiting
from tests.support.disk import damage, full_disk, page_holding, root_page

CHATS, MESSAGES = 6, 30


def message(chat, number):
    padding = "long " * 4000 if number == 7 else "word " * 80
    return f"chat{chat}-number{number}. {padding} end{chat}-{number}."


@pytest.fixture
def history(tmp_path):
    with closing(Database(tmp_path / "history.db")) as database:
        history = History(database)
        for chat in range(CHATS):
            conversation = parent = None
            for number in range(MESSAGES):
                entry = Typed(message(chat, number))
                conversation, node = history.append(conversation, f"Chat {chat}", ChatOptions(), parent, entry)
                parent = node.id
        list(index_waiting(database))
        database.close()
        yield history


def shown(history):
    """The text of each chat's branch, oldest chat first."""
    branches = []
    for conversation in sorted(history.conversations()):
        ids = branch_to(history.head(conversation.id).leaf, history.nodes(conversation.id))
        branches.append([entry.text for entry in history.entries(ids) if entry != LOST])
    return branches


WHOLE = [[message(chat, number) for number in range(MESSAGES)] for chat in range(CHATS)]


@pytest.mark.parametrize("table", ["lines", "grants", "search_data", "entries_as_tree", "unindexed", "entries"])
def test_damage_outside_the_messages_loses_none_of_them(history, table):
    path = history.database.path
    damage(path, root_page(path, table))
    damaged = path.read_bytes()
    salvaged = salvage(history.database)
    assert salvaged.chats == CHATS
    assert salvaged.gaps == 0
    assert shown(history) == WHOLE
    assert salvaged.damaged_file.read_bytes() == damaged
    list(index_waiting(history.database))
    assert len(search(history.database, "end3-7.")) == 1
    assert history.database.rows("PRAGMA integrity_check") == [("ok",)]


@pytest.mark.parametrize("words", ["chat0-number0.", "chat2-number15.", "end4-7.", "chat5-number29."])
def test_a_damaged_page_of_messages_loses_only_those_that_it_held(history, words):
    path = history.database.path
    page = page_holding(path, words)
    lost_bytes = path.read_bytes()[(page - 1) * 4096 : page * 4096]
    damage(path, page)
    gaps = salvage(history.database).gaps

    def was_on_the_page(text):
        return text.split()[0].encode() in lost_bytes or text.split()[-1].encode() in lost_bytes

    assert shown(history) == [[text for text in chat if not was_on_the_page(text)] for chat in WHOLE]
    every_entry = history.entries([key for (key,) in history.database.rows("SELECT id FROM entries")])
    assert list(every_entry).count(LOST) == gaps > 0


def test_a_damaged_header_loses_no_message_title_or_picture(history):
    picture = Inserted(
        "photo.png", "", {}, (Message("user", Media("image", bytes(range(256)) * 99, "image/png")),), (), 1
    )
    conversation, node = history.append(None, "Photo", ChatOptions(system="Be brief."), None, picture)
    history.database.close()
    damage(history.database.path, 1)
    assert salvage(history.database).chats == CHATS + 1
    assert history.head(conversation) == ("Photo", node.id, ChatOptions(system="Be brief."))
    assert history.nodes(conversation) == {node.id: node}
    assert list(history.entries([node.id])) == [picture]
    history.mark_deleted(conversation)
    assert shown(history) == WHOLE


def test_a_repair_does_not_bring_back_an_erased_chat(history):
    first = min(history.conversations()).id
    history.mark_deleted(first)
    list(erase(history.database, first))
    history.database.close()
    damage(history.database.path, 1)
    salvage(history.database)
    assert shown(history) == WHOLE[1:]


def test_a_chat_whose_title_is_lost_is_named_after_its_first_message(history):
    path = history.database.path
    damage(path, root_page(path, "conversations"))
    salvage(history.database)
    assert shown(history) == WHOLE
    assert min(history.conversations()).title.startswith("chat0-number0. word word")


def test_a_file_that_was_cut_short_gives_what_is_left(history):
    path = history.database.path
    path.write_bytes(path.read_bytes()[: page_holding(path, "chat4-number0.") * 4096])
    salvage(history.database)
    assert shown(history)[:3] == WHOLE[:3]


def test_a_repair_that_fails_leaves_the_damaged_file_in_its_place(history):
    path = history.database.path
    damage(path, root_page(path, "lines"))
    with full_disk(), pytest.raises(FileError):
        salvage(history.database)
    assert shown(history) == WHOLE
    assert not list(path.parent.glob("history-*"))
