"""The section that lists the keys, the syntax of arguments and the built-in commands."""

from collections.abc import Sequence
from typing import NamedTuple

from host_app.commands.builtins import BUILTINS, BuiltinInfo
from host_app.domain.translation import tr, tr_in
from host_app.ui.settings.section import Section
from host_app.ui.widgets.keys import key_label
from host_app.ui.widgets.row_list import Row, RowList


class _Line(NamedTuple):
    """A key or an example to type, and what it does."""

    keys: str
    description: str


class _Group(NamedTuple):
    """A heading, with its lines."""

    title: str
    lines: Sequence[_Line]


_GROUPS = (
    _Group(
        tr_in("help section", "Message box"),
        (
            _Line("/", tr("Lists the prompts. Start with // for a message that begins with a slash.")),
            _Line("@", tr("Lists the servers' resources, to attach one.")),
            _Line(key_label("Tab"), tr("Accepts the highlighted suggestion.")),
            _Line(
                key_label("Enter"), tr("Runs the line or sends the message. After Up or Down, accepts the suggestion.")
            ),
            _Line(key_label("Shift+Enter"), tr("Starts a new line.")),
            _Line(key_label("Up"), tr("Recalls an earlier line, in an empty message box.")),
            _Line(key_label("Ctrl+R"), tr("Shows hidden suggestions.")),
            _Line(key_label("Esc"), tr("Closes the popup, cancels a request or stops the reply.")),
        ),
    ),
    _Group(
        tr_in("help section", "Arguments"),
        (
            _Line(tr("/prompt some text"), tr("Words fill the required arguments in order. The last takes the rest.")),
            _Line(tr("name=value"), tr("Sets an argument by name, before the text or after one line of it.")),
            _Line(tr('"two words"'), tr('Double quotes group words. Write "" for a quote inside them.')),
        ),
    ),
    _Group(
        tr_in("help section", "Review"),
        (
            _Line(key_label("Ctrl+Enter"), tr("Inserts and sends.")),
            _Line(key_label("Alt+R"), tr("Acknowledges the warnings.")),
            _Line(key_label("Esc"), tr("Rejects. Nothing is stored or sent, and your line is kept.")),
        ),
    ),
)


class ShortcutsSection(Section):
    """Shows the help as one list, which costs far less to build and to restyle than a label for each line."""

    title = tr("Shortcuts")
    icon = "keyboard"

    def fill(self) -> None:
        commands = [
            _Line(_command_and_shortcut(builtin), builtin.description)
            for builtin in BUILTINS
            if builtin.in_slash_list or builtin.shortcut
        ]
        rows = []
        for group in (*_GROUPS, _Group(tr_in("help section", "Commands"), commands)):
            rows.append(Row(group.title, is_heading=True))
            rows += (Row(line.keys, mono=True, below=line.description, tip=line.description) for line in group.lines)
        self.list = RowList(self.title, row_height=46, background="page")
        self.list.show_rows(len(rows), rows.__getitem__)
        self.add_filling(self.list)


def _command_and_shortcut(builtin: BuiltinInfo) -> str:
    command = builtin.command.word if builtin.in_slash_list else ""
    return f"{command}  {key_label(builtin.main_shortcut)}".strip()
