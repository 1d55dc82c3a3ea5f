"""Adds servers from pasted text, a file or another host. The user sees each one in full before it first starts."""

from collections.abc import Sequence

from PySide6.QtGui import QShowEvent

from host_app.domain.errors import UserError
from host_app.domain.server import ServerCandidate
from host_app.domain.translation import tr, tr_plural
from host_app.safety.hidden import one_line
from host_app.session.setup.servers import AddedServer, ServerSetup
from host_app.ui.dialogs.arming import Arming
from host_app.ui.dialogs.files import choose_file
from host_app.ui.pages.form import Form
from host_app.ui.pages.page import Page
from host_app.ui.widgets.buttons import checkbox
from host_app.ui.widgets.fields import TextBox, key_field, labelled
from host_app.ui.widgets.labels import Label
from host_app.ui.widgets.layout import STRETCH, column, frame, row
from host_app.ui.widgets.line_edits import LineEdit
from host_app.ui.widgets.scrolling import FlowingText
from host_app.ui.widgets.source_view import SourceView


class PasteForm(Form):
    """Asks for a command line, a URL or JSON, and leaves the servers that it describes in `candidates`."""

    def __init__(self, setup: ServerSetup) -> None:
        box = TextBox(shortest=170, tallest=170)
        box.setPlaceholderText("npx -y @modelcontextprotocol/server-everything")
        hint = tr("Paste it from the server's README. You can check it before anything starts.")
        super().__init__(tr("Add a server"), tr("Continue"), labelled(tr("Command line, URL or JSON"), box, hint))
        self.candidates: list[ServerCandidate] = []
        self._box = box
        self._setup = setup
        box.setFocus()

    async def submit(self) -> None:
        self.candidates = self._setup.read_pasted(self._box.text)


class _CandidateCard:
    """The widgets for one server that may be added: a check box, its name, what it does, and its keys."""

    def __init__(self, setup: ServerSetup, origin: str, candidate: ServerCandidate) -> None:
        self._candidate = candidate
        # A project's config may be anybody's work, so it is never ticked for the user.
        self.checkbox = checkbox(tr("Add as"), checked=not candidate.problem and not candidate.project)
        self.checkbox.setEnabled(not candidate.problem)
        self.name = LineEdit(one_line(candidate.name))
        self.name.setAccessibleName(tr("Name"))
        self._key_fields = {key: key_field() for key in setup.wanted_keys(candidate.entry)}
        header = row(self.checkbox, self.name, STRETCH, Label(origin, "muted"))
        description = FlowingText(SourceView(tr("What it does"), setup.describe(candidate)), max_travel=2000)
        keys = [labelled(tr("Key {name}", name=one_line(key)), field) for key, field in self._key_fields.items()]
        self.widget = frame("card", column(header, description, *keys, gap=6, margins=10))

    def renamed_candidate(self) -> ServerCandidate:
        return self._candidate._replace(name=self.name.text())

    def entered_keys(self) -> dict[str, str]:
        return {key: field.text().strip() for key, field in self._key_fields.items()}


class ConfirmServers(Form):
    """Shows what each server would do, and adds those that the user selects."""

    def __init__(self, setup: ServerSetup, found: Sequence[tuple[str, ServerCandidate]]) -> None:
        """`found` pairs the host or file that each server comes from with the server."""
        self.cards = [_CandidateCard(setup, origin, candidate) for origin, candidate in found]
        self.added: list[AddedServer] = []
        self.arming = Arming()
        self._setup = setup
        title = tr_plural("Add this server?", "Add these servers?", len(found))
        warning = Label(tr("Add only servers that you trust. They start now, and whenever Slashdesk does."), wrap=True)
        super().__init__(title, tr("Add"), warning, *(card.widget for card in self.cards))
        self.enter_submits = False
        self.cancel_button.setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        self.arming.restart()

    def confirm(self) -> None:
        self.arming.agree_if_armed(super().confirm)

    async def submit(self) -> None:
        chosen = [card for card in self.cards if card.checkbox.isChecked()]
        if not chosen and not self.added:
            raise UserError(tr("Select at least one server."))
        for card in chosen:
            self.added.append(await self._setup.add(card.renamed_candidate(), card.entered_keys()))
            # If a later one fails, trying again must not add this one twice.
            card.checkbox.setChecked(False)
            card.widget.hide()


async def _confirm_and_add(page: Page, setup: ServerSetup, found: Sequence[tuple[str, ServerCandidate]]) -> str:
    """Returns a notice for the user, or an empty string if they cancel. So do the functions that call this."""
    form = ConfirmServers(setup, found)
    await page.run_form(form)
    if not form.added:
        return ""
    summary = tr("Added {names}.", names=", ".join(server.name for server in form.added))
    key_notice = next((server.notice for server in form.added if server.notice), "")
    return f"{summary} {key_notice}".strip()


async def add_pasted(page: Page, setup: ServerSetup) -> str:
    form = PasteForm(setup)
    if not await page.run_form(form):
        return ""
    return await _confirm_and_add(page, setup, [("", candidate) for candidate in form.candidates])


async def import_from_hosts(page: Page, setup: ServerSetup) -> str:
    found = await setup.found_in_hosts()
    if not found:
        return tr("No new servers were found in other apps. You can also import a file.")
    return await _confirm_and_add(page, setup, found)


async def import_from_file(page: Page, setup: ServerSetup) -> str:
    filters = (
        tr("Config files ({patterns})", patterns="*.json *.jsonc *.toml *.yaml *.yml"),
        tr("All files ({patterns})", patterns="*"),
    )
    path = await choose_file(page, tr("Import servers"), kinds=";;".join(filters))
    if not path:
        return ""
    candidates = await setup.found_in(path)
    return await _confirm_and_add(page, setup, [(path.name, candidate) for candidate in candidates])
