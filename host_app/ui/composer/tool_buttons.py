"""The composer's buttons that attach a file, list the prompts and list the servers' resources."""

from collections.abc import Callable

from host_app.commands.builtins import Builtin, info_of
from host_app.commands.catalogue import is_command
from host_app.commands.editing import Edit
from host_app.domain.translation import tr
from host_app.ui.composer.composer import Composer
from host_app.ui.widgets.buttons import IconButton
from host_app.ui.widgets.keys import key_label


class ToolButtons:
    """Adds the buttons to a composer."""

    def __init__(self, composer: Composer, run_builtin: Callable[[Builtin], None]) -> None:
        self._composer = composer
        keys = key_label(info_of(Builtin.ATTACH).shortcut)
        self.attach = IconButton("paperclip", tr("Attach a file"), lambda: run_builtin(Builtin.ATTACH), keys)
        self.prompts = IconButton("square-slash", tr("Run a prompt"), self._list_prompts, "/")
        self.resources = IconButton("at-sign", tr("Attach a server's resource"), self._list_resources, "@")
        for button in (self.attach, self.prompts, self.resources):
            composer.tool_row.addWidget(button)

    def _list_prompts(self) -> None:
        """What has been typed stays after the slash, and becomes the prompt's first argument."""
        editor = self._composer.editor
        editor.setFocus()
        if not is_command(editor.text):
            editor.apply(Edit(0, 0, "/ " if editor.text else "/"))
        editor.setTextCursor(editor.span(1, 1))
        self._composer.show_popup()

    def _list_resources(self) -> None:
        editor = self._composer.editor
        editor.setFocus()
        needs_space = bool(editor.text[: editor.caret][-1:].strip())
        editor.apply(Edit(editor.caret, editor.caret, " @" if needs_space else "@"))
