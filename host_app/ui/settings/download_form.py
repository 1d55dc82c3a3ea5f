"""The form that downloads the recommended model."""

from PySide6.QtWidgets import QProgressBar

from host_app.domain.endpoint import ModelFile
from host_app.domain.translation import tr, tr_in
from host_app.session.setup.models import ModelSetup
from host_app.ui.pages.form import Form
from host_app.ui.widgets.labels import Label

_PROGRESS_STEPS = 1000


def _format_size(size: int) -> str:
    if size >= 1e9:
        return tr("{size:.2f} GB", size=size / 1e9)
    return tr("{size:.0f} MB", size=size / 1e6)


class DownloadForm(Form):
    """Shows the file's size, and then the download's progress. Cancelling keeps the partial file for a later try."""

    def __init__(self, setup: ModelSetup, file: ModelFile) -> None:
        description = tr(
            "{name} from {repository} on Hugging Face is {size}.",
            name=file.name,
            repository=file.repository,
            size=_format_size(file.size),
        )
        about = Label(description, wrap=True)
        bar = QProgressBar(maximum=_PROGRESS_STEPS, textVisible=False)
        bar.setAccessibleName(tr_in("progress bar", "Download"))
        status = Label(tr("You can cancel and resume later."), "muted")
        super().__init__(tr("Download a model"), tr_in("button", "Download"), about, bar, status)
        self.about = about
        self.bar = bar
        self._status = status
        self._setup = setup
        self._file = file
        self.main_button.setFocus()

    async def submit(self) -> None:
        await self._setup.download(self._file, self._show_progress)

    def _show_progress(self, downloaded: int) -> None:
        total = self._file.size
        step = _PROGRESS_STEPS * downloaded // max(total, 1)
        if step == self.bar.value():
            return
        self.bar.setValue(step)
        if downloaded < total:
            self._status.setText(
                tr("{downloaded} of {total}", downloaded=_format_size(downloaded), total=_format_size(total))
            )
        else:
            self._status.setText(tr("Verifying the download…"))
