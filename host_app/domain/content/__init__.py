"""The content of messages, and what the filter found in it."""
