"""The shell script that ends a child's process group if the app dies. It is not for Windows."""

WATCHDOG_ENVIRONMENT = {"PATH": "/usr/bin:/bin"}
# `read` returns when the app's end of the pipe closes, which the kernel does even after SIGKILL.
_SCRIPT = 'read _; kill -s TERM -- "-$1" && sleep 1 && kill -s KILL -- "-$1"'


def watchdog_command(process_group: int) -> list[str]:
    """Run it in a session of its own, with a pipe as its input. Kill it before closing that pipe."""
    return ["/bin/sh", "-c", _SCRIPT, "slashdesk-watchdog", str(process_group)]
