"""The form that edits one server's entry in `servers.json`."""

from host_app.domain.translation import tr
from host_app.session.setup.servers import ServerFields, ServerSetup
from host_app.ui.pages.form import Form
from host_app.ui.widgets.fields import TextBox, key_field, labelled
from host_app.ui.widgets.line_edits import LineEdit


class ServerForm(Form):
    """Asks for a server's command or URL, its environment or headers, its working folder and its keys."""

    def __init__(self, setup: ServerSetup, name: str) -> None:
        self.notice = ""
        """After saving, where the keys went if they could not go to the keyring."""
        self._setup = setup
        self._name = name
        self._entry = setup.entry(name)
        fields = ServerFields.of(self._entry)
        self.target = TextBox(fields.target, shortest=32)
        self.variables = TextBox(fields.variables)
        self._folder = LineEdit(fields.folder)
        self._key_fields = {key: key_field(tr("Unchanged")) for key in setup.wanted_keys(self._entry)}
        hint = tr("One per line: NAME=value for a command, Name: value for a URL. Keys are stored in the keyring.")
        super().__init__(
            tr("Edit {name}", name=name),
            tr("Save"),
            labelled(tr("Command or URL"), self.target),
            labelled(tr("Environment variables or headers"), self.variables, hint),
            labelled(tr("Working directory"), self._folder),
            *(labelled(tr("Key {name}", name=key), field) for key, field in self._key_fields.items()),
        )
        self.target.setFocus()

    async def submit(self) -> None:
        entry = ServerFields(self.target.text, self.variables.text, self._folder.text()).applied_to(self._entry)
        keys = {key: field.text().strip() for key, field in self._key_fields.items()}
        self.notice = await self._setup.change(self._name, entry, keys)
