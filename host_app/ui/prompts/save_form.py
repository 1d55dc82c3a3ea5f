"""Asks for a name, and saves a message as a prompt in the user's library."""

from pathlib import Path

from host_app.domain.translation import tr
from host_app.session.setup.save_prompt import save_prompt
from host_app.ui.pages.form import Form
from host_app.ui.widgets.fields import TextBox, labelled
from host_app.ui.widgets.line_edits import LineEdit


class SavePromptForm(Form):
    """Writes the prompt's file when it is confirmed. `saved_name` then holds the name that the prompt got."""

    def __init__(self, folder: Path, text: str) -> None:
        name = LineEdit()
        description = LineEdit()
        body = TextBox(text, 160, 160)
        hint = tr("Write {example} wherever you want an argument named {name}.", example="{{topic}}", name="topic")
        fields = (
            labelled(tr("Name"), name),
            labelled(tr("Description"), description),
            labelled(tr("Text"), body, hint),
        )
        super().__init__(tr("Save as prompt") if text else tr("New prompt"), tr("Save"), *fields)
        self.saved_name = ""
        self._folder = folder
        self._name = name
        self._description = description
        self._body = body
        name.setFocus()

    async def submit(self) -> None:
        path = save_prompt(self._folder, self._name.text(), self._description.text(), self._body.text)
        self.saved_name = path.stem
