from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from host_app.domain.conversation import Options, Typed
from host_app.store.database import Database
from host_app.store.history import History
from host_app.store.search import search

TEXTS = ["call parseHttpHeader()", "请审查这段代码", 'say "hi" AND NOT (x* OR -y)', "Go far", "ÉCOLE", "a\0b\ud800 odd"]


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    with closing(Database(tmp_path_factory.mktemp("search") / "history.db")) as database:
        for number, words in enumerate(TEXTS):
            History(database).append(None, f"Title{number}", Options(), None, Typed(words))
        yield database


@pytest.mark.parametrize(
    ("query", "number"),
    [
        ("httphead", 0),
        ("审查", 1),
        ("码", 1),
        ('"hi"', 2),
        ("AND NOT (x*", 2),
        ("-y)", 2),
        ("go", 3),
        ("école", 4),
        ("title5", 5),
    ],
)
def test_search_finds_parts_of_words_and_reads_no_operator(filled, query, number):
    assert [hit.title for hit in search(filled, query)] == [f"Title{number}"]


@given(st.text(st.sampled_from("\"'*()^:-+ aNOT审\0\ud800%_\\"), max_size=8))
def test_any_query_is_only_text(filled, query):
    assert len(search(filled, query)) <= 2 * len(TEXTS)
