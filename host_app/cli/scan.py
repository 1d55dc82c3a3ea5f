"""`slashdesk scan`: the filter on text files."""

from collections.abc import Sequence
from pathlib import Path

from host_app.cli.output import print_error, print_json, print_text
from host_app.domain.content.finding import Finding, Severity, findings_json, worst
from host_app.domain.content.finding_text import VERBATIM, wording
from host_app.domain.errors import FileError
from host_app.domain.translation import tr_in, tr_plural
from host_app.safety.text import Filtered, filter_text
from host_app.system.files import read_text

_SEVERITIES: dict[Severity, str] = {
    "note": tr_in("severity in the terminal", "note"),
    "warning": tr_in("severity in the terminal", "warning"),
    "blocked": tr_in("severity in the terminal", "blocked"),
}


def scan(files: Sequence[Path], *, as_json: bool) -> int:
    """Prints the findings. Returns the exit status, which is 1 if any file has a warning or is blocked."""
    results = [(path, _filtered(path)) for path in files]
    failed = sum(worst(result.findings) in ("warning", "blocked") for _, result in results)
    if as_json:
        print_json(
            [
                {"file": str(path), "text": result.text, "findings": findings_json(result.findings)}
                for path, result in results
            ]
        )
    else:
        for path, result in results:
            _print_findings(path, result)
        summary = tr_plural(
            "{count:,} file scanned, {failed} with a warning or a block.",
            "{count:,} files scanned, {failed} with a warning or a block.",
            len(results),
            failed=failed,
        )
        print_text(summary)
    return 1 if failed else 0


def _print_findings(path: Path, result: Filtered) -> None:
    for finding in result.findings:
        line = finding.line_in(result.text)
        location = f"{path}:{line}" if line else str(path)
        print_text(f"{location}: {_SEVERITIES[finding.severity]}: {finding.message} [{finding.rule}]")


def _filtered(path: Path) -> Filtered:
    try:
        return filter_text(read_text(path))
    except FileError as error:
        print_error(str(error))
        return Filtered("", (Finding("unreadable", "blocked", wording(VERBATIM, text=str(error))),))
