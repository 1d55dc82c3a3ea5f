"""Parses one Markdown prompt file: its front matter, its arguments and their choices."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, model_validator

from host_app.domain.content.message import Role
from host_app.domain.translation import tr
from host_app.library.template import PLACEHOLDER, MessageTemplate, messages_of
from host_app.system.validation import validated

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)
# Claude Code writes `argument-hint: [issue] [priority]`, which is not YAML.
_HINT = re.compile(r"^argument-hint:(.*)$", re.MULTILINE)
# Claude Code's placeholders are `$ARGUMENTS`, `$ARGUMENTS[0]` and `$1`.
_CLAUDE_PLACEHOLDER = re.compile(r"\$(ARGUMENTS\[\d\]|ARGUMENTS\b|\d(?![.,]?\d))")


class Parameter(BaseModel):
    """One argument of a prompt, as the front matter declares it."""

    model_config = ConfigDict(extra="forbid")

    name: Annotated[str, Field(pattern=r"^[\w.-]+$", max_length=100)]  # A counted `\w` compiles to 11 MB.
    description: str = ""
    required: bool = False
    default: str = ""
    choices: list[str] | dict[str, list[str]] = []
    depends_on: str = ""

    @model_validator(mode="after")
    def _check_choices(self) -> Self:
        if isinstance(self.choices, dict) != bool(self.depends_on):
            raise ValueError(tr("with depends_on, and only then, choices has one list for each value of that argument"))
        return self


class _FrontMatter(BaseModel):
    """The YAML at the top of a prompt file. Unknown keys are ignored."""

    title: str = ""
    description: str = ""
    arguments: list[Parameter] | None = None


class _ClaudeArguments(NamedTuple):
    """The arguments of a Claude Code command. The fields mean the same as in `PromptFile`."""

    parameters: dict[str, Parameter]
    numbered: dict[str, str]


class PromptFile(NamedTuple):
    """A parsed prompt, which can be filled with argument values."""

    title: str
    description: str
    parameters: dict[str, Parameter]
    messages: list[MessageTemplate]
    numbered: dict[str, str] | None = None
    """Maps each digit, as in `$1`, to its argument's name. It is None unless the file is a Claude Code command."""

    def fill(self, given: Mapping[str, str]) -> list[tuple[Role, str]]:
        """Raises ValueError for an argument that is unknown or missing."""
        if unknown := sorted(given.keys() - self.parameters.keys()):
            raise ValueError(tr("There is no argument {name}.", name=repr(unknown[0])))
        for name, parameter in self.parameters.items():
            if parameter.required and name not in given:
                raise ValueError(tr("The argument {name} is required.", name=repr(name)))
        values = {name: given.get(name, parameter.default) for name, parameter in self.parameters.items()}
        if self.numbered is None:
            return [(message.role, message.fill(values)) for message in self.messages]
        claude_values = {"ARGUMENTS": " ".join(values.values())}
        for digit, name in self.numbered.items():
            claude_values[digit] = values[name]
            claude_values[f"ARGUMENTS[{digit}]"] = values[name]
        return [(message.role, message.fill(claude_values, _CLAUDE_PLACEHOLDER)) for message in self.messages]

    def choices(self, name: str, context: Mapping[str, str]) -> list[str]:
        """Returns the values to suggest for an argument. `context` holds the values of the other arguments."""
        parameter = self.parameters[name]
        if isinstance(parameter.choices, list):
            return parameter.choices
        other = context.get(parameter.depends_on) or self.parameters[parameter.depends_on].default
        lists = [values for key, values in parameter.choices.items() if not other or key.casefold() == other.casefold()]
        return list(dict.fromkeys(value for values in lists for value in values))


def parse_prompt(text: str) -> PromptFile:
    """Raises ValueError with a lower-case clause, which the caller puts after the file's path."""
    if match := _FRONT_MATTER.match(text):
        header = match[1]
        body = text[match.end() :]
        lines_before_header = text[: match.start(1)].count("\n")
    elif re.match(r"\s*---[ \t]*\n[\w-]+:", text):
        raise ValueError(tr("the front matter has no closing --- line"))
    else:
        header = ""
        body = text
        lines_before_header = 0
    front = validated(_FrontMatter, _load_yaml(_HINT.sub("", header), lines_before_header))
    messages = messages_of(body)
    if not messages:
        raise ValueError(tr("it has no text"))
    names = dict.fromkeys(name for name in PLACEHOLDER.findall(body) if name.isidentifier())
    hint = _HINT.search(header)
    is_native = front.arguments is not None or (names and not hint and "$ARGUMENTS" not in body)
    if not is_native and (claude := _claude_arguments(body, hint)):
        return PromptFile(front.title, front.description, claude.parameters, messages, claude.numbered)
    if front.arguments is None:
        front.arguments = [Parameter(name=name, required=True) for name in names]
    return PromptFile(front.title, front.description, _parameters_by_name(front.arguments), messages)


def _parameters_by_name(declared: list[Parameter]) -> dict[str, Parameter]:
    """Raises ValueError if a name is repeated, or if `depends_on` names no argument."""
    parameters = {parameter.name: parameter for parameter in declared}
    if len(parameters) < len(declared):
        raise ValueError(tr("two arguments have the same name"))
    for parameter in declared:
        if parameter.depends_on and parameter.depends_on not in parameters:
            raise ValueError(
                tr(
                    "{name} depends on {other}, which is not an argument",
                    name=parameter.name,
                    other=parameter.depends_on,
                )
            )
    return parameters


def _load_yaml(text: str, lines_before: int) -> Any:
    try:
        # This loader makes only strings, lists and mappings, so that `3.10` and `no` stay as written.
        return yaml.load(text, yaml.BaseLoader) or {}
    except yaml.MarkedYAMLError as error:
        line = lines_before + 1 + (error.problem_mark.line if error.problem_mark else 0)
        message = tr("line {line}: {problem}; a value with a colon needs quotes", line=line, problem=error.problem)
        raise ValueError(message) from None
    except yaml.YAMLError, RecursionError:
        raise ValueError(tr("the front matter is not YAML")) from None


def _claude_arguments(body: str, hint: re.Match[str] | None) -> _ClaudeArguments | None:
    """Returns None if the body has none of Claude Code's placeholders. The `argument-hint` line supplies the names."""
    used = {found.removeprefix("ARGUMENTS[").rstrip("]") for found in _CLAUDE_PLACEHOLDER.findall(body)}
    hint_text = hint[1].strip().strip("\"'") if hint else ""
    # A lone `$5` is a price. Numbered arguments start at `$0` or `$1`.
    if not used & {"0", "1"}:
        if "ARGUMENTS" not in used:
            return None
        return _ClaudeArguments({"arguments": Parameter(name="arguments", description=hint_text)}, numbered={})
    first = 0 if "0" in used else 1
    last = max(int(placeholder) for placeholder in used if placeholder.isdigit())
    digits = [str(number) for number in range(first, last + 1)]
    names = re.findall(r"[\[<]([\w.-]{1,100})[\]>]", hint_text)
    if len(set(names)) != len(names) or len(names) < len(digits):
        names = [f"arg{digit}" for digit in digits]
    numbered = dict(zip(digits, names, strict=False))
    parameters = {name: Parameter(name=name, required=True) for name in numbered.values()}
    return _ClaudeArguments(parameters, numbered)
