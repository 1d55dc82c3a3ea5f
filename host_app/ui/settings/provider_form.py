"""The form that adds or edits a model provider."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox

from host_app.domain.endpoint import Endpoint
from host_app.domain.translation import tr, tr_plural
from host_app.session.setup.models import ModelSetup
from host_app.ui.pages.form import Form
from host_app.ui.settings.model_facts import FactFields
from host_app.ui.theme import style_sheet
from host_app.ui.widgets.buttons import Button
from host_app.ui.widgets.fields import key_field, labelled, side_by_side
from host_app.ui.widgets.labels import Label
from host_app.ui.widgets.layout import row
from host_app.ui.widgets.line_edits import LineEdit


def _combo_box(*, editable: bool = False) -> QComboBox:
    box = QComboBox()
    if editable:
        box.setLineEdit(LineEdit())
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(14)
    if completer := box.completer():
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        completer.setCompletionMode(completer.CompletionMode.PopupCompletion)
        if popup := completer.popup():  # It has no parent, so the window's style sheet does not reach it.
            popup.setObjectName("suggestions")
            popup.setStyleSheet(style_sheet())
    return box


class ProviderForm(Form):
    """Asks for a provider's address and key, tests them by listing its models, and saves the model to use."""

    def __init__(self, setup: ModelSetup, initial: Endpoint | None) -> None:
        """`initial` is a saved model to edit, a provider that was found and has no model yet, or None for a new one."""
        self.notice = ""
        """After saving, where the key went if it could not go to the keyring."""
        self._setup = setup
        self._edited_name = initial.provider if initial and initial.model else None
        self._facts_are_for = ""
        self._create_fields()
        super().__init__(
            tr("Connect a model"),
            tr("Save"),
            side_by_side(labelled(tr("Provider"), self.name), labelled(tr("API"), self.api)),
            labelled(tr("Base URL"), self.url),
            labelled(tr("API key"), self.key, tr("It is stored in the keyring, and sent only to this address.")),
            row(self.test, self.test_result, grow=self.test_result),
            labelled(tr("Model"), self.model, tr("New chats start with it. You can switch to the others in any chat.")),
            self.facts,
        )
        self.test.clicked.connect(lambda: self.tasks.start(self._test()))
        self.name.activated.connect(self._show_preset)
        self.model.currentTextChanged.connect(self._show_model_facts)
        self._show_provider(initial or setup.presets[0])
        if initial:
            self.model.setFocus()
        else:
            self.name.setFocus()
        if initial and not initial.model:
            self.test.click()

    def _create_fields(self) -> None:
        self.name = _combo_box(editable=True)
        self.name.addItems([preset.provider for preset in self._setup.presets])
        self.api = _combo_box()
        for choice in self._setup.apis:
            self.api.addItem(choice.title, choice.api)
        self.url = LineEdit()
        self.key = key_field(tr("Leave empty to keep the saved key, or if none is needed"))
        self.model = _combo_box(editable=True)
        self.facts = FactFields()
        self.test = Button(tr("Test connection"))
        self.test_result = Label(kind="muted", wrap=True)

    async def submit(self) -> None:
        endpoint = self._entered_model().with_facts(self.facts.own_facts())
        self.notice = await self._setup.save(endpoint, self.key.text().strip(), is_edit=self._is_edit)

    @property
    def _is_edit(self) -> bool:
        """If the user changes the provider's name, the form adds a provider and leaves the saved one alone."""
        return self._entered_provider().provider == self._edited_name

    def _entered_provider(self) -> Endpoint:
        return Endpoint(self.name.currentText().strip(), self.api.currentData(), self.url.text().strip())

    def _entered_model(self) -> Endpoint:
        return self._entered_provider()._replace(model=self.model.currentText().strip())

    def _show_preset(self, index: int) -> None:
        # Qt appends the names that the user types to the list, after the presets.
        if index < len(self._setup.presets):
            self._show_provider(self._setup.presets[index])

    def _show_provider(self, provider: Endpoint) -> None:
        self.name.setCurrentText(provider.provider)
        self.api.setCurrentIndex(self.api.findData(provider.api))
        self.url.setText(provider.base_url)
        self.key.clear()  # The key that was typed belongs to the previous address.
        self.model.clear()
        self.model.setCurrentText(provider.model)

    def _show_model_facts(self) -> None:
        """What the user has entered stays until they choose another model."""
        model = self._entered_model()
        with self.tasks.reporting():
            if model.model and model.model != self._facts_are_for:
                self._facts_are_for = model.model
                self.facts.show_facts(self._setup.own_facts(model), self._setup.reported_facts(model))
            else:
                self.facts.show_reported(self._setup.reported_facts(model))

    async def _test(self) -> None:
        self.error.hide()
        self.test_result.setText(tr("Connecting…"))
        try:
            models = await self._setup.test(self._entered_provider(), self.key.text(), is_edit=self._is_edit)
        finally:
            if self.tasks.is_alive:
                self.test_result.setText("")
        chosen = self.model.currentText()
        with QSignalBlocker(self.model):
            self.model.clear()
            self.model.addItems([model.model for model in models])
            if chosen:
                self.model.setCurrentText(chosen)
        self._show_model_facts()
        self.test_result.setText(
            tr_plural("Connected. Found {count:,} model.", "Connected. Found {count:,} models.", len(models))
        )
