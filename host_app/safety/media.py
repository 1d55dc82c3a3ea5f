"""Images and audio: their type is read from their bytes, and their size before anything decodes them."""

import io

import filetype
import imagesize

from host_app.domain import limits

IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
AUDIO_TYPES = ("audio/wav", "audio/mpeg", "audio/ogg", "audio/flac")
_ALIASES = {"image/jpg": "image/jpeg", "image/apng": "image/png", "audio/mp3": "audio/mpeg", "audio/wave": "audio/wav"}
_PNG = b"\x89PNG\r\n\x1a\n"
_PNG_LOOKS = (b"IHDR", b"PLTE", b"tRNS", b"gAMA", b"cHRM", b"sRGB", b"iCCP", b"IDAT", b"IEND")


def canonical(mime: str) -> str:
    name = mime.partition(";")[0].strip().lower().replace("/x-", "/")
    return _ALIASES.get(name, name)


def media_type(data: bytes) -> str | None:
    """None for anything but the few types that models take."""
    found = canonical(filetype.guess_mime(data[:8192]) or "") if data else ""
    return found if found in (*IMAGE_TYPES, *AUDIO_TYPES) else None


def dimensions(data: bytes) -> tuple[int, int] | None:
    try:
        width, height = imagesize.get(io.BytesIO(data), exif_rotation=False)
    except ValueError:
        return None
    return (width, height) if width > 0 and height > 0 else None


def bare_png(data: bytes) -> bytes | None:
    """Only the pixels and their colours, without notes such as a place or an author. None if it is no whole PNG."""
    kept, at = [_PNG], len(_PNG)
    while data.startswith(_PNG) and at + 12 <= len(data):
        kind, end = data[at + 4 : at + 8], at + 12 + int.from_bytes(data[at : at + 4])
        kept += [data[at:end]] * (kind in _PNG_LOOKS)
        if kind == b"IEND":
            return b"".join(kept)
        at = end
    return None


def is_icon(data: bytes, declared: str) -> bool:
    found = media_type(data) if len(data) <= limits.ICON_BYTES else None
    if found not in IMAGE_TYPES or canonical(declared) not in (found, "", "application/octet-stream"):
        return False
    size = dimensions(data)
    return size is not None and size[0] * size[1] <= limits.ICON_PIXELS
