import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from host_app.domain.content.message import Media, Message, Text
from host_app.domain.conversation import Inserted, Reply, ToolCall, ToolUse, Typed
from host_app.domain.endpoint import Endpoint
from host_app.models.failures import Refusal
from host_app.models.registry import ADAPTERS
from host_app.models.request import Request
from host_app.models.stream.reply_builder import ReplyBuilder
from host_app.session.chat.build_request import request_items
from host_app.store.db.entry_json import from_json, to_json
from tests.support.asking import TOOL, ask
from tests.support.media import b64, png
from tests.support.web import anthropic_text, anthropic_turn, calls, delta, refusing

IMAGE = Message("user", Media("image", png(), "image/png"))


def test_openai_streams_text_reasoning_fragments_and_usage(model):
    usage = {"choices": [], "usage": {"prompt_tokens": 20, "completion_tokens": 3}}
    halves = [delta(content="\ud83d"), delta(content="\ude00")]
    model.turns = [
        [b": keep-alive\n\n", delta(reasoning="Hm"), "Hi ", *halves, *calls(("a", {"x": 1}), ("b", {})), usage]
    ]
    reply = ask(model)
    assert reply.text == "Hi 😀"
    assert reply.reasoning == "Hm"
    assert reply.tokens == 23
    assert reply.calls == (ToolCall("id0", "a", '{"x": 1}'), ToolCall("id1", "b", "{}"))
    assert model.requests[0].headers["authorization"] == "Bearer the-key"
    assert model.said == [("system", "Be brief."), ("user", "hi")]
    assert model.bodies[0]["tools"][0]["function"]["name"] == "s__add"


def test_reasoning_left_in_the_text_is_folded_away(model):
    model.turns = [["<think>", "Hm</think>\n\nYes"]]
    assert (reply := ask(model)).text == "Yes"
    assert reply.reasoning == "Hm"


DETAILS = {"reasoning_details": [{"type": "reasoning.encrypted", "data": "x"}]}


@pytest.mark.parametrize(
    ("came", "returned"), [({"reasoning_content": "Hm"},) * 2, ({"reasoning": "Hm"} | DETAILS, DETAILS)]
)
def test_what_a_provider_wants_back_goes_back_to_it_alone(model, came, returned):
    whole = {"function": {"name": "a", "arguments": "{}"}}
    signed = whole | {"id": "one", "extra_content": {"google": {"thought_signature": "sig"}}}
    model.turns = [[delta(**came), delta(tool_calls=[signed, whole | {"id": "two"}])]]
    reply = ask(model)
    assert len({call.id for call in reply.calls}) == 2
    ask(model, Typed("hi"), reply)
    turn = model.bodies[-1]["messages"][2]
    assert {key: value for key, value in turn.items() if key.startswith("reasoning")} == returned
    assert [call.get("extra_content") for call in turn["tool_calls"]] == [signed["extra_content"], None]
    ask(model, Typed("hi"), reply, url=f"{model.url}/other")
    assert not any(word in json.dumps(model.bodies[-1]) for word in ("sig", "reasoning"))


def test_the_fragments_of_a_signed_reasoning_go_back_as_one(model):
    fragments = [{"text": "H"}, {"text": "m"}, {"signature": "sig", "text": ""}, {"text": "Next"}]
    streamed = [delta(reasoning_details=[{"type": "reasoning.text"} | fragment]) for fragment in fragments]
    model.turns = [[*streamed, *calls(("a", {}))]]
    ask(model, Typed("hi"), ask(model))
    assert model.bodies[-1]["messages"][2]["reasoning_details"] == [
        {"type": "reasoning.text", "text": "Hm", "signature": "sig"},
        {"type": "reasoning.text", "text": "Next"},
    ]


@pytest.mark.parametrize(("host", "reasonings"), [("api.deepseek.com", ["", "Hm"]), ("other.example", [None, None])])
def test_only_deepseek_gets_a_reasoning_with_every_turn_of_the_assistant(host, reasonings):
    endpoint = Endpoint("p", "openai", f"https://{host}", "m")
    ADAPTERS["openai"].read_event(draft := ReplyBuilder(endpoint), delta("stop", content="Yes", reasoning_content="Hm"))
    entries = [Typed("a"), Reply("No", "another model", "complete"), Typed("b"), draft.reply("complete"), Typed("c")]
    request = Request("", request_items(entries, endpoint)[0], [TOOL])
    messages = ADAPTERS["openai"].request_body(endpoint, request, frozenset())["messages"]
    assert [message.get("reasoning_content") for message in messages[1::2]] == reasonings
    assert [message["content"] for message in messages] == ["a", "No", "b", "Yes", "c"]
    assert not any("tool_calls" in message for message in messages)


@pytest.mark.parametrize("reason", ["abort", "repetition", "insufficient_system_resource"])
def test_a_reply_that_the_provider_broke_off_says_so_and_calls_nothing(reason):
    draft = ReplyBuilder(Endpoint("p", "openai", "", "m"))
    for event in (*calls(("a", {})), delta(reason)):
        ADAPTERS["openai"].read_event(draft, event)
    assert (reply := draft.reply("complete")).calls == ()
    assert "The provider" in reply.note


