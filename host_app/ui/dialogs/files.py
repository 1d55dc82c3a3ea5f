"""Asks the user for a file."""

from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QFileDialog, QWidget

from host_app.ui.dialogs.modal import run_dialog
from host_app.ui.theme import style_sheet


async def choose_file(parent: QWidget, title: str, *, save_as: str = "", kinds: str = "") -> Path | None:
    """Asks for an existing file or, given a name in `save_as`, where to save. Returns None if the user cancels.

    `kinds` holds Qt's name filters, such as "Markdown (*.md);;JSON (*.json)".
    """
    dialog = QFileDialog(parent.window(), title, filter=kinds)
    dialog.setStyleSheet(style_sheet("file_dialog"))
    dialog.resize(parent.window().size().boundedTo(QSize(760, 500)))
    if save_as:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(save_as).suffix)
        dialog.filterSelected.connect(lambda name_filter: dialog.setDefaultSuffix(_suffix_of(name_filter)))
        dialog.selectFile(save_as)
    else:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return Path(dialog.selectedFiles()[0]) if await run_dialog(dialog) else None


def _suffix_of(name_filter: str) -> str:
    """For example, ".md" for "Markdown (*.md)"."""
    _, _, suffix = name_filter.rpartition("*")
    return suffix.rstrip(")")
