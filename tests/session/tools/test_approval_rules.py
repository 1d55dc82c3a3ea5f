import pytest

from host_app.domain.content.message import Message, Text
from host_app.domain.conversation import ToolCall, ToolUse
from host_app.domain.tool import Sources, ToolApproval
from host_app.session.completion.suggestions import stood_whole
from host_app.session.tools.approval_rules import (
    approvals_given,
    binding_of,
    in_force,
    judge,
    last_outcome,
    sources_for,
)

CHAT, OTHER_CHAT = 1, 2


def sources(names=""):
    return Sources(frozenset(names.split()) - {"files"}, "files" in names)


def approval(names="", word="a:read", chat=None):
    return ToolApproval(word, chat, "binding", sources(names))


@pytest.mark.parametrize(
    ("text_from", "tools_from", "has_files", "expected"),
    [
        (["", "a"], ["a"], False, ""),
        (["library"], ["a"], False, ""),
        (["b"], ["a"], False, "b"),
        ([], ["a", "b"], False, "b"),
        (["b"], ["a", "c"], True, "b c files"),
    ],
)
def test_sources_are_other_servers_text_and_tools_and_attached_files(text_from, tools_from, has_files, expected):
    assert sources_for("a", text_from, tools_from, has_files=has_files) == sources(expected)


@pytest.mark.parametrize(
    ("chat", "identity", "digest", "holds"),
    [
        (None, "server", "tool", True),
        (CHAT, "server", "tool", True),
        (OTHER_CHAT, "server", "tool", False),
        (None, "another configuration", "tool", False),
        (None, "server", "another definition", False),
    ],
)
def test_an_approval_is_bound_to_its_chat_server_and_definition(chat, identity, digest, holds):
    given = ToolApproval("a:read", chat, binding_of("server", "tool"))
    assert bool(in_force([given], {"a:read": binding_of(identity, digest)}, CHAT)) == holds


@pytest.mark.parametrize(
    ("approved_for", "present", "last", "has_warning", "reason", "new"),
    [
        ([], "", None, False, "not-approved", ""),
        ([""], "", None, False, None, ""),
        ([""], "", "done", False, None, ""),
        (["b c files"], "b", "withheld", False, None, ""),
        (["b", "c"], "b c", None, False, None, ""),
        (["b"], "b c", None, False, "new-source", "c"),
        (["b"], "b files", None, False, "new-source", "files"),
        ([""], "", None, True, "warning", ""),
        ([""], "", "unanswered", False, "no-answer", ""),
        ([""], "", "stopped", False, "no-answer", ""),
        ([""], "", "interrupted", False, "no-answer", ""),
        ([""], "", "unfit", False, "refused-result", ""),
    ],
)
def test_a_call_runs_unasked_only_if_nothing_is_new(approved_for, present, last, has_warning, reason, new):
    verdict = judge([approval(names) for names in approved_for], sources(present), last, has_warning=has_warning)
    assert verdict == (reason, sources(new))


def use(outcome, tool="read", result=()):
    return ToolUse(ToolCall("id", "", ""), "a", tool, outcome, messages=result)


@pytest.mark.parametrize(
    ("uses", "expected"),
    [
        ([], None),
        ([use("unanswered"), use("done")], "done"),
        ([use("unanswered"), use("denied")], "unanswered"),
        ([use("unanswered"), use("failed")], "unanswered"),
        ([use("unanswered"), use("failed", result=(Message("user", Text("No such row")),))], "failed"),
        ([use("unanswered"), *[use("done", "other")] * 300], "unanswered"),
    ],
)
def test_only_a_call_that_may_have_reached_the_tool_counts_as_its_last(uses, expected):
    assert last_outcome(uses, "a", "read") == expected


@pytest.mark.parametrize(
    ("answer", "of_server", "new", "expected"),
    [
        (approval("b"), [approval(word="a:write")], "", [approval("b")]),
        (approval("c"), [approval("b")], "c", [approval("b c")]),
        (approval("c"), [approval(), approval("b", "a:write")], "c", [approval("c"), approval("b c", "a:write")]),
        (
            approval("c", chat=CHAT),
            [approval(), approval(word="a:write")],
            "c",
            [approval("c", chat=CHAT), approval("c", "a:write", CHAT)],
        ),
        (
            approval("c"),
            [approval(), approval(word="a:write", chat=CHAT)],
            "c",
            [approval("c"), approval("c", "a:write", CHAT)],
        ),
    ],
    ids=["first approval", "sources add up", "one question a server", "in this chat", "a chat's approval stays there"],
)
def test_an_answer_approves_what_was_asked_and_no_more(answer, of_server, new, expected):
    assert approvals_given(answer, of_server, sources(new)) == expected


@pytest.mark.parametrize(
    ("line", "is_masked", "is_line_in_view", "expected"),
    [
        ("about glaciers", False, True, True),
        ("about glaciers", True, True, False),
        ("about glaciers", False, False, False),
        ("⟪paste·1:12,000·characters⟫", False, True, False),
    ],
)
def test_a_suggestion_counts_as_the_users_own_only_if_they_could_read_it(line, is_masked, is_line_in_view, expected):
    assert stood_whole("glaciers", line, is_masked=is_masked, is_line_in_view=is_line_in_view) == expected
