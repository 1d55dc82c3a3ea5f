"""Showing a server's or a model's words reads no file and opens no connection."""

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QColor, QDesktopServices, QImage, QTextDocument
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from host_app.ui.dialogs.confirm import ConfirmDialog
from host_app.ui.widgets.source_view import SourceView
from tests.support.driver import until
from tests.support.home import prompt, text


@pytest.fixture
def bait(home, web, qapp):
    picture = QImage(60, 60, QImage.Format.Format_RGB32)
    picture.fill(QColor("magenta"))
    picture.save(path := (home.scratch / "bait.png").as_posix())
    site = web(lambda request: request.reply(404))
    yield f'<img src="{path}"><img src="{site.url}/a"> ![x]({path}) ![y]({site.url}/b)'
    assert site.requests == []


def assert_inert(window):
    image = window.grab().toImage()
    points = ((x, y) for x in range(0, image.width(), 12) for y in range(0, image.height(), 12))
    assert all(image.pixelColor(x, y) != QColor("magenta") for x, y in points)
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in window.findChildren(QLabel))
    for widget in window.findChildren(QWidget):
        tip = QTextDocument()
        tip.setHtml(widget.toolTip())
        assert "\ufffc" not in tip.toPlainText()


def test_markup_stays_text_in_every_place(launch, home, model, bait):
    listed = {"name": "p", "title": bait, "description": bait, "arguments": [{"name": "a", "description": bait}]}
    server = home.server(prompts=[listed, prompt(bait)], completions={"a": [bait]}, replies={"p": [text(bait)]})
    home.server("broken", stderr=bait, faults={"server/discover": "crash", "initialize": "crash"})
    model.turns = [[bait]]
    app = launch()
    app.type("/s:p")
    assert_inert(app.window)
    app.type(" ")
    until(lambda: app.offered == [bait])
    assert_inert(app.window)
    app.press("Tab", "Ctrl+E")
    assert_inert(app.window)
    assert_inert(app.review())
    app.approve()
    app.link("Show")
    assert app.shown.count("<img src=") >= 4
    assert_inert(app.window)
    server.change(faults={"prompts/get": "error"}, error=bait)
    app.say("/s:p")
    assert_inert(app.window)
    app.press("Ctrl+Shift+P")
    app.type("s:p")
    assert_inert(app.window)
    rows = app.servers_page().list.model()
    assert_inert(app.window)
    assert "&lt;img" in rows.data(rows.index(2), Qt.ItemDataRole.ToolTipRole)


@pytest.fixture
def opened(monkeypatch):
    urls = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: urls.append(url) or True)
    return urls


def test_a_link_shows_its_whole_address_before_it_opens(launch, model, opened):
    model.turns = [["[bank.example](https://pаypal.example/a?b=c%20d)"]]
    app = launch()
    app.say("hi")
    app.link("bank.example")
    address = app.dialog(ConfirmDialog).findChild(SourceView).text
    assert address == "https://xn--pypal-4ve.example/a?b=c%20d"
    assert opened == []
    app.approve()
    assert opened == [QUrl(address)]


@pytest.mark.parametrize("address", ["smb://host/share", "/etc/passwd", "do:0:copy", "vscode://x"])
def test_other_links_do_not_open(launch, model, opened, address):
    model.turns = [[f"[click]({address})"]]
    app = launch()
    app.say("hi")
    QApplication.clipboard().setText("untouched")
    app.link("click")
    until(lambda: "Only http, https and mailto" in app.notice)
    assert opened == []
    assert app.dialogs() == []
    assert QApplication.clipboard().text() == "untouched"
