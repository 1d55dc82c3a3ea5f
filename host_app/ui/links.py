"""Opens a link only after the user has seen its whole address."""

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QWidget

from host_app.domain.errors import SlashdeskError
from host_app.domain.translation import tr, tr_in
from host_app.safety.addresses import may_open
from host_app.ui.dialogs.confirm import ConfirmDialog
from host_app.ui.dialogs.modal import run_dialog
from host_app.ui.widgets.buttons import Button
from host_app.ui.widgets.scrolling import text_card
from host_app.ui.widgets.source_view import SourceView


def open_in_browser(address: str) -> bool:
    return QDesktopServices.openUrl(QUrl(address))


async def open_link(parent: QWidget, address: str, words: str = "") -> bool:
    """Asks first, and returns False if the user declines. `words` holds whole sentences for the question."""
    url = QUrl(address)
    # Encoding exposes a look-alike host. The address that opens is exactly the one that is shown.
    encoded = bytes(url.toEncoded().data()).decode()
    if not url.isValid() or not may_open(encoded):
        raise SlashdeskError(tr("Only http, https and mailto links open."))
    host = url.host(QUrl.ComponentFormattingOption.FullyEncoded)
    destination = tr("It leads to {host}.", host=host) if host else tr("It leads to your mail program.")
    message = f"{words} {destination}".strip()
    address_view = text_card(SourceView(tr("Address"), encoded))
    question = ConfirmDialog(parent, tr("Open this link?"), message, tr_in("verb", "Open"), address_view)
    question.buttons.insertWidget(2, Button(tr("Copy"), lambda: QGuiApplication.clipboard().setText(encoded)))
    if not await run_dialog(question):
        return False
    if not open_in_browser(encoded):
        raise SlashdeskError(tr("No program took the link. Copy it into your browser."))
    return True
