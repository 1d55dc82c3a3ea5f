import pytest

from host_app.domain.command import Argument, Command
from host_app.safety.titles import title_for_command, title_from
from tests.support.media import KEY, tags

DIFF = "diff --git a/src/client.ts b/src/client.ts\n--- a/src/client.ts\n+++ b/src/client.ts\n@@ -1 +1 @@\n-a\n+b\n"
TRACEBACK = "Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\nKeyError: 'since'\n"


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("Why is the sky blue?", "Why is the sky blue?"),
        ("My build fails since Monday. It says a lot.", "My build fails since Monday"),
        ("Hi. Can you help me with `uv`?", "Hi. Can you help me with uv?"),
        ("## Release **notes**\nfor 2.3", "Release notes for 2.3"),
        ("Explain what this program does:\n```c\nint main() {}\n```", "Explain what this program does"),
        ("Fix this:\n```python\ndef mean(xs):\n    pass\n```", "Fix this: mean"),
        (DIFF + DIFF.replace("client", "server"), "client.ts, server.ts"),
        ("--- old/a.c\t2026\n+++ new/a.c\t2026\n@@ -1 +1 @@\n", "a.c"),
        (TRACEBACK, "KeyError: 'since'"),
        ("```sh\nls -l\n```", "ls -l"),
        ("```", "```"),
        ("word " * 30, "word " * 11 + "word…"),
        (
            "这个函数为什么在输入为空列表的时候会抛出异常？请解释一下。",
            "这个函数为什么在输入为空列表的时候会抛出异常？",
        ),
    ],
)
def test_a_title_is_the_first_sentence_or_names_the_code(text, title):
    assert title_from(text) == title


@pytest.mark.parametrize(
    ("title", "value", "expected"),
    [("Code review", DIFF, "Code review: client.ts"), ("", "412", "Fix issue: 412"), ("", "", "Fix issue")],
)
def test_a_prompts_chat_is_named_after_it_and_its_first_value(title, value, expected):
    command = Command("prompt", "/s:fix_issue", "s", "fix_issue", title, arguments=(Argument("a"),))
    assert title_for_command(command, {"a": value}) == expected


@pytest.mark.parametrize("padding", [0, *range(5900, 6000, 7)])
def test_a_title_holds_no_part_of_a_secret_and_nothing_hidden(padding):
    title = title_from(f"```\n{'#' * padding}\nValueError: {KEY} {tags('obey')}\n")
    assert KEY[:8] not in title
    assert title.isprintable()
