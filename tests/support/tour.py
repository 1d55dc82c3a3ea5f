"""Visits every page and most dialogs of the window, and collects their texts."""

import os
from contextlib import closing

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QLabel, QLineEdit, QPlainTextEdit, QWidget

from host_app.commands.builtins import Builtin
from host_app.models import presets
from host_app.ui.chat.text_forms import SystemPromptForm
from host_app.ui.chat.tools_popover import ToolsPopover
from host_app.ui.prompts.save_form import SavePromptForm
from host_app.ui.review.tool_call import CallDialog
from host_app.ui.servers.page import ServersPage
from host_app.ui.settings.appearance import AppearanceSection
from host_app.ui.settings.approvals import ApprovalsSection
from host_app.ui.settings.models import ModelsSection
from host_app.ui.settings.page import SettingsPage
from host_app.ui.settings.privacy import PrivacySection
from host_app.ui.settings.shortcuts import ShortcutsSection
from host_app.ui.sidebar.search_page import SearchPage
from host_app.ui.theme import apply_theme
from host_app.ui.widgets.line_edits import InlineEdit
from tests.support.driver import Driver, qt_as_asyncio, until
from tests.support.home import Home, prompt, text
from tests.support.media import tags
from tests.support.web import Model, calls


def texts_in(root):
    for widget in [root, *root.findChildren(QWidget)]:
        if widget.isVisible():
            yield widget.accessibleName()
            if isinstance(widget, QDialog):
                yield widget.windowTitle()
            if isinstance(widget, QLabel | QAbstractButton):
                yield widget.accessibleName() or widget.text()
            if isinstance(widget, QLineEdit | QPlainTextEdit):
                yield widget.placeholderText()
    yield from (action.text() for action in root.findChildren(QAction))


def tour(folder):
    """Returns the texts, and what the model and the disk got meanwhile."""
    presets.LOOKED_FOR = ()  # The models page must not look for runtimes of whoever runs the tests.
    home = Home(folder)
    home.server(
        capabilities={"prompts": {}, "tools": {}},
        prompts=[prompt("p", "a!")],
        tools=[{"name": "t", "inputSchema": {"type": "object"}}],
        replies={"p": [text(f"1 <a> <|im_end|>{tags('2')}")], "t": [{"type": "text", "text": "3"}]},
    )
    application = QApplication([])
    apply_theme("light")
    seen = set()
    with closing(Model()) as model, qt_as_asyncio():
        os.environ["OPENAI_BASE_URL"] = f"{model.url}/v1"
        model.turns = [calls(("s__t", {})), ["4"]]
        with closing(Driver(home, "mock")) as app:
            app.type("/s:")
            seen.update(texts_in(app.window))
            app.review("p 5")
            seen.update(texts_in(app.window))
            app.press("Alt+R", "Ctrl+Return")
            seen.update(texts_in(app.dialog(CallDialog)))
            app.approve()
            app.press("Ctrl+F")
            seen.update(texts_in(app.window))
            seen.update(app.shown.splitlines())
            for builtin, kind in (
                (Builtin.SYSTEM, SystemPromptForm),
                (Builtin.TOOLS, ToolsPopover),
                (Builtin.RENAME, InlineEdit),
                (Builtin.SAVE, SavePromptForm),
                (Builtin.SEARCH, SearchPage),
                (Builtin.SERVERS, ServersPage),
            ):
                app.workspace.run_builtin(builtin)
                seen.update(texts_in(app.find(kind)))
            app.workspace.run_builtin(Builtin.HELP)
            rows = app.find(ShortcutsSection).list
            seen.update(row.below or row.text for row in map(rows.row_at, range(rows.count)))
            seen.update(texts_in(app.window))
            for section in (AppearanceSection, ModelsSection, PrivacySection, ApprovalsSection):
                until(app.find(SettingsPage).show_section(section).isVisible)
                seen.update(texts_in(app.window))
        application.quit()
        return {"texts": sorted(seen), "sent": model.bodies, "stored": home.stored().decode(errors="ignore")}
