"""The app's own commands. Menus, shortcuts and the slash list all come from this one table."""

from typing import NamedTuple

from host_app.domain.command import Command


class Builtin(NamedTuple):
    name: str
    menu: str
    title: str
    shortcut: str
    """Any number, with spaces between. Qt reads Ctrl as Command on macOS."""
    description: str
    in_slash_list: bool = True
    starts_group: bool = False

    @property
    def command(self) -> Command:
        return Command("builtin", f"/{self.name}", "", self.name, self.title, self.description)


BUILTINS = (
    Builtin("new", "Chat", "New chat", "Ctrl+N", "Start an empty conversation."),
    Builtin(
        "attach", "Chat", "Attach a file…", "Ctrl+O", "Add a text file or an image. Pasting or dropping works too."
    ),
    Builtin("rename", "Chat", "Rename…", "", "Give this chat another title.", starts_group=True),
    Builtin("pin", "Chat", "Pin or unpin", "", "Keep this chat at the top of the list."),
    Builtin("delete", "Chat", "Delete", "", "Delete this chat. You have ten seconds to undo it."),
    Builtin("copy", "Chat", "Copy as text", "Ctrl+Shift+C", "Copy the whole conversation.", starts_group=True),
    Builtin("export", "Chat", "Export…", "", "Save this chat as Markdown or JSON."),
    Builtin("export_all", "Chat", "Export all…", "", "Save every chat as JSON or Markdown."),
    Builtin("restore", "Chat", "Import chats…", "", "Bring back chats from a JSON export."),
    Builtin("settings", "Chat", "Settings…", "Ctrl+,", "Servers, models, privacy and approvals.", starts_group=True),
    Builtin("quit", "Chat", "Quit", "Ctrl+Q", "Close Slashdesk and stop its servers.", False),
    Builtin("find", "View", "Find in this chat", "Ctrl+F", "Find text in this conversation."),
    Builtin("search", "View", "Search all chats", "Ctrl+K Ctrl+Shift+F", "Search every title and message."),
    Builtin("zoom_in", "View", "Zoom in", "Ctrl++ Ctrl+=", "Make the conversation larger.", False, True),
    Builtin("zoom_out", "View", "Zoom out", "Ctrl+-", "Make the conversation smaller.", False),
    Builtin("zoom_reset", "View", "Actual size", "Ctrl+0", "Undo the zoom.", False),
    Builtin("follow_system", "View", "System theme", "", "Be light or dark as the system is.", False, True),
    Builtin("light", "View", "Light theme", "", "Always be light."),
    Builtin("dark", "View", "Dark theme", "", "Always be dark."),
    Builtin("form", "Prompts", "Argument form", "Ctrl+E", "Fill the command's arguments in a form.", False),
    Builtin("save", "Prompts", "Save as prompt…", "Ctrl+Shift+S", "Keep your draft or last message as a prompt."),
    Builtin("prompts", "Prompts", "Open prompts folder", "", "Show the folder of your own prompt files."),
    Builtin("forget", "Prompts", "Forget earlier values", "", "Stop suggesting values from your earlier runs."),
    Builtin("servers", "Prompts", "Servers…", "Ctrl+Shift+M", "Add, edit and restart servers.", starts_group=True),
    Builtin("import", "Prompts", "Import from other hosts…", "", "Find the servers that other MCP hosts have."),
    Builtin("model", "Model", "Connect a model…", "", "Add a provider or a local model."),
    Builtin("system", "Model", "System prompt…", "", "Write your own standing instructions for this chat."),
    Builtin("tools", "Model", "Tools…", "", "Choose which servers' tools the model may use in this chat."),
    Builtin("help", "Help", "Commands and keys", "F1", "Show the slash syntax and every key."),
    Builtin("diagnostics", "Help", "Copy diagnostics", "", "Copy versions and errors, with no keys or chat text."),
)
