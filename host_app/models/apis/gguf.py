"""The adapter for a GGUF file that the app runs itself."""

from host_app.domain.content.message import Media
from host_app.models.apis.chat_completions import ChatCompletionsAdapter


class GgufAdapter(ChatCompletionsAdapter):
    """Speaks chat completions, with text only, to the llama.cpp server that `models.local` starts."""

    title = "GGUF"
    is_served_locally = True

    def takes(self, media: Media) -> bool:
        return False
