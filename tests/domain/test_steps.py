import hashlib
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from host_app.domain.content.message import estimate_tokens
from host_app.domain.content.wire import content_from
from host_app.domain.steps import STEP, find_all, slices
from host_app.domain.text import ascii_bytes, digest
from tests.support.media import b64

RUNS = st.lists(st.tuples(st.sampled_from("ab."), st.sampled_from([1, 2, STEP - 1, STEP, 2 * STEP])), max_size=6)


@pytest.mark.parametrize("length", [0, 1, STEP, STEP + 1, 3 * STEP])
def test_slices_join_up_to_the_text(length):
    text = ("abcdefg" * STEP)[:length]
    assert "".join(slices(text)) == text


@pytest.mark.parametrize("pattern", ["a+", r"a(?<!aa)a*+\b", "a(?<!aa)a*+(?!b)", "ab"])
@given(RUNS)
def test_steps_find_what_one_search_finds(pattern, runs):
    text = "".join(character * count for character, count in runs)
    assert [match.span() for match in find_all(pattern, text)] == [match.span() for match in re.finditer(pattern, text)]


@pytest.mark.parametrize("shift", range(-4, 2))
def test_a_match_across_two_steps_is_found_once(shift):
    text = "." * (STEP + shift) + "key" + "." * 2 * STEP
    assert [match.start() for match in find_all("key", text)] == [STEP + shift]


@pytest.mark.parametrize("start", ["", "'", '"'])
@pytest.mark.parametrize("end", ["", "'", '"', "\\'"])
def test_a_long_text_has_the_digest_that_is_stored_for_it(start, end):
    text = start + "".join(chr(code) for code in range(STEP + 500) if chr(code) not in "'\"") + end
    assert digest(text) == hashlib.sha256(ascii((text,)).encode()).hexdigest()


@pytest.mark.parametrize("value", [(), [], ("a",), ("é" * 2 * STEP, [b"x", (1, None)], {"k": ("v",)})])
def test_nested_values_are_escaped_as_python_does(value):
    assert ascii_bytes(value) == ascii(value).encode()


def test_tokens_are_counted_over_all_steps():
    assert estimate_tokens("abcd记" * STEP) == 2 * STEP


def test_long_base64_may_hold_line_breaks():
    data = bytes(range(256)) * 1000
    wrapped = "\n".join(re.findall(".{1,75}", b64(data)))
    assert content_from({"type": "image", "data": wrapped}).data == data


@pytest.mark.parametrize("rest", ["QUFB", "=", "Q"])
def test_base64_cannot_go_on_after_padding_at_the_end_of_a_step(rest):
    content = content_from({"type": "image", "data": "Q" * (STEP - 1) + "=" + rest})
    assert content.wording.id == "invalid-base64"
