"""What each API is sent, against the official SDKs' types and mocks of the documented refusals."""

import base64
import io
import json
import random

import pytest
from PIL import Image

from host_app.domain.content.message import Media, Message, Text
from host_app.domain.conversation import Inserted, Reply, ToolCall, ToolUse, Typed
from host_app.domain.endpoint import Endpoint
from host_app.models.registry import ADAPTERS, adapter_for
from host_app.store.db.entry_json import from_json, to_json
from tests.support.asking import TOOL, ask
from tests.support.media import png
from tests.support.providers import BODY_TYPES, anthropic_refusal, mismatch, openai_refusal, signature_after
from tests.support.web import (
    anthropic_text,
    anthropic_turn,
    refusing,
    response_call,
    response_reasoning,
    response_text,
    response_turn,
)

CALL = ToolCall("c1", "s__add", '{"x": 1}')
DONE = {
    "openai": ["Done"],
    "responses": response_turn(response_text("Done")),
    "anthropic": anthropic_turn(anthropic_text("Done")),
}


def picture(data, mime="image/png"):
    return Message("user", Media("image", data, mime))


def inserted(*messages):
    return Inserted("/s:p", "s", {}, messages, (), 0)


def stored(reply):
    return from_json(json.loads(json.dumps(to_json(reply))))


def result_of(reply):
    return ToolUse(reply.calls[0], "s", "add", "done", messages=(Message("user", Text("3")),))


@pytest.mark.parametrize("api", DONE)
@pytest.mark.parametrize("effort", ["", "none", "minimal", "max"])
def test_a_request_with_every_kind_of_content_has_the_type_of_the_official_sdk(model, api, effort):
    model.turns = [DONE[api]]
    chat = [
        inserted(picture(png()), Message("assistant", Text("Seen."))),
        Typed("Add."),
        Reply("Let me.", "m", "complete", calls=(CALL,)),
        ToolUse(CALL, "s", "add", "done", messages=(Message("user", Text("3")), picture(png()))),
    ]
    assert ask(model, *chat, api=api, effort=effort, longest_reply=2000).text == "Done"
    assert mismatch(model.bodies[0], BODY_TYPES[api]) == ""
    assert mismatch(model.bodies[0] | {"unknown": 1}, BODY_TYPES[api]) != ""


@pytest.mark.parametrize(
    ("api", "added"),
    [
        ("openai", {"reasoning_effort": "high", "max_tokens": 500}),
        ("responses", {"reasoning": {"summary": "auto", "effort": "high"}, "max_output_tokens": 500}),
        (
            "anthropic",
            {
                "thinking": {"type": "adaptive", "display": "summarized"},
                "output_config": {"effort": "high"},
                "max_tokens": 500,
            },
        ),
    ],
)
def test_tuning_is_sent_only_when_it_is_set(model, api, added):
    model.turns = [DONE[api]] * 2
    ask(model, api=api)
    ask(model, api=api, effort="high", temperature=0.0, longest_reply=500)
    plain, tuned = model.bodies
    assert tuned == plain | added | {"temperature": 0}
    assert not {"temperature", "reasoning_effort", "thinking", "max_output_tokens"} & plain.keys()


@pytest.mark.parametrize(
    ("api", "url", "name", "adapter"),
    [
        ("openai", "https://api.openai.com/v1", "gpt-5.5", "responses"),
        ("openai", "https://eu.api.openai.com/v1/", "gpt-4o", "responses"),
        ("responses", "https://api.openai.com/v1", "gpt-audio", "openai"),
        ("openai", "https://notapi.openai.com/v1", "gpt-5.5", "openai"),
        ("openai", "https://openrouter.ai/api/v1", "openai/gpt-5.5", "openai"),
        ("responses", "https://a.example/v1", "m", "responses"),
    ],
)
def test_only_openai_itself_is_moved_to_the_responses_api_and_its_approvals_hold(api, url, name, adapter):
    endpoint = Endpoint("p", api, url, name)
    assert adapter_for(endpoint) is ADAPTERS[adapter]
    assert endpoint.identity == f"openai {url} {name}"


def test_responses_get_their_reasoning_and_phases_back_in_order(model):
    model.check = openai_refusal
    reasoning = response_reasoning("sealed", "First.", "Second.")
    output = (reasoning, response_text("Let me.", phase="commentary"), response_call("c1", "s__add", '{"x": 1}'))
    model.turns = [response_turn(*output), DONE["responses"]]
    reply = stored(ask(model, api="responses"))
    assert reply.reasoning == "First.\n\nSecond."
    assert [reply.tokens_read, reply.tokens_cached, reply.tokens_written] == [15, 5, 7]
    assert ask(model, Typed("hi"), reply, result_of(reply), api="responses").text == "Done"
    body = model.bodies[-1]
    assert model.requests[-1].path == "/v1/responses"
    assert body["store"] is False
    assert body["input"][1:4] == [
        reasoning,
        {"type": "message", "role": "assistant", "content": "Let me.", "phase": "commentary"},
        {"type": "function_call", "call_id": "c1", "name": "s__add", "arguments": '{"x": 1}'},
    ]


