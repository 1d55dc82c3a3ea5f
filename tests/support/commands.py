"""Commands for tests that need no server."""

from host_app.domain.command import Argument, Call, Command, word_for
from host_app.domain.content.expansion import Raw
from host_app.domain.content.wire import message_from
from host_app.safety.screen import screen


def command(name, *arguments, server="s", **more):
    declared = tuple(Argument(a.rstrip("!"), required=a.endswith("!")) for a in arguments)
    return Command("prompt", word_for("prompt", server, name), server, name, arguments=declared, **more)


def screened(*messages, allowed=(), suggested=(), **values):
    call = Call(command("p", *values), values, frozenset(suggested))
    return screen(Raw(call, tuple(map(message_from, messages))), allowed)
