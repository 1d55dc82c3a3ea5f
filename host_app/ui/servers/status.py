"""Words the state of servers, for the Servers page and the sidebar."""

from collections.abc import Collection
from typing import NamedTuple

from host_app.domain.server import ServerState, Status
from host_app.domain.translation import tr, tr_in, tr_plural
from host_app.ui.widgets.row_list import Row

_TITLES: dict[Status, str] = {
    "connecting": tr_in("server status", "Connecting…"),
    "ready": tr_in("server status", "Running"),
    "failed": tr_in("server status", "Failed"),
    "disabled": tr_in("server status", "Disabled"),
    "sign-in": tr_in("server status", "Sign in to connect"),
}
_DOTS: dict[Status, str] = {
    "connecting": "faint",
    "ready": "good",
    "failed": "danger",
    "disabled": "faint",
    "sign-in": "warning",
}


class Badge(NamedTuple):
    """A few words about a problem, and the name of their colour. Both are empty if all is well."""

    text: str = ""
    ink: str = ""


def is_in_trouble(server: ServerState) -> bool:
    return server.status in ("failed", "sign-in") or (server.status == "ready" and bool(server.problems))


def trouble_badge(servers: Collection[ServerState]) -> Badge:
    """Names only the worst kind of trouble."""
    statuses = [server.status for server in servers if is_in_trouble(server)]
    if count := statuses.count("failed"):
        return Badge(tr_plural("{count:,} failed", "{count:,} failed", count), "danger")
    if count := statuses.count("sign-in"):
        return Badge(tr_plural("{count:,} needs sign-in", "{count:,} need sign-in", count), "warning")
    if statuses:
        return Badge(tr_plural("{count:,} has problems", "{count:,} have problems", len(statuses)), "warning")
    return Badge()


def server_row(server: ServerState) -> Row:
    if server.status != "ready":
        return Row(server.label, dot=_DOTS[server.status], below=_TITLES[server.status], tip=server.error or "")
    if server.problems:
        problems = tr_plural("{count:,} problem", "{count:,} problems", len(server.problems))
        return Row(server.label, dot="warning", below=problems, tip="\n".join(server.problems[:5]))
    return Row(server.label, dot=_DOTS["ready"], below=", ".join(offers(server)) or _TITLES["ready"])


def status_line(server: ServerState) -> str:
    status = _TITLES[server.status]
    if server.status != "ready":
        return status
    return " · ".join((status, tr("MCP {revision}", revision=server.protocol)))


def offers(server: ServerState) -> list[str]:
    """Counts the server's prompts, tools and resources, and leaves out what it has none of."""
    counts = []
    if server.prompts:
        counts.append(tr_plural("{count:,} prompt", "{count:,} prompts", len(server.prompts)))
    if server.tools:
        counts.append(tr_plural("{count:,} tool", "{count:,} tools", len(server.tools)))
    if server.resources:
        counts.append(tr_plural("{count:,} resource", "{count:,} resources", len(server.resources)))
    return counts
