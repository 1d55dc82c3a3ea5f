"""Makes a chat's title from its first text, without asking a model."""

import re
from collections.abc import Mapping

from host_app.domain.command import Command
from host_app.domain.text import excerpt
from host_app.domain.translation import tr
from host_app.safety.hidden import one_line
from host_app.safety.secrets import redact

PASTED_PICTURE = "pasted.png"
"""The file name that a picture from the clipboard gets."""
_LONGEST_TITLE = 60
_SHORTEST_SENTENCE = 20
_SCANNED_CHARACTERS = 6000
_FILES_NAMED = 3

_DIFF_FILE = re.compile(r"^(?:diff --git a/.+ b/|\+\+\+ (?!/dev/null))([^\t\n]+)", re.MULTILINE)
_ERROR_LINE = re.compile(r"^[\w.]*(?:Error|Exception)\b.*", re.MULTILINE)
_DEFINITION = re.compile(
    r"^[ \t]*(?:(?:export|default|pub|public|async) )*(?:def|class|function|func|fn|interface|struct) (\w+) ?[(:{<]",
    re.MULTILINE,
)
_START_OF_CODE = re.compile(
    r"^(?:```|diff --git |--- \S.*\n\+\+\+ |Traceback \(most|import [\w{].*[;.\w]$|from [\w.]+ import |#include |#!/)",
    re.MULTILINE,
)
_FENCE_LINE = re.compile(r"^```.*", re.MULTILINE)
_MARKUP = re.compile(r"^ {0,3}(?:#{1,6}|>|[-*]) +|`|\*\*", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=\w\w)[.?!](?= [A-Z])|[。？！]")


def title_from(text: str) -> str:
    """Returns one short line, with no secret and no hidden character in it."""
    return _shortened(_subject_of(text))


def title_for_command(command: Command, values: Mapping[str, str]) -> str:
    """Names a chat after its prompt, resource or file, and the first argument that has a value."""
    if command.kind == "file":
        return title_for_file(command.word)
    name = command.title or command.name
    if command.kind == "prompt" and not command.title:
        name = re.sub("[_-]+", " ", name).strip()
        name = name[:1].upper() + name[1:]
    name = one_line(redact(name[:200]))
    value = next((values[argument.name] for argument in command.arguments if values.get(argument.name)), "")
    return _shortened(f"{name}: {_subject_of(value)}" if value else name)


def title_for_file(name: str) -> str:
    return tr("Pasted image") if name == PASTED_PICTURE else _shortened(one_line(redact(name)))


def without_markup(text: str) -> str:
    """Drops the commonest marks of Markdown, for a line that only has to be recognised."""
    return _MARKUP.sub("", text)


def _subject_of(text: str) -> str:
    """Returns the first sentence. Code has none, so its files, its error or its first definition stand for it."""
    start = text[:_SCANNED_CHARACTERS]
    if len(text) > len(start):  # Half of a secret would not be recognised.
        start = start.rpartition("\n")[0].strip() or start
    start = redact(start).replace("\r\n", "\n")
    matches = (_START_OF_CODE.search(start), _DEFINITION.search(start))
    code_start = min((match.start() for match in matches if match), default=len(start))
    prose = _first_sentence(one_line(without_markup(start[:code_start])))
    code = start[code_start:]
    if len(prose) >= _SHORTEST_SENTENCE or not code:
        return prose.rstrip(":：") or one_line(start)
    return one_line(f"{prose} {_name_of_code(code)}").strip() or one_line(start)


def _first_sentence(text: str) -> str:
    end = _SENTENCE_END.search(text, _SHORTEST_SENTENCE)
    return text[: end.end()].rstrip(".。") if end else text.strip()


def _name_of_code(code: str) -> str:
    if paths := _DIFF_FILE.findall(code):
        names = dict.fromkeys(path.rpartition("/")[2] for path in paths)
        return ", ".join(list(names)[:_FILES_NAMED])
    if errors := _ERROR_LINE.findall(code):
        return str(errors[-1])
    if definition := _DEFINITION.search(code):
        return definition[1]
    return _FENCE_LINE.sub("", code).strip()


def _shortened(text: str) -> str:
    """Cuts after a whole word, if there is one near the limit."""
    title = excerpt(text, _LONGEST_TITLE)
    if len(text) <= _LONGEST_TITLE:
        return title
    words, _, _ = text[:_LONGEST_TITLE].rpartition(" ")
    return f"{words.rstrip(' ,;:')}…" if len(words) > _LONGEST_TITLE * 2 // 3 else title
