import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from host_app.domain.steps import STEP
from host_app.system import json_steps

LONG = "x" * (STEP + 1)
RESTS = ("", LONG, "\\" * STEP, "😀" * (STEP // 4))
AWKWARD = st.text(st.sampled_from('a\\"\n记😀\ud83d\ude00u:'), max_size=12)
TEXTS = AWKWARD | st.builds(
    lambda shift, middle, rest: "x" * (STEP - shift) + middle + RESTS[rest],
    st.integers(0, 30),
    AWKWARD,
    st.sampled_from(range(len(RESTS))),
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=5,
)


@given(VALUES)
def test_it_writes_what_json_does(value):
    assert json_steps.dumps(value) == json.dumps(value).encode()


@given(VALUES, st.booleans())
def test_it_reads_what_json_does(value, ensure_ascii):
    text = json.dumps([LONG, value], ensure_ascii=ensure_ascii)
    assert json_steps.loads(text) == json.loads(text)


@pytest.mark.parametrize("escapes", [r"\ud83d\ude00", r"\ud83d\ud83d\ude00", r"\ud83d", r"\\\"", r"\\u0041", r"\n", ""])
@pytest.mark.parametrize("rest", ["", "and some more"])
def test_an_escape_may_lie_anywhere_at_the_end_of_a_step(escapes, rest):
    for shift in range(22):
        text = f'["{"x" * (STEP - shift)}{escapes}{rest}", "a few more characters"]'
        assert json_steps.loads(text) == json.loads(text)


def test_tuples_other_keys_and_deep_nesting_are_written_as_json_does():
    value = [(1, {2: LONG, None: ()}), json.loads("[" * 1500 + "]" * 1500)]
    assert json_steps.dumps(value) == json.dumps(value).encode()


@pytest.mark.parametrize(
    "shape", ['"@', '"@\\', '"@\\u12"', '"@\\q"', '"@\n"', '-"@"', '1"@"', '"@".5', '"@""@"', '{"@"}', '["@":1]']
)
def test_it_refuses_what_json_does(shape):
    with pytest.raises(json.JSONDecodeError):
        json_steps.loads(shape.replace("@", LONG))
