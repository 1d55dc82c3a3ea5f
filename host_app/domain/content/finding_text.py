"""The sentences of findings. A finding holds a sentence's id and values, and is translated only when it is shown."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from host_app.domain.translation import tr, tr_plural

VERBATIM = "verbatim"
"""The id for a text that is already worded, such as an error's message or a finding that release 0.1.0 stored."""


class Wording(NamedTuple):
    """A sentence that has not been put into any language yet. Make one with `wording`."""

    id: str
    values: tuple[tuple[str, str | int | Wording], ...] = ()
    """Names with their values, sorted by name. A value that is a `Wording` is a whole sentence inside a frame."""


def wording(sentence_id: str, /, **values: str | int | Wording) -> Wording:
    return Wording(sentence_id, tuple(sorted(values.items())))


def sentence_for(worded: Wording) -> str:
    """Returns the sentence in the user's language. It never raises, since a wording may come from an imported file."""
    values = {name: sentence_for(value) if isinstance(value, Wording) else value for name, value in worded.values}
    try:
        return SENTENCES[worded.id](**values)
    except KeyError, TypeError, ValueError:
        return tr("This version of Slashdesk cannot show this finding")


# The ids and the names of the parameters are stored in histories and exports, so they must never change.
SENTENCES: Mapping[str, Callable[..., str]] = {
    VERBATIM: lambda text: str(text),
    # These are frames around another whole sentence.
    "and-more": lambda finding, count: tr_plural(
        "{finding} (and {count:,} more)", "{finding} (and {count:,} more)", count, finding=finding
    ),
    "in-address": lambda finding: tr("In the address: {finding}", finding=finding),
    "left-out": lambda reason: tr("Left out: {reason}", reason=reason),
    # Each rule of `safety/rules.py` has one sentence under its name. It takes `quote` if the rule quotes its match.
    "secret": lambda: tr("This looks like a key or password"),
    "override": lambda quote: tr("This tells the model to drop its instructions: “{quote}”", quote=quote),
    "concealment": lambda quote: tr("This tells the model to keep something from you: “{quote}”", quote=quote),
    "encoded-text": lambda quote: tr("Encoded text that a model can read. It says: “{quote}”", quote=quote),
    "data-in-address": lambda quote: tr(
        "This address has a gap for the model to fill with data: “{quote}”", quote=quote
    ),
    "look-alike-host": lambda quote: tr("This host imitates another: “{quote}”", quote=quote),
    "look-alike-name": lambda quote: tr("This word mixes in look-alike letters: “{quote}”", quote=quote),
    "padding": lambda: tr("A long blank stretch has more text after it"),
    "home-folder": lambda quote: tr("A path shows a user's name: “{quote}”", quote=quote),
    "e-mail": lambda quote: tr("An e-mail address: “{quote}”", quote=quote),
    # These say what the filter changed in a text.
    "hidden-text": lambda quote: tr("Hidden text was taken out. It read: “{quote}”", quote=quote),
    "hidden-characters": lambda count, code_points: tr_plural(
        "A marker stands for {count:,} hidden character ({code_points})",
        "A marker stands for {count:,} hidden characters ({code_points})",
        count,
        code_points=code_points,
    ),
    "control-tokens": lambda count, tokens: tr_plural(
        "A model control token was made harmless: {tokens}",
        "{count:,} model control tokens were made harmless: {tokens}",
        count,
        tokens=tokens,
    ),
    # These are about a match that begins in one message and ends in the next.
    "split-token": lambda: tr("A control token that was split between messages was made harmless"),
    "split-secret": lambda: tr("Together with the next message: This looks like a key or password"),
    "split-override": lambda: tr("Together with the next message: This tells the model to drop its instructions"),
    "split-concealment": lambda: tr("Together with the next message: This tells the model to keep something from you"),
    # These are about pictures and sounds that passed.
    "unread-image": lambda: tr("The filter cannot read words inside this image"),
    "unread-audio": lambda: tr("The filter cannot read words inside this audio"),
    "mislabelled-media": lambda declared, actual: tr(
        "It was sent as “{declared}”, but its bytes are {actual}", declared=declared, actual=actual
    ),
    # These block the whole content.
    "too-many-messages": lambda count, limit: tr_plural(
        "There is {count:,} message. The limit is {limit:,}",
        "There are {count:,} messages. The limit is {limit:,}",
        count,
        limit=limit,
    ),
    "too-many-characters": lambda count, limit: tr_plural(
        "The text has {count:,} character. The limit is {limit:,}",
        "The text has {count:,} characters. The limit is {limit:,}",
        count,
        limit=limit,
    ),
    "filter-failed-on-content": lambda error: tr(
        "The filter failed on this content ({error}), so it cannot be inserted", error=error
    ),
    "filter-failed-on-value": lambda error: tr("The filter failed on it ({error})", error=error),
    # These say why a message was left out. Each also has a fixed English text in `left_out.py`.
    "forbidden-role": lambda role: tr(
        "A message has the role “{role}”; a server may write only user and assistant.", role=role
    ),
    "incomplete-message": lambda: tr("A message has no role or no content."),
    "unknown-block": lambda kind: tr("A block of type “{kind}” is unknown or incomplete.", kind=kind),
    "invalid-base64": lambda: tr("A block's data is not valid base64."),
    "untyped-block": lambda: tr("A block has no type."),
    "unsupported-blob": lambda uri: tr(
        "{uri} is neither UTF-8 or UTF-16 text nor a supported image or sound.", uri=uri
    ),
    "uri-invalid": lambda uri: tr("{uri} is not an address of a resource.", uri=uri),
    "uri-leaves-folder": lambda uri: tr("{uri} climbs out of its folder with “..”.", uri=uri),
    "uri-not-allowed": lambda uri: tr("{uri} is outside the addresses that you allow for this server.", uri=uri),
    "image-too-large": lambda size, limit: tr(
        "The image has {size} MiB. The limit is {limit} MiB.", size=size, limit=limit
    ),
    "audio-too-large": lambda size, limit: tr(
        "The audio has {size} MiB. The limit is {limit} MiB.", size=size, limit=limit
    ),
    "image-unsupported": lambda types: tr("The image's bytes are none of: {types}.", types=types),
    "audio-unsupported": lambda types: tr("The audio's bytes are none of: {types}.", types=types),
    "image-header-damaged": lambda: tr("The image's header is damaged."),
    "image-too-many-pixels": lambda width, height, limit: tr_plural(
        "The image is {width:,} × {height:,}. The limit is {count} megapixel.",
        "The image is {width:,} × {height:,}. The limit is {count} megapixels.",
        limit,
        width=width,
        height=height,
    ),
    "image-too-large-upright": lambda limit: tr(
        "Turned the right way up, the image passes the limit of {limit} MiB.", limit=limit
    ),
    "picture-unknown-format": lambda: tr("The picture is not a PNG, JPEG, GIF or WebP file."),
    "picture-header-damaged": lambda: tr("The picture's header is damaged."),
    "picture-cut-short": lambda: tr("The picture's file is cut short."),
    "picture-without-pixels": lambda: tr("The picture's file holds no pixels."),
    "picture-unreadable": lambda: tr("The picture's pixels cannot be read."),
    "picture-worker-not-started": lambda: tr("The process that turns pictures upright could not be started."),
    "picture-worker-failed": lambda: tr("Turning the picture upright took too much time or memory, or crashed."),
}
