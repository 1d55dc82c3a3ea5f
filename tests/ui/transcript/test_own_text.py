import pytest

from host_app.ui.transcript.pieces.own_text import own_text_pieces


def code_in(text):
    return [(piece.language, piece.text) for piece in own_text_pieces(text) if piece.kind == "code"]


@pytest.mark.parametrize("before", ["", "   ", "Look:\n", "Look:\n   "])
def test_a_fence_may_be_indented_by_three_spaces(before):
    assert code_in(f"{before}```py\nx = 1\n```") == [("py", "x = 1")]


@pytest.mark.parametrize("before", ["    ", "Look:\n    ", "a", "`", "\t"])
def test_other_backticks_open_no_code_block(before):
    assert not code_in(f"{before}```py\nx = 1\n```")


def test_each_long_text_gets_its_own_pieces_every_time():
    words = "Some words.\n" * 20_000
    for code in ("a", "a", "b"):
        assert code_in(f"{words}```\n{code}\n```") == [("", code)]
