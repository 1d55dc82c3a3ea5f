"""Start-up, first half: shows the composer, and loads the rest of the app while the user can already type.

Everything that is imported at the top of this file delays the first key. `startup.py` is the second half.
"""

import importlib
import sys
import threading

from PySide6.QtCore import QEventLoop, QTimer

from host_app.commands.catalogue import Catalogue
from host_app.domain.translation import tr
from host_app.store.catalogue_cache import load_catalogue
from host_app.store.db.database import Database
from host_app.store.db.recent_input import RecentInput
from host_app.store.window_state import WindowState, load_state
from host_app.system.paths import Paths
from host_app.ui.boot.application import create_application
from host_app.ui.boot.request_relay import RequestRelay
from host_app.ui.boot.single_instance import SingleInstance
from host_app.ui.theme import apply_theme
from host_app.ui.window import Window

_HEAD_START_MS = 60
"""For this long the composer has the process to itself, to paint and to take a first key."""
_PAUSE_MS = 5
_IMPORTED_IN_BACKGROUND = ("host_app.session.chat_services", "markdown_it", "pygments.lexers")
# PySide crashes when two threads create its types at once, so these load on the window's thread, 20 ms or so each.
_IMPORTED_ON_WINDOW_THREAD = (
    "host_app.ui.transcript.view",
    "host_app.ui.review.consent",
    "host_app.ui.composer.form",
    "host_app.ui.servers.page",
    "host_app.ui.settings.page",
    "host_app.ui.chat.pane",
    "host_app.ui.workspace",
)


def launch(model: str | None) -> int:
    app = create_application()
    paths = Paths.of_user()
    instance = SingleInstance(paths.data)
    if not instance.claim():
        print(tr("Slashdesk is running already."), file=sys.stderr)
        return 0

    database = Database(paths.history)
    state = load_state(paths.window)
    apply_theme(state.theme)
    window = create_window(paths, database, state)
    relay = RequestRelay(window)
    window.show()
    _handle_events(_HEAD_START_MS)

    _load_the_rest()
    from host_app.ui.boot.startup import run_app

    run_app(app, window, relay, paths, database, state, model)
    instance.release()
    return 0


def create_window(paths: Paths, database: Database, state: WindowState) -> Window:
    """Its composer lists the commands that the servers had when the app last ran."""
    catalogue = Catalogue(load_catalogue(paths.catalogue).values())
    return Window(catalogue, RecentInput(database), state)


def _load_the_rest() -> None:
    """These imports take twice as long as showing the window did. Keys and paints are handled meanwhile."""
    for module in _IMPORTED_IN_BACKGROUND:
        importing = threading.Thread(target=importlib.import_module, args=[module])
        importing.start()
        while importing.is_alive():
            _handle_events(_PAUSE_MS)
    for module in _IMPORTED_ON_WINDOW_THREAD:
        importlib.import_module(module)
        _handle_events(_PAUSE_MS)


def _handle_events(milliseconds: int) -> None:
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()
