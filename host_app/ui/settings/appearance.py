"""The settings for the theme and the zoom."""

from functools import partial

from PySide6.QtCore import Qt

from host_app.commands.builtins import Builtin, info_of
from host_app.domain.translation import tr, tr_in
from host_app.ui.actions.appearance import Appearance
from host_app.ui.settings.section import Section
from host_app.ui.widgets.buttons import Button, IconButton
from host_app.ui.widgets.keys import key_label
from host_app.ui.widgets.labels import Label
from host_app.ui.widgets.layout import STRETCH, row

_THEMES = {
    "system": (tr_in("theme", "System"), "monitor"),
    "light": (tr_in("theme", "Light"), "sun"),
    "dark": (tr_in("theme", "Dark"), "moon"),
}


class AppearanceSection(Section):
    """Offers what the View menu does."""

    title = tr("Appearance")
    icon = "sun"

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self._appearance = appearance
        appearance.changed.connect(self._show_choices)

    def fill(self) -> None:
        appearance = self._appearance
        self.themes = {
            name: Button(title, partial(appearance.set_theme, name), icon=icon)
            for name, (title, icon) in _THEMES.items()
        }
        self.zoom = Label()
        self.zoom.setFixedWidth(52)
        self.zoom.setAlignment(Qt.AlignmentFlag.AlignCenter)
        smaller = self._zoom_button(Builtin.ZOOM_OUT, "zoom-out")
        larger = self._zoom_button(Builtin.ZOOM_IN, "zoom-in")
        self.add(Label(tr("Theme"), "strong"), row(*self.themes.values(), STRETCH))
        self.add(6, Label(tr("Text size in chats"), "strong"), row(smaller, self.zoom, larger, STRETCH, gap=2))
        self._show_choices()

    def _zoom_button(self, builtin: Builtin, icon: str) -> IconButton:
        info = info_of(builtin)
        return IconButton(icon, info.title, self._appearance.handlers[builtin], key_label(info.main_shortcut))

    def _show_choices(self) -> None:
        for name, button in self.themes.items():
            is_chosen = name == self._appearance.theme
            button.set_kind("primary" if is_chosen else "plain")
            button.setAccessibleDescription(tr("Selected") if is_chosen else "")
        self.zoom.setText(f"{self._appearance.zoom:.0%}")
