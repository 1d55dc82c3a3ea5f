"""Draws the icons in the transcript's lines. Each is an object in the document, followed by its spoken name."""

from PySide6.QtCore import QRect, QRectF, QSizeF
from PySide6.QtGui import QPainter, QPyTextObject, QTextCharFormat, QTextCursor, QTextDocument, QTextFormat

from host_app.safety.hidden import visible
from host_app.ui.transcript.pieces.piece import Run
from host_app.ui.transcript.styles import Styles, ink_of, spoken_only
from host_app.ui.widgets.icons import draw_icon
from host_app.ui.widgets.labels import tooltip
from host_app.ui.widgets.painting import draw_box

ICON_NAME = QTextFormat.Property.UserProperty.value + 20
_INK = QTextFormat.Property.UserProperty.value + 21
_SIZE = QTextFormat.Property.UserProperty.value + 22
_HOVER_ENTRY = QTextFormat.Property.UserProperty.value + 23
"""For an icon that shows on hover, this holds the number of its entry."""
_OBJECT_TYPE = QTextFormat.ObjectTypes.UserObject.value + 2
_ICON_SIZE = 15
_BUTTON_PADDING = 5


class RunIcons(QPyTextObject):
    """Writes icons into one document, and paints them there."""

    def __init__(self, document: QTextDocument) -> None:
        super().__init__(document)
        self.active_entries: set[int | None] = set()
        """The numbers of the entries that show all their icons."""
        self.hovered_target = ""
        """The target of the link under the mouse."""
        document.documentLayout().registerHandler(_OBJECT_TYPE, self)

    def write(self, cursor: QTextCursor, entry_number: int, run: Run, style: QTextCharFormat, styles: Styles) -> None:
        drawn = QTextCharFormat(style)
        drawn.setObjectType(_OBJECT_TYPE)
        drawn.setVerticalAlignment(QTextCharFormat.VerticalAlignment.AlignMiddle)
        drawn.setProperty(ICON_NAME, run.icon)
        drawn.setProperty(_INK, ink_of(run.style))
        drawn.setProperty(_SIZE, round(_ICON_SIZE * styles.zoom))
        drawn.setToolTip(tooltip(run.text))
        if run.shows_on_hover:
            drawn.setProperty(_HOVER_ENTRY, entry_number)
        cursor.insertText("\ufffc", drawn)
        cursor.insertText(visible(run.text), spoken_only(style))

    def intrinsicSize(self, document: QTextDocument, position: int, text_format: QTextFormat) -> QSizeF:
        size = text_format.intProperty(_SIZE)
        is_button = (
            text_format.boolProperty(QTextFormat.Property.IsAnchor) or text_format.stringProperty(_INK) == "faint"
        )
        return QSizeF(size + 2 * _BUTTON_PADDING if is_button else size, size + 2 * _BUTTON_PADDING)

    def drawObject(
        self, painter: QPainter, rect: QRectF | QRect, document: QTextDocument, position: int, text_format: QTextFormat
    ) -> None:
        if text_format.hasProperty(_HOVER_ENTRY) and text_format.intProperty(_HOVER_ENTRY) not in self.active_entries:
            return
        size = text_format.intProperty(_SIZE)
        area = QRectF(rect).translated(0, -size / 6)  # Qt centres an object below the middle of the capitals.
        if self.hovered_target and text_format.stringProperty(QTextFormat.Property.AnchorHref) == self.hovered_target:
            painter.save()
            draw_box(painter, area.adjusted(0, size / 6, 0, 0), "hover")
            painter.restore()
        draw_icon(painter, area, text_format.stringProperty(ICON_NAME), text_format.stringProperty(_INK), size)