def test_a_reply_past_the_limit_is_ended_with_a_message_that_names_it(model):
    model.turns = [["x" * 100_000] * 100]
    reply = ask(model)
    assert reply.ending == "failed"
    assert "2,000,000" in reply.note
    assert 1_900_000 <= len(reply.text) <= 2_100_000


def test_anthropic_streams_and_gets_its_thinking_and_results_back(model):
    thinking = (
        {"type": "thinking", "thinking": ""},
        {"type": "thinking_delta", "thinking": "Hm"},
        {"type": "signature_delta", "signature": "sig"},
    )
    use = {"type": "tool_use", "id": "t1", "name": "s__add", "input": {}}
    fragments = [{"type": "input_json_delta", "partial_json": part} for part in ('{"x"', ": 1}")]
    model.turns = [anthropic_turn(thinking, anthropic_text("Hi"), (use, *fragments), stop="tool_use"), anthropic_turn()]
    reply = ask(model, api="anthropic")
    assert reply.text == "Hi"
    assert reply.reasoning == "Hm"
    assert reply.tokens == 22
    request = model.requests[0]
    assert request.path == "/v1/messages"
    assert request.headers["x-api-key"] == "the-key"
    assert model.bodies[0]["system"] == "Be brief."

    used = ToolUse(reply.calls[0], "s", "add", "done", messages=(IMAGE,))
    ask(model, Typed("hi"), reply, used, Typed("so?"), api="anthropic")
    _, (_, own), (_, (result, words)) = model.said
    assert own == [
        {"type": "thinking", "thinking": "Hm", "signature": "sig"},
        {"type": "text", "text": "Hi"},
        use | {"input": {"x": 1}},
    ]
    assert result["tool_use_id"] == "t1"
    assert result["content"][0]["source"]["data"] == b64(png())
    assert words["text"] == "so?"


INTERLEAVED = [
    {"type": "thinking", "thinking": "Hm", "signature": "one"},
    {"type": "text", "text": "First 😀. "},
    {"type": "redacted_thinking", "data": "sealed"},
    {"type": "tool_use", "id": "t1", "name": "s__add", "input": {}},
    {"type": "thinking", "thinking": "", "signature": "two"},
    {"type": "text", "text": "Second."},
    {"type": "tool_use", "id": "t2", "name": "s__add", "input": {}},
    {"type": "text", "text": "Last."},
]


@pytest.fixture
def interleaved(model):
    """The reply, as it is read back from the history."""
    blocks = [anthropic_text(block["text"]) if "text" in block else (block,) for block in INTERLEAVED]
    model.turns = [anthropic_turn(*blocks, stop="tool_use"), anthropic_turn()]
    return from_json(json.loads(json.dumps(to_json(ask(model, api="anthropic")))))


def test_anthropic_gets_interleaved_blocks_back_in_their_order(model, interleaved):
    ask(model, Typed("hi"), interleaved, api="anthropic")
    assert model.said[1] == ("assistant", INTERLEAVED)


@pytest.mark.parametrize(
    ("api", "turn", "cause", "kept"),
    [
        ("openai", refusing(401, {"error": {"message": "Bad key the-key"}}), "refused the key", ""),
        ("openai", refusing(400, [{"error": {"message": "API key not valid"}}]), "refused the key", ""),
        (
            "openai",
            refusing(400, {"error": {"message": "exceeds the available context size"}}),
            "cannot hold this chat",
            "",
        ),
        ("anthropic", refusing(400, {"error": {"message": "prompt is too long: 9 > 8"}}), "nothing was trimmed", ""),
        ("openai", refusing(429, {}, retry_after="120"), "Retry in 120 s", ""),
        ("openai", refusing(403, {"error": {"message": "Flagged"}}), "does not allow this request", ""),
        ("openai", refusing(400, {"error": {"message": "Failed", "metadata": {"raw": "Why"}}}), "Failed: Why", ""),
        ("openai", refusing(404, b"<h1>No</h1>"), "no model m", ""),
        ("openai", refusing(500, {"error": "image input is not supported"}), "did not take an image", ""),
        ("openai", refusing(307, b"", location="/elsewhere"), "HTTP 307", ""),
        ("openai", refusing(200, b"<html>"), "not part of this API", ""),
        ("openai", refusing(200, b"x", content_encoding="gzip"), "compressed", ""),
        ("openai", refusing(429, {}, retry_after="Sat, 01 Jan 99999999999999999999 00:00:00 GMT"), "Retry later", ""),
        ("openai", calls(*[("a", {})] * 33), "limit of 32", ""),
        ("openai", ["Half", "CUT"], "ended before the reply did", "Half"),
        ("openai", ["Half", {"error": {"message": "Provider fell over"}}], "Provider fell over", "Half"),
        ("openai", ["Half", b"data: " + b"x" * 34_000_000], "limit of 32 MiB", "Half"),
        ("anthropic", anthropic_turn(anthropic_text("Half"))[:-2], "ended before the reply did", "Half"),
        (
            "anthropic",
            [*anthropic_turn(anthropic_text("Half"))[:4], {"type": "error", "error": {"message": "Overloaded"}}],
            "Overloaded",
            "Half",
        ),
    ],
    ids=range(19),
)
def test_a_fault_gives_a_plain_cause_and_keeps_what_came(model, api, turn, cause, kept):
    model.turns = [turn]
    reply = ask(model, api=api)
    assert reply.ending == "failed"
    assert reply.text == kept
    assert len(model.requests) == 1
    assert cause in reply.note
    assert "the-key" not in reply.note


