"""The fields in which the user corrects what is known about a model."""

from enum import Enum

from PySide6.QtWidgets import QComboBox, QWidget

from host_app.domain.endpoint import Endpoint, ModelFacts
from host_app.domain.text import excerpt
from host_app.domain.translation import tr
from host_app.session.setup.models import ModelSetup
from host_app.ui.pages.form import Form
from host_app.ui.widgets.fields import labelled, side_by_side, token_count
from host_app.ui.widgets.labels import Label
from host_app.ui.widgets.line_edits import LineEdit


class _Inputs(Enum):
    """The choices for what a model takes besides text. Each value is a value of `Endpoint.inputs`."""

    UNKNOWN = None
    TEXT_ONLY = ()
    IMAGES = ("image",)
    AUDIO = ("audio",)
    IMAGES_AND_AUDIO = ("image", "audio")


_INPUT_TITLES = {
    _Inputs.UNKNOWN: tr("Unknown"),
    _Inputs.TEXT_ONLY: tr("Text only"),
    _Inputs.IMAGES: tr("Images"),
    _Inputs.AUDIO: tr("Audio"),
    _Inputs.IMAGES_AND_AUDIO: tr("Images and audio"),
}


_TOOL_TITLES = {None: tr("Unknown"), True: tr("Yes"), False: tr("No")}


class FactFields(QWidget):
    """A field that the user leaves alone shows what the provider or the bundled table says, and follows that."""

    def __init__(self) -> None:
        super().__init__()
        self._longest_reply = 0
        self.context = LineEdit()
        self.inputs = QComboBox()
        for inputs, title in _INPUT_TITLES.items():
            self.inputs.addItem(title, inputs)
        self.tools = QComboBox()
        self.tools.addItems(list(_TOOL_TITLES.values()))
        fields = side_by_side(
            labelled(tr("Context window"), self.context),
            labelled(tr("Supported inputs"), self.inputs),
            labelled(tr("Supports tools"), self.tools),
        )
        self.setLayout(fields)
        for box in (self.inputs, self.tools):
            box.setMinimumWidth(1)
        self.show_facts(ModelFacts(), ModelFacts())

    def show_facts(self, own: ModelFacts, reported: ModelFacts) -> None:
        self._longest_reply = own.longest_reply
        self.context.setText(str(own.context or ""))
        self.inputs.setCurrentIndex(self.inputs.findData(_inputs_of(own)))
        self.tools.setCurrentIndex(list(_TOOL_TITLES).index(own.tools))
        self.show_reported(reported)

    def show_reported(self, reported: ModelFacts) -> None:
        self.context.setPlaceholderText(_automatic(f"{reported.context:,}" if reported.context else ""))
        self.inputs.setItemText(0, _automatic("" if reported.inputs is None else _INPUT_TITLES[_inputs_of(reported)]))
        self.tools.setItemText(0, _automatic("" if reported.tools is None else _TOOL_TITLES[reported.tools]))

    def own_facts(self) -> ModelFacts:
        """Raises UserError if the context is not a number."""
        takes_tools = list(_TOOL_TITLES)[self.tools.currentIndex()]
        return ModelFacts(token_count(self.context), self._longest_reply, self.inputs.currentData().value, takes_tools)


class ModelFactsForm(Form):
    """Edits the facts of one model."""

    def __init__(self, setup: ModelSetup, endpoint: Endpoint) -> None:
        self._setup = setup
        self._endpoint = endpoint
        self.fields = FactFields()
        self.fields.show_facts(setup.own_facts(endpoint), setup.reported_facts(endpoint))
        about = tr("Automatic values come from the provider, or from a table of well-known models.")
        title = tr("Details of {model}", model=excerpt(endpoint.label, 80))
        super().__init__(title, tr("Save"), Label(about, "muted", wrap=True), self.fields)
        self.fields.context.setFocus()

    async def submit(self) -> None:
        await self._setup.set_own_facts(self._endpoint, self.fields.own_facts())


def _inputs_of(facts: ModelFacts) -> _Inputs:
    if facts.inputs is None:
        return _Inputs.UNKNOWN
    return _Inputs(tuple(kind for kind in ("image", "audio") if kind in facts.inputs))


def _automatic(reported: str) -> str:
    return tr("Auto: {value}", value=reported) if reported else tr("Unknown")
