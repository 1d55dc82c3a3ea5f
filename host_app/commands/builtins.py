"""The app's own commands. Menus, shortcuts and the slash list all come from this one table."""

from typing import NamedTuple

from host_app.domain.command import Command


class Builtin(NamedTuple):
    name: str
    menu: str
    title: str
    shortcut: str
    description: str
    in_slash_list: bool = True

    @property
    def command(self) -> Command:
        return Command("builtin", f"/{self.name}", "", self.name, self.title, self.description)


BUILTINS = (
    Builtin("new", "Chat", "New chat", "Ctrl+N", "Start an empty conversation."),
    Builtin("copy", "Chat", "Copy conversation", "Ctrl+Shift+C", "Copy the whole conversation as text."),
    Builtin("model", "Chat", "Connect a model", "", "Choose the model that answers."),
    Builtin("settings", "Chat", "Settings", "Ctrl+,", "The model, suggestions and standing approvals."),
    Builtin("quit", "Chat", "Quit", "Ctrl+Q", "Close Slashdesk and stop its servers.", False),
    Builtin("form", "Prompts", "Argument form", "Ctrl+E", "Fill the command's arguments in a form.", False),
    Builtin("save", "Prompts", "Save as prompt", "Ctrl+Shift+S", "Keep your draft or last message as a prompt."),
    Builtin("prompts", "Prompts", "Open prompts folder", "", "Show the folder of your own prompt files."),
    Builtin("forget", "Prompts", "Forget earlier values", "", "Stop suggesting values from your earlier runs."),
    Builtin("servers", "Servers", "Servers", "Ctrl+Shift+M", "Add, edit and restart servers, and read their logs."),
    Builtin("import", "Servers", "Import from other hosts", "", "Find the servers that other MCP hosts have."),
    Builtin("help", "Help", "Commands and keys", "F1", "Show the slash syntax and every key."),
)
