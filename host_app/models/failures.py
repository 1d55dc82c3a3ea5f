"""An endpoint's refusals and the network's faults, as a plain cause and what to do."""

import re
import time
from email.utils import parsedate_to_datetime

import httpx

from host_app.domain.endpoint import Endpoint
from host_app.domain.text import excerpt

_OVERFLOW = re.compile(
    r"context.{0,30}(length|size|window)|prompt is too long|too many tokens|token count.*exceeds", re.I
)


class Refusal(Exception):
    """The status is 0 for an error inside a stream."""

    def __init__(self, status: int, error: object, retry_after: str = "") -> None:
        self.status = status
        self.wait = _seconds(retry_after)
        for _ in range(4):  # Gemini wraps it in a list, and most in an object or two.
            if isinstance(error, list) and error:
                error = error[0]
            elif isinstance(error, dict):
                match error:
                    case {"message": str(message), "metadata": {"raw": str(raw)}}:  # OpenRouter, for the provider
                        error = {"message": f"{message}: {raw}"}
                error = error.get("error") or error.get("message") or error.get("detail") or error
        self.said = str(error)

    @property
    def wants_alternating_roles(self) -> bool:
        return re.search(r"alternat|successive", self.said, re.I) is not None

    def explain(self, endpoint: Endpoint, key: str) -> str:
        said = excerpt(self.said.replace(key, "[redacted]") if key else self.said, 400)
        wait = f" in {self.wait:.0f} s" if self.wait is not None else " later"
        if self.status == 401 or (self.status == 403 and not key) or re.search(r"api.?key", said, re.I):
            cause = (
                "refused the key. Check it in Settings, Models" if key else "needs a key. Add one in Settings, Models"
            )
        elif self.status == 403:
            cause = "does not allow this request, for your key, your region or its content"
        elif self.status == 413 or _OVERFLOW.search(said):
            cause = "cannot hold this chat, and nothing was trimmed. Pick a larger model, turn tools off or start anew"
        elif self.status in (402, 429):
            cause = f"is limiting your requests, or your credit has run out. Retry{wait}"
        elif self.status == 404:
            cause = f"has no model {endpoint.label}, or the base URL is wrong"
        elif re.search(r"image|audio|vision|multimodal", said, re.I):
            cause = "did not take an image or audio. In Settings, Models, say what this model takes"
        elif self.status >= 500:
            cause = f"has trouble (HTTP {self.status}). Retry{wait}"
        else:
            cause = f"answered HTTP {self.status}" if self.status else "reported an error during the reply"
        return f"{endpoint.host} {cause}." + (f" It said: {said}" if said else "")


def _seconds(retry_after: str) -> float | None:
    if re.fullmatch(r"\d{1,9}(\.\d+)?", retry_after):
        return float(retry_after)
    try:
        return max(0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None


def explain_network(error: Exception, host: str) -> str:
    match error:
        case httpx.ProxyError():
            return f"Your proxy did not connect to {host}: {error}. Check HTTPS_PROXY."
        case httpx.ConnectError() | httpx.ConnectTimeout():
            return f"{host} cannot be reached ({str(error) or 'no answer'}). Check your network, and that it runs."
        case httpx.TimeoutException():
            return f"{host} stopped answering."
        case httpx.InvalidURL() | httpx.UnsupportedProtocol():
            return "The base URL is not an http or https address. Correct it in Settings, Models."
    return f"The connection to {host} broke before the answer was complete."
