"""Removes a picture's metadata by copying only the parts of its file that are needed to draw it."""

import io
import re
import struct
from collections.abc import Callable, Iterator
from typing import Any, Literal

from host_app.domain import limits
from host_app.domain.content.finding_text import wording
from host_app.domain.content.left_out import pinned_reason

_Format = Literal["PNG", "JPEG", "GIF", "WEBP"]
Turn = Callable[[bytes, int, bool], bytes]
"""`turned`, or a function that runs it in another process."""

# Long data is searched and copied in steps of this size, since a long step would hold the GIL and freeze the window.
_STEP = 256 * 1024
_QUALITY = 95

_EXIF_PREFIX = b"Exif\0\0"
_ORIENTATION_TAG = 0x0112
_UPRIGHT = 1

_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PNG_END = b"\0\0\0\0IEND\xaeB`\x82"
_PNG_COLOUR_CHUNKS = {b"gAMA", b"cHRM", b"sRGB", b"cICP", b"mDCV", b"cLLI"}
_PNG_CHUNKS = {b"IHDR", b"PLTE", b"tRNS", b"iCCP", b"sBIT", b"IDAT", b"acTL", b"fcTL", b"fdAT", *_PNG_COLOUR_CHUNKS}

_JPEG_START = b"\xff\xd8"
_JPEG_END = b"\xff\xd9"
# Stuffed zeros, restart markers and fill bytes belong to a scan, so they do not count as markers.
_JPEG_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd7\xff]")
_START_OF_SCAN = 0xDA
_APP0 = 0xE0
_APP1 = 0xE1
_APP2 = 0xE2
_APP14 = 0xEE
_JPEG_CODING_SEGMENTS = {*range(0xC0, 0xC8), *range(0xC9, 0xD0), *range(0xDA, 0xE0)}
_JPEG_SEGMENTS = {*range(0xC0, 0xD0), *range(0xDA, 0xFF)}

_GIF_EXTENSION = 0x21
_GIF_IMAGE = 0x2C
_GIF_END = b";"
# These give a frame's timing and transparency, the number of loops (in two spellings) and the colour profile.
_GIF_EXTENSIONS = (b"!\xf9", b"!\xff\x0bNETSCAPE2.0", b"!\xff\x0bANIMEXTS1.0", b"!\xff\x0bICCRGBG1012")

_WEBP_FRAME_CHUNKS = {b"ALPH", b"VP8 ", b"VP8L"}
_WEBP_CHUNKS = {b"ICCP", b"ANIM", *_WEBP_FRAME_CHUNKS}
_WEBP_METADATA_FLAGS = 0b1100
_WEBP_FRAME_HEADER = 16


class PictureError(ValueError):
    """A picture's file cannot be read. `reason` says why, for the user."""

    def __init__(self, sentence_id: str) -> None:
        self.reason = wording(sentence_id)
        super().__init__(pinned_reason(self.reason))


class _Copy(io.BytesIO):
    """The file that is being written, and what its original said about turning and encoding it."""

    def __init__(self) -> None:
        super().__init__()
        self.exif: memoryview | None = None
        self.is_lossy = False

    def append(self, part: memoryview) -> None:
        for start in range(0, len(part), _STEP):
            self.write(part[start : start + _STEP])

    def note_exif(self, exif: memoryview) -> None:
        """Keeps only the first EXIF block of a file, since that is the one that viewers obey."""
        if self.exif is None:
            self.exif = exif[len(_EXIF_PREFIX) :] if exif[: len(_EXIF_PREFIX)] == _EXIF_PREFIX else exif


def without_metadata(data: bytes, turn: Turn | None = None) -> bytes:
    """Returns the PNG, JPEG, GIF or WebP picture with only its pixels, colours and animation, the right way up.

    Only a picture that has to be turned is decoded. Raises ValueError if the file's structure cannot be read.
    """
    picture_format = _format_of(data)
    copy = _copy_without_metadata(data, picture_format)
    bare = copy.getvalue()
    orientation = _UPRIGHT if copy.exif is None else _orientation(copy.exif)
    if orientation != _UPRIGHT:
        upright = (turn or turned)(bare, orientation, copy.is_lossy)
        return _copy_without_metadata(upright, picture_format).getvalue()
    # Returning the same object spares the caller a second copy in memory.
    return data if bare == data else bare


