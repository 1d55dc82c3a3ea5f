"""Takes deleted conversations out of the file for good, in short steps so that other writes can go between."""

import json
import time

from host_app.domain.conversation import text_of
from host_app.store.database import Database
from host_app.store.entries import from_json
from host_app.store.search import unindex

_REST = 0.002


def erase(database: Database, conversation: int) -> None:
    """The conversation's own row goes last, so an erasure that is cut short is taken up again."""
    if not database.rows("SELECT 1 FROM conversations WHERE id = ? AND deleted", conversation):
        return
    while rows := database.rows("SELECT id, indexed, body FROM entries WHERE conversation = ? LIMIT 20", conversation):
        with database.transaction() as db:
            for entry, is_indexed, body in rows:
                if db.execute("DELETE FROM entries WHERE id = ?", (entry,)).rowcount and is_indexed:
                    unindex(db, entry, text_of(from_json(json.loads(body))))
        time.sleep(_REST)
    erase_unused_media(database)
    # The index only notes a deletion. The pieces of text go when its segments are merged into one.
    pages = -64
    while True:
        with database.transaction() as db:
            before = db.total_changes
            db.execute("INSERT INTO search (search, rank) VALUES ('merge', ?)", (pages,))
            if db.total_changes - before < 2:
                break
        pages = abs(pages)
        time.sleep(_REST)
    with database.transaction() as db:
        db.execute("UPDATE pins SET body = json_remove(body, '$.kept') WHERE conversation = ?", (conversation,))
        db.execute("DELETE FROM conversations WHERE id = ?", (conversation,))
    database.empty_log()


def erase_unused_media(database: Database) -> bool:
    """That of erased conversations and of inserts that were cut short. If there was any, the log has to be emptied."""
    unused = "digest NOT IN (SELECT digest FROM media)"
    found = database.rows(f"SELECT digest FROM blobs WHERE {unused}")
    for (digest,) in found:
        database.rows(f"DELETE FROM blobs WHERE digest = ? AND {unused}", digest)
        time.sleep(_REST)
    return bool(found)


def deleted(database: Database) -> list[int]:
    return [conversation for (conversation,) in database.rows("SELECT id FROM conversations WHERE deleted")]
