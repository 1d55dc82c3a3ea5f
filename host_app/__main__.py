"""The entry point. The window, the terminal commands and the helper processes each import only their own code."""

import gc
import io
import os
import sys

from host_app.domain.errors import SlashdeskError
from host_app.domain.translation import tr
from host_app.system.frozen import restore_environment
from host_app.system.language import load_language
from host_app.system.workarounds import remove_pyside_import_hook


def main() -> int:
    restore_environment()
    load_language()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        return _run(sys.argv[1:])
    except SlashdeskError as error:
        # This imports the filter's patterns, which the window does not need before its first paint.
        from host_app.cli.output import print_error

        print_error(str(error))
        return 1
    except KeyboardInterrupt:
        return 130  # Shells use this status for Ctrl+C.
    except BrokenPipeError:  # The reader, such as `head`, has closed the pipe.
        # Python flushes standard output at exit, which would raise this error again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _run(arguments: list[str]) -> int:
    """Each branch imports its own code, so that none waits for Qt or a model runtime that it does not use."""
    match arguments:
        case []:
            return _open_window(None)
        case ["serve-gguf"]:  # The app starts itself this way to run a local model.
            from host_app.models.local import serve_until_input_ends

            return serve_until_input_ends()
        case ["worker"]:  # The app starts itself this way for untrusted work that could hang or crash.
            from host_app.system.jobs.serve import serve

            return serve()

    from host_app.cli.main import parse_arguments, run_subcommand

    options = parse_arguments(arguments)
    if options.command:
        return run_subcommand(options)
    return _open_window(options.model)


def _open_window(model: str | None) -> int:
    # Start-up makes little garbage. `pausing_garbage_collection` enables collection again when the servers start.
    gc.disable()
    try:
        import PySide6.QtWidgets  # noqa: F401
    except ImportError as error:
        message = tr("Qt cannot load a library that it needs: {reason}. Install that library.", reason=error)
        raise SlashdeskError(message) from None
    remove_pyside_import_hook()
    from host_app.ui.boot.launch import launch

    return launch(model)


if __name__ == "__main__":
    sys.exit(main())
