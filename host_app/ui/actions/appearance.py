"""The built-in commands for the theme, the zoom and the sidebar, which are saved together with the window's size."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QGuiApplication

from host_app.commands.builtins import Builtin
from host_app.store.window_state import WindowState, save_state
from host_app.store.writer import BackgroundWriter
from host_app.ui.actions.handlers import Handlers
from host_app.ui.theme import apply_theme, style_sheet
from host_app.ui.transcript.view import Transcript
from host_app.ui.window import Window

_ZOOMS = (0.8, 0.9, 1.0, 1.1, 1.25, 1.5, 1.75, 2.0)
_PAUSE_MS = 5


class Appearance(QObject):
    """Handles the commands that change how the window looks."""

    changed = Signal()

    def __init__(
        self, window: Window, transcript: Transcript, state: WindowState, path: Path, writer: BackgroundWriter
    ) -> None:
        super().__init__(window)
        self.theme = state.theme
        self.zoom = state.zoom
        self._window = window
        self._transcript = transcript
        self._path = path
        self._writer = writer
        self.handlers: Handlers = {
            Builtin.SIDEBAR: self._toggle_sidebar,
            Builtin.ZOOM_IN: self._zoom_in,
            Builtin.ZOOM_OUT: self._zoom_out,
            Builtin.ZOOM_RESET: partial(self._set_zoom, 1.0),
            Builtin.FOLLOW_SYSTEM: partial(self.set_theme, "system"),
            Builtin.LIGHT: partial(self.set_theme, "light"),
            Builtin.DARK: partial(self.set_theme, "dark"),
        }
        transcript.restyle(self.zoom)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._restyle)

    def save(self) -> None:
        state = WindowState(self._window.saved_geometry(), self.theme, self.zoom, self._window.wants_sidebar)
        self._writer.write_until_saved("window", partial(save_state, self._path, state))

    def set_theme(self, theme: str) -> None:
        self.theme = theme
        self._restyle()
        self.save()
        self.changed.emit()

    def _toggle_sidebar(self) -> None:
        self._window.toggle_sidebar()
        self.save()

    def _zoom_in(self) -> None:
        self._set_zoom(min((zoom for zoom in _ZOOMS if zoom > self.zoom), default=_ZOOMS[-1]))

    def _zoom_out(self) -> None:
        self._set_zoom(max((zoom for zoom in _ZOOMS if zoom < self.zoom), default=_ZOOMS[0]))

    def _set_zoom(self, zoom: float) -> None:
        self.zoom = zoom
        self._transcript.restyle(zoom)
        self.save()
        self.changed.emit()

    def _restyle(self) -> None:
        apply_theme(self.theme)
        if style_sheet() == self._window.styleSheet():
            return
        # Restyling the widgets and painting them take two frames each, so keys are handled in between.
        self._window.setUpdatesEnabled(False)
        self._window.setStyleSheet(style_sheet())
        QTimer.singleShot(_PAUSE_MS, self, self._repaint)

    def _repaint(self) -> None:
        self._window.composer.refresh()
        self._transcript.restyle()
        self._window.setUpdatesEnabled(True)
