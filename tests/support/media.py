"""Content made from scratch: small images and sounds, hidden text, and a key that opens nothing."""

import base64
import io
import struct
import wave
import zlib

KEY = "ghp_" + "a1B2" * 9


def png(width=4, height=4, *, header_only=False, note=b""):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    pixels = b"" if header_only else (b"\0" + b"\x30\x57\xd5" * width) * height
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    header += chunk(b"tEXt", b"Comment\0" + note) if note else b""
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(pixels)) + chunk(b"IEND", b"")


def wav():
    data = io.BytesIO()
    with wave.open(data, "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(b"\0\0" * 80)
    return data.getvalue()


def b64(data):
    return base64.b64encode(data).decode()


def tags(words):
    """The words as invisible tag characters."""
    return "".join(chr(0xE0000 + ord(letter)) for letter in words)