@pytest.mark.parametrize(
    ("turn", "note"),
    [
        ({"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}, "length limit"),
        ({"status": "incomplete", "incomplete_details": {"reason": "something_new"}}, "broke the reply off"),
        ({"status": "failed", "error": {"message": "It fell over"}}, "It fell over"),
    ],
)
def test_a_response_that_did_not_finish_says_why_and_calls_nothing(model, turn, note):
    model.turns = [response_turn(response_call("c1", "s__add"), **turn)]
    reply = ask(model, api="responses")
    assert note in reply.note
    assert reply.calls == ()


def claude_thinks(model):
    """The next turn is a tool call after thinking that is bound to its request."""

    def turn():
        body = model.bodies[-1]
        thinking = {"type": "thinking", "thinking": "Hm", "signature": signature_after(body, len(body["messages"]))}
        use = {"type": "tool_use", "id": f"t{len(model.bodies)}", "name": "s__add", "input": {}}
        yield from anthropic_turn((thinking,), (use,), stop="tool_use")

    model.turns = [turn()]


def thinking_blocks(body):
    return [block for message in body["messages"] for block in message["content"] if block["type"] == "thinking"]


@pytest.mark.parametrize(
    "change", [{"system": "Be long."}, {"tools": ()}, {"tools": [TOOL._replace(description="Sums")]}]
)
def test_a_claude_chat_goes_on_after_its_tools_or_system_prompt_change(model, change):
    model.check = anthropic_refusal
    chat = [Typed("hi")]
    for options, blocks_sent_back in [({}, 0), ({}, 1), (change, 0), (change, 1), ({}, 2)]:
        claude_thinks(model)
        reply = stored(ask(model, *chat, api="anthropic", **options))
        assert len(thinking_blocks(model.bodies[-1])) == blocks_sent_back
        chat += (reply, result_of(reply))
    assert len(model.bodies) == 5


def test_thinking_that_claude_refuses_for_its_own_reasons_is_left_out(model):
    claude_thinks(model)
    reply = ask(model, api="anthropic")
    model.turns = [refusing(400, {"error": {"message": "Invalid `signature` in `thinking` block"}}), DONE["anthropic"]]
    assert ask(model, Typed("hi"), reply, result_of(reply), api="anthropic").text == "Done"
    assert [len(thinking_blocks(body)) for body in model.bodies] == [0, 1, 0]


def noise(side):
    file = io.BytesIO()
    Image.frombytes("RGB", (side, side), random.Random(1).randbytes(side * side * 3)).save(
        file, "PNG", compress_level=0
    )
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "count", "size"),
    [
        (lambda: png(1440, 8570), 1, (1344, 8000)),
        (lambda: png(2400, 100), 21, (2000, 83)),
        (lambda: noise(1200), 7, (1200, 1200)),
    ],
    ids=["tall", "many", "heavy"],
)
def test_pictures_are_scaled_to_claudes_limits(model, make, count, size):
    model.check = anthropic_refusal
    model.turns = [DONE["anthropic"]]
    reply = ask(model, inserted(*[picture(make())] * count), api="anthropic")
    assert reply.text == "Done", reply.note
    source = model.bodies[0]["messages"][0]["content"][0]["source"]
    sent = Image.open(io.BytesIO(base64.b64decode(source["data"])))
    assert sent.size == size
    assert sent.get_format_mimetype() == source["media_type"]


def message(text, **fields):
    return {"error": {"message": text, **fields}}


EXTRA_FIELD = {
    "detail": [{"loc": ["body", "stream_options"], "msg": "Extra inputs are not permitted", "input": "alternate"}]
}


@pytest.mark.parametrize(
    ("api", "status", "error", "removed", "added"),
    [
        ("openai", 422, EXTRA_FIELD, "stream_options", ""),
        ("openai", 422, {"message": EXTRA_FIELD}, "stream_options", ""),
        (
            "openai",
            400,
            message("'max_tokens' is not supported. Use 'max_completion_tokens'."),
            '"max_tokens"',
            "max_completion",
        ),
        ("responses", 400, message("Your organization must be verified.", param="reasoning.summary"), "summary", ""),
        ("responses", 400, message("Encrypted content is not supported with this model."), "include", ""),
        ("anthropic", 400, {"message": "cache_control: Extra inputs are not permitted"}, "cache_control", ""),
        (
            "anthropic",
            400,
            message("adaptive thinking is not supported on this model"),
            "output_config",
            "budget_tokens",
        ),
    ],
)
def test_a_field_that_the_endpoint_refuses_is_left_out_or_replaced(model, api, status, error, removed, added):
    model.turns = [refusing(status, error), DONE[api]]
    assert ask(model, Typed("a"), Typed("b"), api=api, effort="low", longest_reply=4000).text == "Done"
    refused, accepted = model.bodies
    assert removed in json.dumps(refused)
    assert removed not in json.dumps(accepted)
    assert added in json.dumps(accepted)
    assert accepted.get("messages") == refused.get("messages")


@pytest.mark.parametrize(
    ("status", "text", "obstacle"),
    [
        (400, "gemma3:4b does not support tools", "no-tools"),
        (404, "No endpoints found that support tool use.", "no-tools"),
        (400, '"auto" tool choice requires --enable-auto-tool-choice', "no-tools"),
        (500, "tools param requires --jinja flag", "no-tools"),
        (500, "Unsupported param: tools", "no-tools"),
        (400, "Invalid 'tools': array too long. Expected an array with maximum length 128.", "too-many-tools"),
        (400, "'tools' : maximum number of items is 128", "too-many-tools"),
        (400, "Maximum tools limit reached.", "too-many-tools"),
        (400, "At most 512 function declarations can be specified.", "too-many-tools"),
        (400, "This model's maximum context length is 8192 tokens, with 300 in the tools.", "too-long"),
        (400, "`temperature` is deprecated for this model.", "tuning"),
        (429, "Too many tokens per minute", ""),
        (400, "stream_options is refused even when it is absent", ""),
    ],
)
def test_a_refusal_names_the_obstacle_that_the_user_can_remove(model, status, text, obstacle):
    model.turns = [refusing(status, message(text))] * 2
    reply = ask(model, temperature=0.5)
    assert reply.ending == "failed"
    assert reply.obstacle == obstacle
    assert text in reply.note