def is_whole_png(data: bytes) -> bool:
    """Whether the data begins and ends as a PNG file does."""
    return data.startswith(_PNG_SIGNATURE) and data.endswith(_PNG_END)


def _format_of(data: bytes) -> _Format:
    if data.startswith(_PNG_SIGNATURE):
        return "PNG"
    if data.startswith(_JPEG_START):
        return "JPEG"
    if data.startswith((b"GIF87a", b"GIF89a")):
        return "GIF"
    if data.startswith(b"RIFF") and data[8:12] == b"WEBP":
        return "WEBP"
    raise PictureError("picture-unknown-format")


def _copy_without_metadata(data: bytes, picture_format: _Format) -> _Copy:
    copiers = {"PNG": _copy_png, "JPEG": _copy_jpeg, "GIF": _copy_gif, "WEBP": _copy_webp}
    copy = _Copy()
    copiers[picture_format](memoryview(data), copy)
    return copy


def _part(data: memoryview, start: int, length: int) -> memoryview:
    if start + length > len(data):
        raise PictureError("picture-cut-short")
    return data[start : start + length]


def _png_chunks(data: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    """Yields each chunk before the end marker, with its type. A chunk is its length, type, content and checksum."""
    at = len(_PNG_SIGNATURE)
    while True:
        length, kind = struct.unpack(">I4s", _part(data, at, 8))
        if kind == b"IEND":
            return
        chunk = _part(data, at, length + 12)
        yield kind, chunk
        at += len(chunk)


def _copy_png(data: memoryview, copy: _Copy) -> None:
    if bytes(data[12:16]) != b"IHDR":
        raise PictureError("picture-header-damaged")
    copy.write(_PNG_SIGNATURE)
    has_pixels = False
    for kind, chunk in _png_chunks(data):
        if kind in _PNG_CHUNKS:
            copy.append(chunk)
        elif kind == b"eXIf":
            copy.note_exif(chunk[8:-4])
        has_pixels = has_pixels or kind == b"IDAT"
    if not has_pixels:
        raise PictureError("picture-without-pixels")
    copy.write(_PNG_END)


def _next_jpeg_marker(data: memoryview, start: int) -> int:
    """Returns the marker's position, or the file's length if there is none."""
    for at in range(start, len(data), _STEP):
        # One more byte is searched, since a marker may lie across two steps.
        if match := _JPEG_MARKER.search(data, at, at + _STEP + 1):
            return match.start()
    return len(data)


def _copy_jpeg(data: memoryview, copy: _Copy) -> None:
    """Like a viewer, it takes the picture to end where the segments do, with or without an end marker."""
    copy.write(_JPEG_START)
    has_pixels = False
    at = _next_jpeg_marker(data, len(_JPEG_START))
    while at + 4 <= len(data):
        marker, length = struct.unpack_from(">xBH", data, at)
        end = at + 2 + length
        if marker not in _JPEG_SEGMENTS or length < 2 or end > len(data):
            break
        _copy_jpeg_segment(marker, data[at + 4 : end], copy)
        at = _next_jpeg_marker(data, end)
        if marker == _START_OF_SCAN:
            copy.append(data[end:at])
            has_pixels = True
    if not has_pixels:
        raise PictureError("picture-without-pixels")
    copy.write(_JPEG_END)


def _copy_jpeg_segment(marker: int, view: memoryview, copy: _Copy) -> None:
    content = bytes(view)
    if marker in _JPEG_CODING_SEGMENTS or (marker == _APP2 and content.startswith(b"ICC_PROFILE\0")):
        kept = content
    elif marker == _APP0 and content.startswith(b"JFIF\0") and len(content) >= 14:
        kept = content[:12] + b"\0\0"  # The last two bytes give the size of a thumbnail, which would follow.
    elif marker == _APP14 and content.startswith(b"Adobe"):
        kept = content[:12]  # These bytes say how the colours are encoded.
    else:
        if marker == _APP1 and content.startswith(_EXIF_PREFIX):
            copy.note_exif(view)
        return
    copy.write(struct.pack(">BBH", 0xFF, marker, len(kept) + 2) + kept)


def _gif_palette_length(flags: int) -> int:
    has_palette = flags & 0x80
    depth = (flags & 0x07) + 1
    return 3 * 2**depth if has_palette else 0


def _gif_blocks_end(data: memoryview, at: int) -> int:
    """Returns the position after a run of blocks, each of which begins with its length. An empty one ends the run."""
    while at < len(data):
        if data[at] == 0:
            return at + 1
        at += data[at] + 1
    raise PictureError("picture-cut-short")


def _copy_gif(data: memoryview, copy: _Copy) -> None:
    header = _part(data, 0, 13)
    at = len(header) + _gif_palette_length(header[10])
    copy.append(_part(data, 0, at))
    has_pixels = False
    while at < len(data):
        if data[at] == _GIF_IMAGE:
            descriptor = _part(data, at, 10)
            # One byte with the code size lies between the palette and the pixels.
            end = _gif_blocks_end(data, at + len(descriptor) + _gif_palette_length(descriptor[9]) + 1)
            copy.append(data[at:end])
            has_pixels = True
        elif data[at] == _GIF_EXTENSION:
            end = _gif_blocks_end(data, at + 2)
            if bytes(data[at : at + 14]).startswith(_GIF_EXTENSIONS):
                copy.append(data[at:end])
        elif data[at] == 0:  # Some encoders write a spare terminator.
            end = at + 1
        else:
            break
        at = end
    if not has_pixels:
        raise PictureError("picture-without-pixels")
    copy.write(_GIF_END)


def _webp_chunks(data: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    """Yields each chunk's type and content."""
    at = 0
    while at + 8 <= len(data):
        kind, length = struct.unpack_from("<4sI", data, at)
        yield kind, _part(data, at + 8, length)
        at += 8 + length + length % 2


def _write_webp_chunk(kind: bytes, content: memoryview, copy: _Copy) -> None:
    copy.write(struct.pack("<4sI", kind, len(content)))
    copy.append(content)
    if len(content) % 2:
        copy.write(b"\0")
    copy.is_lossy = copy.is_lossy or kind == b"VP8 "


def _set_webp_length(start: int, copy: _Copy) -> None:
    """Fills in the length of the chunk that begins at `start` and ends at the current position."""
    end = copy.tell()
    copy.seek(start + 4)
    copy.write(struct.pack("<I", end - start - 8))
    copy.seek(end)


def _copy_webp_frame(frame: memoryview, copy: _Copy) -> None:
    """Copies only the pixels of an animation's frame, since a frame may hold chunks of any kind."""
    start = copy.tell()
    _write_webp_chunk(b"ANMF", _part(frame, 0, _WEBP_FRAME_HEADER), copy)
    for kind, content in _webp_chunks(frame[_WEBP_FRAME_HEADER:]):
        if kind in _WEBP_FRAME_CHUNKS:
            _write_webp_chunk(kind, content, copy)
    _set_webp_length(start, copy)


def _copy_webp(data: memoryview, copy: _Copy) -> None:
    (length,) = struct.unpack_from("<I", data, 4)
    copy.append(data[:12])
    has_pixels = False
    for kind, content in _webp_chunks(data[12 : 8 + length]):
        if kind == b"VP8X":
            header = bytearray(_part(content, 0, 10))
            header[0] &= ~_WEBP_METADATA_FLAGS
            _write_webp_chunk(kind, memoryview(header), copy)
        elif kind == b"ANMF":
            _copy_webp_frame(content, copy)
        elif kind in _WEBP_CHUNKS:
            _write_webp_chunk(kind, content, copy)
        elif kind == b"EXIF":
            copy.note_exif(content)
        has_pixels = has_pixels or kind in (b"VP8 ", b"VP8L", b"ANMF")
    if not has_pixels:
        raise PictureError("picture-without-pixels")
    _set_webp_length(0, copy)


def _orientation(exif: memoryview) -> int:
    """Returns the EXIF orientation, from 1 to 8. If the EXIF data is broken, the picture counts as upright."""
    order = {b"II": "<", b"MM": ">"}.get(bytes(exif[:2]))
    if not order:
        return _UPRIGHT
    try:
        (table_start,) = struct.unpack_from(f"{order}I", exif, 4)
        (count,) = struct.unpack_from(f"{order}H", exif, table_start)
        for number in range(count):
            tag, value_type, value = struct.unpack_from(f"{order}HH4x4s", exif, table_start + 2 + 12 * number)
            if tag == _ORIENTATION_TAG:
                is_long = value_type == 4  # The standard asks for a short, but some programs write a long.
                orientation: int = struct.unpack_from(order + ("I" if is_long else "H"), value)[0]
                return orientation if 1 <= orientation <= 8 else _UPRIGHT
    except struct.error:
        pass
    return _UPRIGHT


def turned(bare: bytes, orientation: int, is_lossy: bool) -> bytes:
    """Returns the picture turned upright.

    It stays as it is if its frames together exceed the limit on pixels, since all would be in memory at once.
    """
    # Pillow costs time and memory to load, and few pictures need it. Naming the plugins keeps it from loading all.
    from PIL import Image, ImageSequence, JpegImagePlugin, PngImagePlugin, WebPImagePlugin  # noqa: F401

    picture_format = _format_of(bare)
    method = {
        2: Image.Transpose.FLIP_LEFT_RIGHT,
        3: Image.Transpose.ROTATE_180,
        4: Image.Transpose.FLIP_TOP_BOTTOM,
        5: Image.Transpose.TRANSPOSE,
        6: Image.Transpose.ROTATE_270,
        7: Image.Transpose.TRANSVERSE,
        8: Image.Transpose.ROTATE_90,
    }[orientation]
    output = io.BytesIO()
    try:
        with Image.open(io.BytesIO(bare), formats=[picture_format]) as image:
            if image.width * image.height * getattr(image, "n_frames", 1) > limits.IMAGE_PIXELS:
                return bare
            options: dict[str, Any] = {"icc_profile": image.info.get("icc_profile")}
            if picture_format == "JPEG":
                # Colour that was halved both ways gains nothing from being stored in full.
                is_halved = JpegImagePlugin.get_sampling(image) == 2
                options.update(quality=_QUALITY, subsampling="4:2:0" if is_halved else "4:4:4")
            elif picture_format == "WEBP":
                options.update(lossless=not is_lossy, quality=_QUALITY if is_lossy else 25, method=2)
            else:
                options.update(pnginfo=PngImagePlugin.PngInfo())
                for kind, chunk in _png_chunks(memoryview(bare)):
                    if kind in _PNG_COLOUR_CHUNKS:
                        options["pnginfo"].add(kind, bytes(chunk[8:-4]))
            frames = []
            durations = []
            for frame in ImageSequence.Iterator(image):
                frames.append(frame.transpose(method))
                durations.append(frame.info.get("duration", 0))
            if len(frames) > 1:
                # An APNG's first picture may be a still that is no part of the animation.
                if frames[0].info.get("default_image"):
                    del durations[0]
                # Each decoded frame is whole, so it replaces the one before it.
                options.update(disposal=0, blend=0, duration=durations, loop=image.info.get("loop", 0))
                options.update(save_all=True, append_images=frames[1:])
        frames[0].save(output, picture_format, **options)
    except (OSError, EOFError, SyntaxError, struct.error, Image.DecompressionBombError) as error:
        raise PictureError("picture-unreadable") from error
    return output.getvalue()
