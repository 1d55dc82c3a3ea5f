import pytest
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAccessible, QColor, QScreen
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QApplication,
    QComboBox,
    QLineEdit,
    QScrollArea,
    QWidget,
)

from host_app.commands.builtins import Builtin
from host_app.ui.theme import DARK, LIGHT
from host_app.ui.widgets.line_edits import SearchField
from tests.support.driver import spin, until
from tests.support.screens import furnish, screens

SMALL_SCREEN = QSize(800, 600)


def luminance(name):
    channels = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in QColor(name).getRgbF()[:3])
    return sum(weight * channel for weight, channel in zip((0.2126, 0.7152, 0.0722), channels, strict=True))


@pytest.mark.parametrize("theme", [LIGHT, DARK], ids=["light", "dark"])
def test_text_and_the_edges_of_fields_have_wcag_aa_contrast(theme):
    pairs = [
        (ink, paper, 4.5)
        for ink in ("text", "muted", "accent")
        for paper in ("page", "panel", "raised", "hover", "tint", "prompt", "selection", "warning_tint")
    ]
    pairs += [
        (ink, paper, 4.5)
        for ink in ("warning", "danger", "good", "keyword", "literal")
        for paper in ("page", "panel", "prompt", "selection")
    ]
    pairs += [("warning", "hover", 4.5), ("danger", "hover", 4.5)]
    pairs += [("good", "good_tint", 4.5), ("danger", "danger_tint", 4.5)]
    pairs += [("warning", "warning_tint", 4.5), ("on_accent", "accent", 4.5), ("field", "page", 3)]
    for ink, paper, least in pairs:
        darker, lighter = sorted(luminance(getattr(theme, name)) + 0.05 for name in (ink, paper))
        assert lighter / darker >= least, (ink, paper)


def assert_usable(root, name):
    """Each control has a name for a screen reader, and Tab reaches it. Lists that a search field drives need no Tab."""
    window = root.window()
    kinds = (QAbstractButton, QLineEdit, QComboBox, QAbstractScrollArea)
    own = (w for w in root.findChildren(QWidget) if isinstance(w, kinds) and w.window() is window)
    live = (w for w in own if w.isVisible() and w.isEnabled())
    controls = {w for w in live if not isinstance(w, QScrollArea) and not isinstance(w.parent(), QComboBox)}
    assert all(
        w.accessibleName() or QAccessible.queryAccessibleInterface(w).text(QAccessible.Text.Name) for w in controls
    ), name
    driven = {field._results for field in root.findChildren(SearchField)}
    reached = {root}
    widget = root.nextInFocusChain()
    while widget is not root:
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
            reached.add(widget)
        widget = widget.nextInFocusChain()
    assert [w.accessibleName() or w.text() for w in controls - reached - driven] == [], name


def assert_nothing_is_cut_off(root, name):
    window = root.window()
    assert window.size().boundedTo(SMALL_SCREEN) == window.size(), name
    for button in root.findChildren(QAbstractButton):
        if button.isVisible() and button.window() is window:
            assert button.width() >= button.minimumSizeHint().width(), (name, button.text())
            assert button.mapTo(window, button.rect().topRight()).x() < window.width(), (name, button.text())


def test_every_screen_has_names_is_in_the_tab_order_and_fits_a_small_display(launch, home, model, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.setattr(QScreen, "availableSize", lambda _: SMALL_SCREEN)
    furnish(home, model)
    app = launch()
    for name, root in screens(app):
        spin(0.02)
        assert len(app.dialogs()) <= 1, name
        if root:
            assert_usable(root, name)
            assert_nothing_is_cut_off(root, name)


def test_tab_goes_through_a_page_from_left_to_right(launch):
    app = launch()
    app.window.resize(1000, 700)
    page = app.servers_page()
    app.sidebar.buttons[Builtin.SETTINGS].setFocus()
    visited = []
    for _ in range(6):
        app.press("Tab")
        visited.append(app.window.focusWidget())
    navigator = app.workspace.navigator
    top_bar = [navigator.sidebar_button, page.import_button, page.add_button, navigator.menu_button]
    assert visited == [*top_bar, page.list, page.restart_button]


def test_a_messages_buttons_are_reached_by_keyboard(launch, model):
    app = launch()
    app.say("hello")
    app.pane.transcript.setFocus()
    app.press("Tab", "Tab", "Return")
    until(lambda: QApplication.clipboard().text() == "hello")


def test_shift_tab_leads_from_the_composer_into_the_chat_also_after_the_argument_form(launch, model):
    app = launch()
    app.say("hello")
    app.type("/library:code_review ")
    app.press("Ctrl+E")
    app.composer.close_form()
    app.clear()
    app.press("Shift+Tab")
    assert app.pane.transcript.hasFocus()


@pytest.mark.parametrize("key", ["Return", "Space"])
def test_a_button_that_has_the_focus_is_pressed_by_enter_or_space(launch, key):
    app = launch()
    app.pane.welcome.starters[0].setFocus()
    app.press(key)
    assert app.editor.text == "/library:code_review "
