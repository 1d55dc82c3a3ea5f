"""Scales a request's pictures down to what the model accepts. The stored pictures stay as they are."""

import hashlib
import threading
from collections.abc import Iterator

from cachetools import LRUCache

from host_app.domain.content.message import Media, Message
from host_app.domain.endpoint import Endpoint
from host_app.domain.errors import ModelError
from host_app.domain.translation import tr
from host_app.models.request import Request, RequestItem, Result
from host_app.safety.media import dimensions, media_type
from host_app.safety.pictures import PictureError
from host_app.system.picture_editing import scaled_down

# These are Anthropic's limits. It counts bytes in base64: 5 MB for a picture, and 32 MB for a request.
_LONGEST_SIDE = 8000
_MANY_PICTURES = 20
_LONGEST_SIDE_OF_MANY = 2000
_PICTURE_BYTES = 3_700_000
_TOTAL_BYTES = 20_000_000

_scaled: LRUCache[tuple[bytes, int, int], bytes] = LRUCache(2 * _TOTAL_BYTES, getsizeof=len)
_scaled_lock = threading.Lock()


def with_fitting_images(request: Request, endpoint: Endpoint) -> Request:
    """This may take a second, so call it from a thread. Other providers than Anthropic scale pictures themselves."""
    if endpoint.api != "anthropic" and "claude" not in endpoint.model.lower():
        return request
    sizes = [len(image.data) for image in _images_in(request)]
    side = _LONGEST_SIDE_OF_MANY if len(sizes) > _MANY_PICTURES else _LONGEST_SIDE
    # The allowance shrinks in large steps, since each change makes the provider's cache useless.
    allowance = _PICTURE_BYTES
    while sum(min(size, allowance) for size in sizes) > _TOTAL_BYTES:
        allowance //= 2

    def fit(message: Message) -> Message:
        content = message.content
        if isinstance(content, Media) and content.kind == "image":
            return Message(message.role, _fitted(content, side, allowance))
        return message

    items: list[RequestItem] = []
    for item in request.items:
        if isinstance(item, Result):
            items.append(item._replace(messages=tuple(map(fit, item.messages))))
        else:
            items.append(fit(item) if isinstance(item, Message) else item)
    return request._replace(items=items)


def _images_in(request: Request) -> Iterator[Media]:
    for item in request.items:
        for message in item.messages if isinstance(item, Result) else (item,):
            if isinstance(message, Message) and isinstance(message.content, Media) and message.content.kind == "image":
                yield message.content


def _fitted(image: Media, side: int, allowance: int) -> Media:
    if len(image.data) <= allowance and max(dimensions(image.data) or (0,)) <= side:
        return image
    key = (hashlib.sha256(image.data).digest(), side, allowance)
    with _scaled_lock:
        if key not in _scaled:
            try:
                _scaled[key] = scaled_down(image.data, side, allowance)
            except PictureError:
                raise ModelError(
                    tr("A picture is too large for this model and cannot be scaled. Leave its message out.")
                ) from None
        data = _scaled[key]
    return Media("image", data, media_type(data) or image.mime)
