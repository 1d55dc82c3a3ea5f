"""Labels and tooltips for untrusted text. None of them reads markup."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent, QGuiApplication, QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy

from host_app.domain.translation import tr
from host_app.ui.widgets.menus import add_item, new_menu


def tooltip(text: str) -> str:
    """Returns markup that shows the text literally in a tooltip, or an empty string for no tooltip."""
    if not text:
        return ""
    # Importing `html` for this would delay the first list of commands.
    escaped = text.replace("&", "&amp;").replace("<", "&lt;")
    return f"<p style='white-space: pre-wrap'>{escaped}</p>"


class Label(QLabel):
    """A label for plain text. `kind` selects its look in the style sheet, and `wrap` also makes it selectable."""

    def __init__(self, text: str = "", kind: str = "", *, wrap: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("kind", kind)
        if wrap:
            self.setWordWrap(True)
            self.setMinimumWidth(1)  # One long word must not widen the window.
            self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setText(text)

    def show_text(self, text: str) -> None:
        """Sets the text, and hides the label if the text is empty."""
        self.setText(text)
        self.setVisible(bool(text))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if not self.textInteractionFlags() & Qt.TextInteractionFlag.TextSelectableByMouse:
            event.ignore()
            return
        copied = self.selectedText() or self.text()
        menu = new_menu(self)
        add_item(menu, "copy", tr("Copy"), lambda: QGuiApplication.clipboard().setText(copied))
        menu.popup(event.globalPos())


class ElidedLabel(Label):
    """A label of one line. A text that does not fit ends in an ellipsis, and is shown in full in the tooltip."""

    def __init__(self, text: str = "", kind: str = "") -> None:
        self._full_text = ""
        super().__init__(text, kind)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def setText(self, text: str) -> None:
        self._full_text = text
        shown = self.fontMetrics().elidedText(text[:400], Qt.TextElideMode.ElideRight, self.contentsRect().width())
        super().setText(shown)
        self.setAccessibleName(text)
        self.setToolTip(tooltip(text) if shown != text else "")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setText(self._full_text)
