import gc
import time
from datetime import date

from host_app.commands.builtins import Builtin
from host_app.domain.conversation import Typed
from host_app.ui.dates import format_timestamp
from host_app.ui.prompts.page import PromptsPage
from host_app.ui.servers.adding import ConfirmServers, PasteForm
from host_app.ui.servers.form import ServerForm
from host_app.ui.settings.appearance import AppearanceSection
from host_app.ui.settings.privacy import PrivacySection
from host_app.ui.sidebar.search_page import SearchPage
from host_app.ui.theme import DARK, colours
from tests.support.driver import until
from tests.support.home import prompt


def test_leaving_a_page_keeps_what_was_typed_in_it_and_in_the_composer(launch):
    app = launch()
    app.type("my draft")
    app.click(app.servers_page().add_button)
    form = app.find(PasteForm)
    app.type("npx half")
    app.press("Ctrl+K")
    app.type("bees")
    app.press("Esc")
    assert app.editor.hasFocus()
    assert app.editor.text == "my draft"
    app.servers_page()
    app.type(" and the rest")
    assert form._box.text == "npx half and the rest"
    app.press("Ctrl+K")
    assert app.find(SearchPage).field.text() == "bees"
    assert app.dialogs() == []


def test_a_command_for_the_chat_brings_the_chat_back(launch):
    app = launch()
    page = app.servers_page()
    app.press("Ctrl+N")
    assert not page.isVisible()
    assert app.editor.hasFocus()


def test_a_held_or_hasty_key_does_not_add_a_server(launch, home, monkeypatch):
    monkeypatch.setattr("host_app.ui.dialogs.arming.ARMING", 1000)
    app = launch()
    app.click(app.servers_page().add_button)
    app.find(PasteForm)
    app.type("some-program")
    app.press("Ctrl+Return")
    (form,) = until(lambda: app.visible(ConfirmServers))
    app.press("Ctrl+Return", "Ctrl+Return")
    app.idle()
    assert form.isVisible()
    assert not (home.path / "servers.json").exists()


def test_forms_can_be_opened_and_closed_many_times(launch, home):
    """PySide crashes on a layout's item that Python has looked at and Qt has deleted since."""
    home.add("s", {"command": "no-such-program"})
    app = launch()
    page = app.servers_page()
    for round_number in range(60):
        button, kind = (page.edit_button, ServerForm) if round_number % 3 else (page.add_button, PasteForm)
        app.click(button)
        app.find(kind)
        app.press("Esc")
        until(lambda kind=kind: not app.window.findChild(kind))
        if round_number % 10 == 0:
            gc.collect()
    assert page.list.hasFocus()


def test_the_sidebar_collapses_by_request_or_in_a_narrow_window_and_its_button_keeps_the_badge(launch, home):
    home.add("s", {"command": "no-such-program"})
    app = launch()
    button = app.workspace.navigator.sidebar_button
    app.window.resize(1000, 700)
    until(app.sidebar.isVisible)
    assert button.accessibleDescription() == ""
    app.window.resize(800, 600)
    until(lambda: not app.sidebar.isVisible())
    until(lambda: button.accessibleDescription() == "1 failed")
    app.click(button)
    app.click(app.sidebar.buttons[Builtin.SERVERS])
    assert not app.sidebar.isVisible()
    app.window.resize(1000, 700)
    until(app.sidebar.isVisible)
    app.press("Ctrl+B")
    app.close()
    app = launch()
    app.window.resize(1000, 700)
    app.idle()
    assert not app.sidebar.isVisible()


def test_a_search_result_has_its_chat_its_date_and_the_words_around_the_match(launch):
    app = launch()
    app.open_chat_of([Typed("padding " * 50 + "the queen lays eggs in spring " + "more " * 50)])
    app.press("Ctrl+K")
    app.type("eggs")
    results = app.find(SearchPage).results
    row = until(lambda: results.count and results.row_at(0).below and results.row_at(0))
    assert row.below.startswith("…padding padding the queen lays eggs in spring more")
    assert "".join(row.below[offset] for offset in row.below_marks) == "eggs"
    assert row.right in {format_timestamp(time.time() - seconds, date.today()) for seconds in (0, 60)}


def test_a_prompt_is_found_on_its_page_and_starts_in_the_composer(launch, home):
    home.server(prompts=[prompt("triage", "ticket!", description="Sorts a ticket")])
    app = launch()
    assert app.sidebar.buttons[Builtin.BROWSE_PROMPTS].hint == "9"
    app.type("BUG-7")
    app.press("Ctrl+Shift+P")
    app.type("triage")
    assert app.find(PromptsPage).description.text() == "Sorts a ticket"
    app.press("Return")
    assert app.editor.hasFocus()
    assert app.editor.text == "/s:triage BUG-7"


def test_a_section_shows_what_has_changed_since_it_was_last_open(launch, home):
    app = launch()
    assert app.section(PrivacySection).server.count() == 1
    app.press("Esc")
    home.server("late")
    until(lambda: "late" in app.services.catalogue.current.servers)
    assert app.section(PrivacySection).server.itemText(1) == "late"


def test_the_theme_is_chosen_in_the_settings(launch):
    app = launch()
    app.click(app.section(AppearanceSection).themes["dark"])
    assert colours() is DARK
    assert app.window.grab().toImage().pixelColor(app.window.width() - 30, 300).name() == DARK.page


def test_a_servers_addresses_are_saved_for_it_when_another_is_chosen(launch, home):
    home.server()
    app = launch()
    section = app.section(PrivacySection)
    section.allowed_uris.setFocus()
    app.type("file:///docs/*")
    section.server.setCurrentText("s")
    settings = app.services.settings.read()
    assert list(settings.policy("library").allowed_uris) == ["file:///docs/*"]
    assert not settings.policy("s").allowed_uris
