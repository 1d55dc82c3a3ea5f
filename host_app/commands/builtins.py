"""The app's own commands. Menus, shortcuts and the slash list all come from this one table."""

from enum import Enum, StrEnum, auto
from typing import NamedTuple

from host_app.domain.command import Command
from host_app.domain.translation import tr, tr_in


class Builtin(StrEnum):
    """One of the app's own commands. Its value is what follows the slash."""

    NEW = "new"
    ATTACH = "attach"
    RENAME = "rename"
    PIN = "pin"
    DELETE = "delete"
    COPY = "copy"
    EXPORT = "export"
    EXPORT_ALL = "export_all"
    IMPORT_CHATS = "restore"
    SETTINGS = "settings"
    QUIT = "quit"
    FIND = "find"
    SEARCH = "search"
    SIDEBAR = "sidebar"
    ZOOM_IN = "zoom_in"
    ZOOM_OUT = "zoom_out"
    ZOOM_RESET = "zoom_reset"
    FOLLOW_SYSTEM = "follow_system"
    LIGHT = "light"
    DARK = "dark"
    FORM = "form"
    SAVE = "save"
    BROWSE_PROMPTS = "browse_prompts"
    PROMPTS = "prompts"
    FORGET = "forget"
    SERVERS = "servers"
    IMPORT_SERVERS = "import"
    MODEL = "model"
    SWITCH_MODEL = "switch_model"
    MODEL_DETAILS = "model_details"
    COMPACT = "compact"
    SYSTEM = "system"
    TOOLS = "tools"
    HELP = "help"
    DIAGNOSTICS = "diagnostics"


class Menu(Enum):
    """A group of the app's menu. The groups appear in this order."""

    CHAT = auto()
    VIEW = auto()
    PROMPTS = auto()
    MODEL = auto()
    HELP = auto()

    @property
    def title(self) -> str:
        return _MENU_TITLES[self]


_MENU_TITLES = {
    Menu.CHAT: tr_in("menu", "Chat"),
    Menu.VIEW: tr_in("menu", "View"),
    Menu.PROMPTS: tr_in("menu", "Prompts"),
    Menu.MODEL: tr_in("menu", "Model"),
    Menu.HELP: tr_in("menu", "Help"),
}


class BuiltinInfo(NamedTuple):
    """How a built-in command appears in the menus, the slash list and the help."""

    name: Builtin
    menu: Menu
    title: str
    description: str
    shortcut: str = ""
    """Any number of key sequences, separated by spaces. Qt reads Ctrl as Command on macOS."""
    in_slash_list: bool = True
    starts_group: bool = False
    """Whether the menu has a separator above this command."""

    @property
    def main_shortcut(self) -> str:
        return self.shortcut.partition(" ")[0]

    @property
    def command(self) -> Command:
        return Command(
            kind="builtin",
            word=f"/{self.name}",
            server="",
            name=self.name.value,
            title=self.title,
            description=self.description,
        )


