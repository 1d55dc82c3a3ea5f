"""The interface that each model API implements."""

from typing import Any, Protocol

from host_app.domain.content.message import Media
from host_app.domain.endpoint import Endpoint
from host_app.models.quirks import Quirk
from host_app.models.request import Request
from host_app.models.stream.reply_builder import ReplyBuilder


class Adapter(Protocol):
    """Converts between the app's types and the wire format of one API.

    An adapter does no I/O, which `client` does for all of them. It keeps no state either, since one instance serves
    every chat. Adapters are imported at start-up, so they must not import httpx.
    """

    title: str
    """The API's name as the user reads it."""
    is_served_locally: bool
    """Whether the app runs the model itself. Otherwise the user enters an address and a key in the provider form."""
    binds_echo_to_request: bool
    """Whether the API refuses a reply's echo once anything before that reply has changed."""

    def takes(self, media: Media) -> bool:
        """Returns whether the API can carry this media in a user message. A given model may still refuse it."""

    def headers(self, key: str) -> dict[str, str]:
        """Returns the headers for every request. `key` is empty for an endpoint that has none."""

    def reply_url(self, endpoint: Endpoint) -> str:
        """Returns the URL that `request_body` is posted to."""

    def request_body(self, endpoint: Endpoint, request: Request, quirks: frozenset[Quirk]) -> dict[str, Any]:
        """Returns the JSON that asks for a streamed reply, with media as `encoding.Base64`. It runs in a thread.

        A longer conversation must give a body that starts with the shorter one's, or the provider's cache is useless.
        """

    def read_event(self, builder: ReplyBuilder, event: object) -> None:
        """Adds the JSON of one stream event to the reply, or the whole response if the endpoint did not stream.

        Sets `builder.stop_reason` when the reply ends. Raises Refusal if the event reports an error, and ValueError if
        it is not part of the API.
        """

    def models_url(self, provider: Endpoint) -> str:
        """Returns the URL that lists the provider's models."""

    def describe_model(self, provider: Endpoint, listed: dict[str, Any]) -> Endpoint:
        """Returns the endpoint for one item of the model list, with the limits and inputs that the item states."""
