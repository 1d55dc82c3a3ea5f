"""The fields for a chat's reasoning effort, temperature and longest reply."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from host_app.domain.conversation import Effort, Tuning
from host_app.domain.errors import UserError, reporting_to
from host_app.domain.translation import tr, tr_in
from host_app.ui.widgets.fields import labelled, side_by_side, token_count
from host_app.ui.widgets.labels import Label
from host_app.ui.widgets.layout import column
from host_app.ui.widgets.line_edits import LineEdit

EFFORT_LABELS: dict[Effort, str] = {
    "": tr("Default"),
    "none": tr_in("reasoning effort", "Off"),
    "minimal": tr_in("reasoning effort", "Minimal"),
    "low": tr_in("reasoning effort", "Low"),
    "medium": tr_in("reasoning effort", "Medium"),
    "high": tr_in("reasoning effort", "High"),
    "xhigh": tr_in("reasoning effort", "Extra high"),
    "max": tr_in("reasoning effort", "Maximum"),
}
_MAX_TEMPERATURE = 2


class TuningFields(QWidget):
    """Reports each valid change at once. A field that is empty leaves the value to the model."""

    changed = Signal(object)
    """It carries the Tuning."""

    def __init__(self, tuning: Tuning) -> None:
        super().__init__()
        self.effort = QComboBox()
        for effort, label in EFFORT_LABELS.items():
            self.effort.addItem(label, effort)
        self.effort.setCurrentIndex(self.effort.findData(tuning.effort))
        self.temperature = LineEdit(placeholder=tr("Default"))
        self.temperature.setText("" if tuning.temperature is None else f"{tuning.temperature:g}")
        self.longest_reply = LineEdit(str(tuning.longest_reply or ""), placeholder=tr("Default"))
        self.error = Label(kind="error", wrap=True)
        fields = side_by_side(
            labelled(tr("Reasoning effort"), self.effort),
            labelled(tr("Temperature"), self.temperature),
            labelled(tr("Max reply tokens"), self.longest_reply),
        )
        self.setLayout(column(fields, self.error, gap=4))
        self.error.hide()
        self.effort.currentIndexChanged.connect(self._report)
        self.temperature.textEdited.connect(self._report)
        self.longest_reply.textEdited.connect(self._report)

    def _report(self) -> None:
        self.error.hide()
        with reporting_to(self.error.show_text):
            self.changed.emit(Tuning(self.effort.currentData(), self._temperature(), token_count(self.longest_reply)))

    def _temperature(self) -> float | None:
        text = self.temperature.text().strip().replace(",", ".")
        if text in ("", "."):
            return None
        is_number = text.replace(".", "", 1).isdecimal()
        if not is_number or float(text) > _MAX_TEMPERATURE:
            raise UserError(tr("The temperature is a number from 0 to {highest}.", highest=_MAX_TEMPERATURE))
        return float(text)
