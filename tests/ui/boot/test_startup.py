from host_app.commands.builtins import BUILTINS, Builtin
from host_app.ui.settings.shortcuts import ShortcutsSection
from tests.support.driver import until


def test_a_message_sent_before_the_rest_has_loaded_is_answered_and_listed(launch, model):
    app = launch(before_loading=lambda early: (early.enter("Early"), early.type("next")))
    until(lambda: "A reply." in app.shown and not app.pane.is_busy)
    assert model.said == [("user", "Early")]
    assert app.editor.text == "next"
    assert app.pane.transcript.isVisible()
    assert app.window.windowTitle() == "Early – Slashdesk"
    until(lambda: app.sidebar.chats.list.count > 1)
    assert app.sidebar.chats.list.row_at(1).text == "Early"


def test_a_shortcut_pressed_before_the_rest_has_loaded_takes_effect(launch):
    app = launch(before_loading=lambda early: early.press("F1"))
    assert app.find(ShortcutsSection).isVisible()


def test_text_is_kept_when_the_window_closes_before_the_rest_has_loaded(launch):
    launch(before_loading=lambda early: (early.type("unsent"), early.window.close())).close()
    assert launch().editor.text == "unsent"


def test_every_built_in_command_has_a_menu_entry_and_a_handler(launch):
    assert set(launch().workspace.handlers) == set(Builtin) == {builtin.name for builtin in BUILTINS}
