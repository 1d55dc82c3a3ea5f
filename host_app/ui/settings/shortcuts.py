"""The section that lists the keys, the syntax of arguments and the built-in commands."""

import asyncio
from collections.abc import Sequence
from itertools import batched
from typing import NamedTuple

from PySide6.QtWidgets import QLayout

from host_app.commands.builtins import BUILTINS, BuiltinInfo
from host_app.domain.translation import tr, tr_in
from host_app.ui.settings.section import Section
from host_app.ui.theme import CODE, font
from host_app.ui.widgets.keys import key_label
from host_app.ui.widgets.labels import Label
from host_app.ui.widgets.layout import row

_LINES_PER_STEP = 8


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
    """Shows the help as one column."""

    title = tr("Shortcuts")
    icon = "keyboard"

    def __init__(self) -> None:
        super().__init__()
        self._filling: asyncio.Task[None] | None = None

    def fill(self) -> None:
        if self._filling:
            self._filling.cancel()
        self._filling = self.tasks.start(self._add_groups())

    async def _add_groups(self) -> None:
        """Building all the labels at once would freeze the window."""
        commands = [
            _Line(_command_and_shortcut(builtin), builtin.description)
            for builtin in BUILTINS
            if builtin.in_slash_list or builtin.shortcut
        ]
        for group in (*_GROUPS, _Group(tr_in("help section", "Commands"), commands)):
            self.add(4, Label(group.title, "strong"))
            for lines in batched(group.lines, _LINES_PER_STEP, strict=False):
                await asyncio.sleep(0.002)
                self.add(*map(_line_layout, lines))


def _command_and_shortcut(builtin: BuiltinInfo) -> str:
    command = builtin.command.word if builtin.in_slash_list else ""
    return f"{command}  {key_label(builtin.main_shortcut)}".strip()


def _line_layout(line: _Line) -> QLayout:
    keys = Label(line.keys)
    keys.setFont(font(CODE, mono=True))
    keys.setFixedWidth(190)
    description = Label(line.description, wrap=True)
    return row(keys, description, grow=description)
