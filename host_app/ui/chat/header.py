"""The bar above a conversation: its title, how full its context is, its tools and its model."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRect, QRectF, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from host_app.commands.builtins import Builtin, info_of
from host_app.domain.conversation import Effort
from host_app.domain.endpoint import Endpoint
from host_app.domain.text import excerpt
from host_app.domain.translation import tr, tr_in, tr_plural
from host_app.session.chat.context import fullness
from host_app.ui.chat.tuning_fields import EFFORT_LABELS
from host_app.ui.widgets.buttons import Button, IconButton
from host_app.ui.widgets.keys import key_label
from host_app.ui.widgets.labels import ElidedLabel, Label
from host_app.ui.widgets.layout import row
from host_app.ui.widgets.line_edits import InlineEdit
from host_app.ui.widgets.painting import draw_box, restyle

_METER_KINDS = {"roomy": "muted", "nearly-full": "warning", "over": "error"}


def abbreviate(tokens: int) -> str:
    """For example, "950", "1.2k", "128k" or "1M"."""
    if tokens < 1000:
        return str(tokens)
    if tokens < 10_000:
        return tr("{thousands:.1f}k", thousands=tokens / 1000)
    if tokens < 1_000_000:
        return tr("{thousands:.0f}k", thousands=tokens / 1000)
    return tr("{millions:.2g}M", millions=tokens / 1_000_000)


def _usage_text(tokens: int, context: int) -> str:
    """The context's size is 0 if it is unknown."""
    if not tokens:
        return ""
    used = abbreviate(tokens)
    if not context:
        return tr_plural("{used} token", "{used} tokens", tokens, used=used)
    share = tr_plural(
        "{used} of {limit} token", "{used} of {limit} tokens", context, used=used, limit=abbreviate(context)
    )
    match fullness(tokens, context):
        case "over":
            return tr("Over the limit: {share}", share=share)
        case "nearly-full":
            return tr("Nearly full: {share}", share=share)
    return share


class _Meter(QWidget):
    """A small bar that shows which share of the context is in use."""

    def __init__(self) -> None:
        super().__init__()
        self._share = 0.0
        self.setFixedSize(40, 6)

    def show_share(self, share: float) -> None:
        self._share = min(share, 1)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_box(painter, QRectF(self.rect()), "line", radius=2.5)
            draw_box(painter, QRectF(0, 0, max(6, self._share * self.width()), self.height()), "accent", radius=2.5)


class Header(QWidget):
    """Shows the open chat's title and usage, with buttons for its system prompt, its tools and its model."""

    builtin_chosen = Signal(Builtin)

    def __init__(self) -> None:
        super().__init__()
        self.title = ElidedLabel(tr_in("title of an empty chat", "New chat"), "strong")
        self.title.setMinimumWidth(60)
        self.meter = Label(kind="muted")
        self._bar = _Meter()
        self.compact = Button(tr("Compact"), self._emitter(Builtin.COMPACT), "link")
        self.system = IconButton("scroll-text", tr("System prompt"), self._emitter(Builtin.SYSTEM))
        self.tools = Button(tr("Tools"), self._emitter(Builtin.TOOLS), "chip", icon="wrench")
        self.model = Button(tr("Model"), self._emitter(Builtin.SWITCH_MODEL), "chip", opens_list=True)
        self.tools.setToolTip(tr("Choose tools"))
        keys = key_label(info_of(Builtin.SWITCH_MODEL).shortcut)
        self.model.setToolTip(tr("{action} ({keys})", action=tr("Switch model"), keys=keys))
        parts = (self.title, self._bar, self.meter, self.compact, self.system, self.tools, self.model)
        self.setLayout(row(*parts, gap=6, grow=self.title))
        self.compact.hide()
        self._bar.hide()

    def show_model(self, current: Endpoint | None, effort: Effort, *, has_choices: bool) -> None:
        if current:
            parts = [excerpt(current.label, 28), EFFORT_LABELS[effort]] if effort else [excerpt(current.label, 28)]
            self.model.relabel(" · ".join(parts))
        else:
            self.model.relabel(tr("Select a model") if has_choices else tr("Connect a model"))

    def show_system_prompt(self, *, is_set: bool) -> None:
        if is_set:
            self.system.show_dot("accent", tr("This chat has a system prompt."))
        else:
            self.system.show_dot("", "")

    def show_usage(self, tokens: int, context: int, tools: int) -> None:
        level = fullness(tokens, context)
        self.meter.setText(_usage_text(tokens, context))
        restyle(self.meter, "kind", _METER_KINDS[level])
        self._bar.setVisible(bool(tokens and context) and level == "roomy")
        self._bar.show_share(tokens / max(context, 1))
        self.compact.setVisible(level != "roomy")
        self.tools.relabel(tr_plural("{count:,} tool", "{count:,} tools", tools) if tools else tr("No tools"))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.title.geometry().contains(event.position().toPoint()):
            self.builtin_chosen.emit(Builtin.RENAME)

    def edit_title(self, title: str, save: Callable[[str], object]) -> InlineEdit:
        area = QRect(0, (self.height() - 32) // 2, max(self.title.width(), 260), 32)
        return InlineEdit(self, area, tr("Chat title"), title, save)

    def _emitter(self, builtin: Builtin) -> Callable[[], None]:
        return partial(self.builtin_chosen.emit, builtin)
