"""Loads the prompt files from the folder of starter prompts and from the user's folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from host_app.domain import limits
from host_app.domain.content.message import Message, Text
from host_app.domain.errors import FileError, RequestRefused
from host_app.domain.translation import tr, tr_plural
from host_app.library.prompt_file import Parameter, PromptFile, parse_prompt
from host_app.system.files import read_text
from host_app.system.paths import RESOURCES


class LoadedPrompts(NamedTuple):
    """The prompts by name, and a message for each file that could not be loaded."""

    prompts: dict[str, PromptFile]
    problems: list[str]

    def find(self, name: str) -> PromptFile:
        if name not in self.prompts:
            raise RequestRefused(tr("There is no prompt {name}.", name=repr(name[:100])))
        return self.prompts[name]

    def definition(self, name: str) -> dict[str, Any]:
        """Returns the prompt as MCP lists it."""
        prompt = self.prompts[name]
        return {
            "name": name,
            "title": prompt.title or None,
            "description": prompt.description or None,
            "arguments": [_argument_definition(parameter) for parameter in prompt.parameters.values()],
        }

    def messages(self, name: str, arguments: Mapping[str, str]) -> list[Message]:
        """Raises RequestRefused if there is no such prompt, or if the arguments do not fit it."""
        prompt = self.find(name)
        if sum(map(len, arguments.values())) > limits.EXPANSION_CHARACTERS:
            raise RequestRefused(
                tr_plural(
                    "The arguments are longer than the limit of {count:,} character.",
                    "The arguments are longer than the limit of {count:,} characters.",
                    limits.EXPANSION_CHARACTERS,
                )
            )
        try:
            return [Message(role, Text(text)) for role, text in prompt.fill(arguments)]
        except ValueError as error:
            raise RequestRefused(str(error)) from None


def _argument_definition(parameter: Parameter) -> dict[str, Any]:
    description = parameter.description
    if parameter.default:
        # This is not translated, because the description is part of the definition that an approval is pinned to.
        description = f"{description} (default: {parameter.default})".strip()
    return {"name": parameter.name, "description": description or None, "required": parameter.required}


def is_visible(path: Path, folder: Path) -> bool:
    """Returns False for the hidden and temporary files that editors and sync tools keep beside the user's."""
    return not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)


def load_library(folder: Path) -> LoadedPrompts:
    """Loads the starter prompts, and those in the user's folder."""
    return load_prompts([RESOURCES / "prompts", folder])


def load_prompts(folders: Sequence[Path]) -> LoadedPrompts:
    """Names each prompt by its path in its folder, without `.md`. For equal names, the later folder wins."""
    loaded = LoadedPrompts({}, [])
    for folder in folders:
        for path in sorted(folder.rglob("*.[mM][dD]")):
            if not is_visible(path, folder) or not path.is_file():
                continue
            try:
                prompt = parse_prompt(read_text(path, limits.MIB))
            except FileError as error:
                loaded.problems.append(str(error))
            except ValueError as error:
                loaded.problems.append(tr("{path}: {problem}.", path=path, problem=error))
            else:
                name = path.relative_to(folder).with_suffix("").as_posix()
                loaded.prompts[name.encode(errors="replace").decode()] = prompt
    return loaded
