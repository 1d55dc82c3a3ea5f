import ast

from host_app.system.paths import RESOURCES
from host_app.ui.widgets.keys import key_label
from tests.project.test_translation import translation_calls
from tests.support.pseudo_language import SOURCE


def test_no_text_names_a_modifier_key_since_those_differ_by_platform():
    for place, call in translation_calls():
        if place.startswith(("ui", "commands")):
            texts = " ".join(argument.value for argument in call.args if isinstance(argument, ast.Constant))
            assert "Ctrl" not in texts, place
            assert "Alt+" not in texts, place


def test_a_mac_calls_its_main_key_return(qapp, monkeypatch):
    monkeypatch.setattr("sys.platform", "darwin")
    assert key_label("Ctrl+Enter") == key_label("Ctrl+Return")


def test_only_the_icons_that_are_used_are_shipped():
    source = "".join(path.read_text(encoding="utf-8") for path in (SOURCE / "ui").rglob("*.py"))
    assert [icon.stem for icon in (RESOURCES / "icons/lucide").glob("*.svg") if f'"{icon.stem}"' not in source] == []
