"""The page that connects a model."""

from PySide6.QtWidgets import QLineEdit

from host_app.ui.fields import labelled
from host_app.ui.layout import STRETCH, row
from host_app.ui.plain import Button, Label
from host_app.ui.settings.page import Page


class ModelPage(Page):
    def build(self) -> None:
        settings = self.desk.settings.current
        self._provider = settings.model.provider if settings.model else "default"
        provider = settings.providers.get(self._provider)
        self.url = QLineEdit(provider.base_url if provider else "", placeholderText="http://localhost:11434/v1")
        self.name = QLineEdit(settings.model.name if settings.model else "")
        self.key_env = QLineEdit(provider.key_env if provider else "")
        self.add(
            Label("Any endpoint with OpenAI's chat completions works, such as Ollama or llama.cpp.", wrap=True),
            labelled("Base URL", self.url),
            labelled("Model", self.name),
            labelled("Key variable", self.key_env, "The environment variable that holds the key, if one is needed."),
            row(Button("Use this model", self._use, "primary"), STRETCH),
        )

    def _use(self) -> None:
        self.save(
            ("providers", self._provider), {"base_url": self.url.text().strip(), "key_env": self.key_env.text().strip()}
        )
        self.save(("model",), {"provider": self._provider, "name": self.name.text().strip()})
        if self.error.isHidden():
            self.window().close()
