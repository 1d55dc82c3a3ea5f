"""An X server of our own, so that nothing touches the desktop of whoever runs this."""

import os
import subprocess
from contextlib import contextmanager
from unittest import mock


@contextmanager
def virtual_display(size="1280x860"):
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{size}x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            display = f":{server.stdout.readline().strip()}"
            with mock.patch.dict(os.environ, DISPLAY=display, QT_QPA_PLATFORM="xcb"):
                yield display
        finally:
            server.terminate()
