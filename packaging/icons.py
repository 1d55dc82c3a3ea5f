"""Draws the icon in the formats that each system wants. Usage: icons.py FOLDER"""

import sys
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

for ending, size in (("png", 256), ("ico", 256), ("icns", 512)):
    reader = QImageReader(str(Path(__file__).parent.parent / "resources/icons/slashdesk.svg"))
    reader.setScaledSize(QSize(size, size))
    if not reader.read().save(str(Path(sys.argv[1]) / f"slashdesk.{ending}")):
        sys.exit(f"The .{ending} icon could not be written.")
