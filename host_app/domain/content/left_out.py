"""Makes the stand-in for content that cannot be used, with a reason that is the same in every language."""

from host_app.domain.content.finding_text import VERBATIM, Wording
from host_app.domain.content.message import LeftOut

# These texts are hashed into the stored pins of prompts, so a change here makes an approved prompt look changed.
# The user reads the sentence with the same id in `finding_text.py`, which may be reworded freely.
PINNED_REASONS = {
    VERBATIM: "{text}",
    "forbidden-role": "A message has the role “{role}”; a server may write only user and assistant.",
    "incomplete-message": "A message has no role or no content.",
    "unknown-block": "A block of type “{kind}” is unknown or incomplete.",
    "invalid-base64": "A block's data is not valid base64.",
    "untyped-block": "A block has no type.",
    "unsupported-blob": "{uri} is neither UTF-8 or UTF-16 text nor a supported image or sound.",
    "uri-invalid": "{uri} is not an address of a resource.",
    "uri-leaves-folder": "{uri} climbs out of its folder with “..”.",
    "uri-not-allowed": "{uri} is outside the addresses that you allow for this server.",
    "image-too-large": "The image has {size} MiB. The limit is {limit} MiB.",
    "audio-too-large": "The audio has {size} MiB. The limit is {limit} MiB.",
    "image-unsupported": "The image's bytes are none of: {types}.",
    "audio-unsupported": "The audio's bytes are none of: {types}.",
    "image-header-damaged": "The image's header is damaged.",
    "image-too-many-pixels": "The image is {width:,} × {height:,}. The limit is {limit} megapixels.",
    "image-too-large-upright": "Turned the right way up, the image passes the limit of {limit} MiB.",
    "picture-unknown-format": "The picture is not a PNG, JPEG, GIF or WebP file.",
    "picture-header-damaged": "The picture's header is damaged.",
    "picture-cut-short": "The picture's file is cut short.",
    "picture-without-pixels": "The picture's file holds no pixels.",
    "picture-unreadable": "The picture's pixels cannot be read.",
    "picture-worker-not-started": "The process that turns pictures upright could not be started.",
    "picture-worker-failed": "Turning the picture upright took too much time or memory, or crashed.",
}


def pinned_reason(reason: Wording) -> str:
    return PINNED_REASONS[reason.id].format_map(dict(reason.values))


def left_out(reason: Wording, *, is_suspect: bool = False) -> LeftOut:
    return LeftOut(pinned_reason(reason), reason, is_suspect)
