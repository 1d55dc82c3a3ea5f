"""Runs `slashdesk servers`, `prompts`, `complete` and `expand` on the same services that the window uses.

Each command's function returns its exit status.
"""

from host_app.cli.confirm import confirm
from host_app.cli.output import print_error, print_json, print_table, print_text
from host_app.commands.catalogue import unavailable
from host_app.commands.syntax import Line, usage
from host_app.domain.command import Call, Command
from host_app.domain.content.finding import findings_json, worst
from host_app.domain.content.message import Media, Message, Resource
from host_app.domain.content.wire import to_wire
from host_app.domain.errors import UserError
from host_app.domain.server import LIBRARY, ServerState
from host_app.domain.text import MASK, excerpt
from host_app.domain.translation import tr, tr_plural
from host_app.session.catalogue_service import CatalogueService
from host_app.session.completion.completer import Completer, describe_secrets, secret_arguments
from host_app.session.completion.suggestions import argument_at

_FAILED_STATUSES = ("failed", "sign-in")


async def list_servers(catalogue: CatalogueService, *, as_json: bool) -> int:
    catalogue.start()
    states = (await catalogue.settled()).servers.values()
    if as_json:
        print_json([_server_json(state) for state in states])
    else:
        print_table([(state.name, state.status, state.protocol or "", _server_summary(state)) for state in states])
    _report_problems(catalogue)
    return 1 if catalogue.problem or any(state.status in _FAILED_STATUSES for state in states) else 0


async def list_prompts(catalogue: CatalogueService, *, as_json: bool) -> int:
    catalogue.start()
    states = (await catalogue.settled()).servers.values()
    found = [prompt for state in states if state.status == "ready" for prompt in state.prompts]
    if as_json:
        print_json([_prompt_json(prompt) for prompt in found])
    else:
        print_table([(usage(prompt), excerpt(prompt.title or prompt.description, 70)) for prompt in found])
    for state in states:
        if state.status in _FAILED_STATUSES:
            print_error(unavailable(state))
    _report_problems(catalogue)
    return 1 if catalogue.problem else 0


async def complete(catalogue: CatalogueService, completer: Completer, text: str, *, reveal: bool, as_json: bool) -> int:
    line = await _read_line(catalogue, text)
    if len(line.text) == line.word_end:  # A command by itself completes its first argument.
        line = catalogue.current.require(line.text + " ")
    place = argument_at(line, len(line.text))
    answer = await completer.ask(place) if place else None
    values = list(answer.values) if answer else []
    if not reveal:
        values = [MASK if completer.is_masked(value) else value for value in values]
    has_more = bool(answer and answer.has_more)
    if as_json:
        print_json({"argument": place.argument.name if place else None, "values": values, "hasMore": has_more})
    elif values:
        print_text("\n".join(values))
    if has_more and not as_json:
        print_error(tr("More are available. Type more of the value."))
    return 0


async def expand(catalogue: CatalogueService, text: str, *, may_send_secrets: bool, as_json: bool) -> int:
    line = await _read_line(catalogue, text)
    call = Call(line.command, line.checked_values())
    if not may_send_secrets:
        _ask_about_secrets(call, catalogue.server(call.command.server))
    screened = await catalogue.expand(call)
    messages = [part.message for part in screened.parts if not part.left_out]
    if as_json:
        wire = [to_wire(message) for message in messages]
        print_json({"arguments": line.values, "messages": wire, "findings": findings_json(screened.findings)})
    else:
        for message in messages:
            _print_message(message)
    for finding in screened.findings:
        if not as_json or finding.severity == "blocked":
            print_error(f"{finding.severity}: {finding.message}")
    return 1 if worst(screened.findings) == "blocked" else 0


def _print_message(message: Message) -> None:
    content = message.content
    if isinstance(content, Resource):
        heading = tr("[{role}, data from {uri}]", role=message.role, uri=content.uri)
    else:
        heading = f"[{message.role}]"
    if isinstance(content, Media):
        body = tr_plural("({mime}, {count:,} byte)", "({mime}, {count:,} bytes)", len(content.data), mime=content.mime)
    else:
        body = message.text
    print_text(f"{heading}\n{body}\n")


def _ask_about_secrets(call: Call, server: ServerState) -> None:
    """Raises UserError unless the user agrees to send the arguments that look like secrets."""
    secrets = secret_arguments(call)
    if not secrets or server.name == LIBRARY:
        return
    warning = describe_secrets(secrets)
    question = tr("Send it to {server} ({source})?", server=server.label, source=server.source)
    if not confirm(f"{warning} {question}"):
        refusal = tr("Nothing was sent. Pass --yes to send it without this question.")
        raise UserError(f"{warning} {refusal}")


async def _read_line(catalogue: CatalogueService, text: str) -> Line:
    """Starts the line's server and parses the line."""
    catalogue.start(only_for=text)
    line = await catalogue.read(text)
    check_runnable(catalogue, line)
    return line


def check_runnable(catalogue: CatalogueService, line: Line) -> None:
    """Raises UserError for a built-in command, or for a server that is not running."""
    if line.command.kind == "builtin":
        raise UserError(tr("{command} is a command of the window, not a prompt.", command=line.command.word))
    server = catalogue.server(line.command.server)
    if server.status != "ready":
        raise UserError(unavailable(server))


def _report_problems(catalogue: CatalogueService) -> None:
    if catalogue.problem:
        print_error(catalogue.problem)
    for state in catalogue.current.servers.values():
        for problem in state.problems:
            print_error(tr("{server}: {problem}", server=state.name, problem=problem))


def _server_summary(state: ServerState) -> str:
    if state.status == "ready":
        return tr_plural("{count:,} prompt", "{count:,} prompts", len(state.prompts))
    return state.error or ""


def _server_json(state: ServerState) -> dict[str, object]:
    return {"name": state.name, "status": state.status, "protocol": state.protocol, "error": state.error}


def _prompt_json(prompt: Command) -> dict[str, object]:
    return {
        "command": prompt.word,
        "server": prompt.server,
        "name": prompt.name,
        "title": prompt.title or None,
        "description": prompt.description or None,
        "arguments": [
            {"name": argument.name, "description": argument.description or None, "required": argument.required}
            for argument in prompt.arguments
        ],
    }