def test_an_endpoint_that_is_gone_cannot_be_reached(model, unused_port):
    assert "cannot be reached" in ask(model, url=f"http://127.0.0.1:{unused_port}/v1").note


def test_a_short_retry_after_is_waited_out(model):
    model.turns = [refusing(429, {}, retry_after="0"), refusing(529, {}, retry_after="Sat, 01 Jan 2000 00:00:00 GMT")]
    assert ask(model).text == "A reply."
    assert len(model.requests) == 3


def test_a_call_that_was_cut_short_is_not_a_call(model):
    model.turns = [[*calls(("a", "{"))[:2], delta("length"), "CUT"]]
    reply = ask(model)
    assert reply.calls == ()
    assert "length limit" in reply.note


def test_a_template_that_insists_on_alternating_roles_gets_the_same_texts_as_parts(model):
    model.turns = [refusing(500, {"error": {"message": "Conversation roles must alternate"}})]
    assert ask(model, Typed("one"), Typed("two")).text == "A reply."
    assert model.said[1:] == [("user", [{"type": "text", "text": "one"}, {"type": "text", "text": "two"}])]


CALLS = (ToolCall("a", "t", "{}"), ToolCall("b", "t", "not json"))
ENTRIES = st.sampled_from(
    [
        Typed("hi"),
        Reply("", "m", "failed"),
        Reply("words", "m", "stopped"),
        Reply("", "m", "complete", calls=CALLS),
        *(ToolUse(call, "s", "t", outcome) for call in CALLS for outcome in ("denied", "stopped", "interrupted")),
        ToolUse(CALLS[0], "s", "t", "done", messages=(IMAGE, Message("user", Text("x")))),
        Inserted("/s:p", "s", {}, (Message("assistant", Text(" ")), IMAGE._replace(role="assistant")), (), 0),
    ]
)


@given(st.lists(ENTRIES, max_size=8))
def test_whatever_was_stopped_each_call_is_answered_right_after_it_on_both_apis(entries):
    endpoint = Endpoint("p", "openai", "", "m")
    request = Request("", request_items([Typed("hi"), *entries], endpoint)[0])
    messages = ADAPTERS["openai"].request_body(endpoint, request, frozenset())["messages"]
    asked = [(n + 1 + i, call["id"]) for n, m in enumerate(messages) for i, call in enumerate(m.get("tool_calls", ()))]
    assert asked == [(n, m["tool_call_id"]) for n, m in enumerate(messages) if m["role"] == "tool"]
    messages = ADAPTERS["anthropic"].request_body(endpoint, request, frozenset())["messages"]
    assert [m["role"] for m in messages] == [("user", "assistant")[n % 2] for n in range(len(messages))]
    for own, following in zip(messages[1::2], [*messages[2::2], {"content": []}], strict=False):
        ids = [block["id"] for block in own["content"] if block["type"] == "tool_use"]
        assert [block.get("tool_use_id") for block in following["content"][: len(ids)]] == ids


KEYS = [
    "choices",
    "delta",
    "content",
    "tool_calls",
    "index",
    "function",
    "name",
    "arguments",
    "usage",
    "type",
    "content_block",
    "partial_json",
    "error",
    "item",
    "response",
    "output",
    "message",
]
KINDS = ["tool_use", "thinking_delta", "input_json_delta", "redacted_thinking", "function_call", "reasoning"]
KINDS += ["response.output_item.done", "response.completed", "response.function_call_arguments.done"]
LEAVES = st.sampled_from([None, 0, "", "x", *KINDS])
EVENTS = st.recursive(
    LEAVES, lambda x: st.lists(x, max_size=2) | st.dictionaries(st.sampled_from(KEYS), x, max_size=3), max_leaves=12
)


@given(st.sampled_from(list(ADAPTERS.values())), st.lists(EVENTS, max_size=5))
def test_any_events_are_taken_or_refused_cleanly(adapter, events):
    draft = ReplyBuilder(Endpoint("p", "openai", "", "m"))
    for event in events:
        try:
            adapter.read_event(draft, event)
        except ValueError, Refusal:
            break
    assert all(call.id for call in draft.reply("complete").calls)