BUILTINS = (
    BuiltinInfo(Builtin.NEW, Menu.CHAT, tr("New chat"), tr("Start a new chat."), shortcut="Ctrl+N"),
    BuiltinInfo(
        Builtin.ATTACH,
        Menu.CHAT,
        tr("Attach a file…"),
        tr("Add a text file or an image. Pasting or dropping works too."),
        shortcut="Ctrl+O",
    ),
    BuiltinInfo(Builtin.RENAME, Menu.CHAT, tr("Rename"), tr("Change this chat's title."), starts_group=True),
    BuiltinInfo(Builtin.PIN, Menu.CHAT, tr("Pin or unpin"), tr("Keep this chat at the top of the list.")),
    BuiltinInfo(Builtin.DELETE, Menu.CHAT, tr("Delete"), tr("Delete this chat. You have ten seconds to undo it.")),
    BuiltinInfo(
        Builtin.COPY,
        Menu.CHAT,
        tr("Copy as text"),
        tr("Copy the whole conversation."),
        shortcut="Ctrl+Shift+C",
        starts_group=True,
    ),
    BuiltinInfo(Builtin.EXPORT, Menu.CHAT, tr("Export…"), tr("Save this chat as Markdown or JSON.")),
    BuiltinInfo(Builtin.EXPORT_ALL, Menu.CHAT, tr("Export all chats…"), tr("Save every chat as JSON or Markdown.")),
    BuiltinInfo(Builtin.IMPORT_CHATS, Menu.CHAT, tr("Import chats…"), tr("Restore chats from a JSON export.")),
    BuiltinInfo(
        Builtin.SETTINGS,
        Menu.CHAT,
        tr("Settings"),
        tr("Open the settings for appearance, models, privacy and approvals."),
        shortcut="Ctrl+,",
        starts_group=True,
    ),
    BuiltinInfo(
        Builtin.QUIT,
        Menu.CHAT,
        tr("Quit"),
        tr("Close Slashdesk and stop its servers."),
        shortcut="Ctrl+Q",
        in_slash_list=False,
    ),
    BuiltinInfo(
        Builtin.FIND, Menu.VIEW, tr("Find in this chat"), tr("Find text in this conversation."), shortcut="Ctrl+F"
    ),
    BuiltinInfo(
        Builtin.SEARCH,
        Menu.VIEW,
        tr("Search all chats"),
        tr("Search every title and message."),
        shortcut="Ctrl+K Ctrl+Shift+F",
    ),
    BuiltinInfo(
        Builtin.SIDEBAR,
        Menu.VIEW,
        tr("Show or hide the sidebar"),
        tr("Show or hide the sidebar."),
        shortcut="Ctrl+B",
        in_slash_list=False,
    ),
    BuiltinInfo(
        Builtin.ZOOM_IN,
        Menu.VIEW,
        tr("Zoom in"),
        tr("Make the conversation larger."),
        shortcut="Ctrl++ Ctrl+=",
        in_slash_list=False,
        starts_group=True,
    ),
    BuiltinInfo(
        Builtin.ZOOM_OUT,
        Menu.VIEW,
        tr("Zoom out"),
        tr("Make the conversation smaller."),
        shortcut="Ctrl+-",
        in_slash_list=False,
    ),
    BuiltinInfo(
        Builtin.ZOOM_RESET, Menu.VIEW, tr("Actual size"), tr("Reset the zoom."), shortcut="Ctrl+0", in_slash_list=False
    ),
    BuiltinInfo(
        Builtin.FOLLOW_SYSTEM,
        Menu.VIEW,
        tr("System theme"),
        tr("Follow the system's light or dark theme."),
        in_slash_list=False,
        starts_group=True,
    ),
    BuiltinInfo(Builtin.LIGHT, Menu.VIEW, tr("Light theme"), tr("Use the light theme.")),
    BuiltinInfo(Builtin.DARK, Menu.VIEW, tr("Dark theme"), tr("Use the dark theme.")),
    BuiltinInfo(
        Builtin.BROWSE_PROMPTS,
        Menu.PROMPTS,
        tr("Browse prompts"),
        tr("See the prompts of all servers."),
        shortcut="Ctrl+Shift+P",
        in_slash_list=False,
    ),
    BuiltinInfo(
        Builtin.FORM,
        Menu.PROMPTS,
        tr("Argument form"),
        tr("Fill the command's arguments in a form."),
        shortcut="Ctrl+E",
        in_slash_list=False,
    ),
    BuiltinInfo(
        Builtin.SAVE,
        Menu.PROMPTS,
        tr("Save as prompt…"),
        tr("Save your draft or last message as a prompt."),
        shortcut="Ctrl+Shift+S",
    ),
    BuiltinInfo(
        Builtin.PROMPTS, Menu.PROMPTS, tr("Open prompts folder"), tr("Show the folder of your own prompt files.")
    ),
    BuiltinInfo(
        Builtin.FORGET,
        Menu.PROMPTS,
        tr("Clear input history"),
        tr("Stop suggesting the values and lines that you typed before."),
    ),
    BuiltinInfo(
        Builtin.SERVERS,
        Menu.PROMPTS,
        tr("Servers"),
        tr("Add, edit and restart servers."),
        shortcut="Ctrl+Shift+M",
        starts_group=True,
    ),
    BuiltinInfo(
        Builtin.IMPORT_SERVERS,
        Menu.PROMPTS,
        tr("Import servers from other apps…"),
        tr("Find the MCP servers that your other apps use."),
    ),
    BuiltinInfo(
        Builtin.SWITCH_MODEL,
        Menu.MODEL,
        tr("Switch model…"),
        tr("Choose this chat's model, reasoning effort, temperature and longest reply."),
        shortcut="Ctrl+L",
    ),
    BuiltinInfo(
        Builtin.MODEL_DETAILS,
        Menu.MODEL,
        tr("Model details…"),
        tr("See or correct the model's context size, and whether it takes images and tools."),
        in_slash_list=False,
    ),
    BuiltinInfo(Builtin.MODEL, Menu.MODEL, tr("Connect a model…"), tr("Add a provider or a local model.")),
    BuiltinInfo(
        Builtin.SYSTEM, Menu.MODEL, tr("System prompt…"), tr("Write your own standing instructions for this chat.")
    ),
    BuiltinInfo(
        Builtin.TOOLS, Menu.MODEL, tr("Tools…"), tr("Choose which servers' tools the model may use in this chat.")
    ),
    BuiltinInfo(
        Builtin.COMPACT, Menu.MODEL, tr("Compact this chat…"), tr("Replace the older messages with a summary.")
    ),
    BuiltinInfo(
        Builtin.HELP,
        Menu.HELP,
        tr("Keyboard shortcuts"),
        tr("Show the shortcuts, the commands and their syntax."),
        shortcut="F1",
    ),
    BuiltinInfo(
        Builtin.DIAGNOSTICS,
        Menu.HELP,
        tr("Copy diagnostics"),
        tr("Copy versions and errors, with no keys or chat text."),
    ),
)


def info_of(name: Builtin) -> BuiltinInfo:
    return next(builtin for builtin in BUILTINS if builtin.name is name)
