"""The Prompts page, with its form."""
