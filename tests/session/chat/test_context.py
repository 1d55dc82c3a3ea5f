import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from host_app.domain.content.message import Message, Text, estimate_tokens
from host_app.domain.conversation import Reply, ToolCall, ToolUse, Typed
from host_app.domain.endpoint import Endpoint
from host_app.models.registry import ADAPTERS
from host_app.models.request import Request
from host_app.session.chat.build_request import as_sent, ends_in_own_turn, request_items
from host_app.session.chat.summarising import first_kept, split_text
from host_app.store.db.history import Node
from host_app.system import json_steps
from tests.support.providers import anthropic_refusal, openai_refusal

CALL = ToolCall("same", "t", "{}")


def tool_round(number):
    call = ToolCall("same", "t", json.dumps({"x": f"call{number}"}))
    yield Reply("", "m", "complete", calls=(call,))
    yield ToolUse(call, "s", "t", "done", messages=(Message("user", Text(f"result{number}")),))


CHAT = [Typed("typed0"), *tool_round(1), *tool_round(2), Reply("reply3", "m", "complete"), Typed("typed4")]
WORDS = ["typed0", "call1", "result1", "call2", "result2", "reply3", "typed4"]


@pytest.mark.parametrize(("api", "refusal"), [("responses", openai_refusal), ("anthropic", anthropic_refusal)])
def test_whatever_is_left_out_the_request_is_valid_and_lacks_it(api, refusal):
    endpoint = Endpoint("p", api, "", "m")
    path = [Node(number, None, 0, "", "", None) for number in range(len(CHAT))]
    for bits in range(2 ** len(CHAT)):
        left_out = {number for number in range(len(CHAT)) if bits >> number & 1}
        items, _ = request_items(as_sent(path, CHAT, left_out), endpoint)
        if ends_in_own_turn(items):
            items.append(Message("user", Text("Continue.")))
        sent = json_steps.dumps(ADAPTERS[api].request_body(endpoint, Request("", items), frozenset())).decode()
        assert refusal(json.loads(sent)) == ""
        missing = left_out | {number + 1 for number in left_out & {1, 3}}
        assert [word for word in WORDS if word not in sent] == [WORDS[number] for number in sorted(missing)]


def sized(kinds):
    """Each letter is an entry of 100 tokens: the user's, a reply or a tool's result. A capital has ten times that."""
    for kind in kinds:
        words = "word" * (1000 if kind.isupper() else 100)
        use = ToolUse(CALL, "s", "t", "done", messages=(Message("user", Text(words)),))
        yield {"u": Typed(words), "r": Reply(words, "m"), "t": use}[kind.lower()]


@pytest.mark.parametrize(
    ("kinds", "context", "kept"),
    [
        ("ururururur", 0, "ur"),
        ("ururururur", 400, "r"),
        ("urtrtrtrtr", 0, "rtr"),
        ("urU", 4000, "U"),
        ("urU", 1500, ""),
        ("u", 0, ""),
    ],
)
def test_the_latest_messages_are_kept_if_they_fit_and_a_result_stays_with_its_call(kinds, context, kept):
    assert kinds[first_kept(list(sized(kinds)), context) :] == kept


@given(st.text("ab\n汉", max_size=300), st.integers(2, 40))
def test_a_text_is_split_without_loss_into_parts_that_fit(text, tokens):
    parts = list(split_text(text, tokens))
    assert "".join(parts) == text
    assert all(0 < estimate_tokens(part) <= tokens for part in parts)
