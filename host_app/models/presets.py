"""The providers that the settings know by name."""

from host_app.domain.endpoint import Endpoint

PRESETS = (
    Endpoint("Ollama", "openai", "http://localhost:11434/v1"),
    Endpoint("LM Studio", "openai", "http://localhost:1234/v1"),
    Endpoint("llama.cpp", "openai", "http://localhost:8080/v1"),
    Endpoint("vLLM", "openai", "http://localhost:8000/v1"),
    Endpoint("OpenAI", "openai", "https://api.openai.com/v1"),
    Endpoint("Anthropic", "anthropic", "https://api.anthropic.com"),
    Endpoint("OpenRouter", "openai", "https://openrouter.ai/api/v1"),
    Endpoint("DeepSeek", "openai", "https://api.deepseek.com"),
    Endpoint("Gemini", "openai", "https://generativelanguage.googleapis.com/v1beta/openai"),
)
LOOKED_FOR = PRESETS[:3]
"""Asked for their models when the user opens the page that connects one, and at no other time."""
FROM_ENVIRONMENT = {"OPENAI": PRESETS[4], "ANTHROPIC": PRESETS[5]}
OPENAI_AUDIO = {"audio/wav": "wav", "audio/mpeg": "mp3"}
"""The kinds of sound that chat completions take, with their names there."""
