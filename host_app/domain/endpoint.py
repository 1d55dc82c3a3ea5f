"""A model, and where it is reached."""

from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple
from urllib.parse import urlsplit

from host_app.domain.translation import tr

Api = Literal["openai", "responses", "anthropic", "gguf"]
LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")
Input = Literal["image", "audio"]
DEFAULT_TAG = ":latest"
"""Ollama lists a model with this tag, and also takes its name without."""


def without_default_tag(model: str) -> str:
    return model.removesuffix(DEFAULT_TAG)


def plausible_tokens(count: int) -> int:
    """Returns 0, which means not known, for a number that cannot be true, such as the -1 of some providers."""
    return count if 0 < count < 10**9 else 0


@dataclass(frozen=True)
class ModelFacts:
    """A model's limits in tokens, and what it supports besides text. Zero or None means not known."""

    __pydantic_config__: ClassVar = {"extra": "forbid"}

    context: int = 0
    longest_reply: int = 0
    inputs: tuple[Input, ...] | None = None
    tools: bool | None = None


class Endpoint(NamedTuple):
    """One model of one provider, with its address and its limits."""

    provider: str
    api: Api
    base_url: str
    """It is empty for `gguf`, where `model` is the file's path."""
    model: str = ""
    context: int = 0
    longest_reply: int = 0
    inputs: tuple[Input, ...] | None = None
    """Which of "image" and "audio" the model accepts, or None if that is not known."""
    takes_tools: bool | None = None

    @property
    def facts(self) -> ModelFacts:
        return ModelFacts(self.context, self.longest_reply, self.inputs, self.takes_tools)

    def with_facts(self, facts: ModelFacts) -> Endpoint:
        """Returns the endpoint with each fact that `facts` states. Its other facts stay."""
        return self._replace(
            context=plausible_tokens(facts.context) or plausible_tokens(self.context),
            longest_reply=plausible_tokens(facts.longest_reply) or plausible_tokens(self.longest_reply),
            inputs=self.inputs if facts.inputs is None else facts.inputs,
            takes_tools=self.takes_tools if facts.tools is None else facts.tools,
        )

    @property
    def host(self) -> str:
        """The name by which messages refer to the endpoint. A model file has no address, and goes by its own name."""
        return urlsplit(self.base_url).netloc.rpartition("@")[2] or self.label

    @property
    def is_local(self) -> bool:
        return self.api == "gguf" or urlsplit(self.base_url).hostname in LOOPBACK_HOSTS

    @property
    def is_at_openai(self) -> bool:
        """Regional addresses, such as eu.api.openai.com, count too."""
        return f".{urlsplit(self.base_url).hostname}".endswith(".api.openai.com")

    @property
    def label(self) -> str:
        if not self.model.endswith(".gguf"):
            return self.model
        file_name = self.model.replace("\\", "/").rpartition("/")[2]
        return file_name.removesuffix(".gguf")

    @property
    def identity(self) -> str:
        """Approvals are bound to this. OpenAI's two APIs count as one, because the same model gets the text."""
        api = "openai" if self.api == "responses" else self.api
        return f"{api} {self.base_url} {self.model}"

    def __str__(self) -> str:
        if self.base_url and self.is_local:
            return tr("{model} at {host} on this computer", model=self.label, host=self.host)
        if self.base_url:
            return tr("{model} at {host}", model=self.label, host=self.host)
        if self.is_local:
            return tr("{model} on this computer", model=self.label)
        return self.label


class ModelFile(NamedTuple):
    """A GGUF file on Hugging Face, as the hub describes it."""

    repository: str
    name: str
    size: int
    sha256: str
