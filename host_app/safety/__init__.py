"""The filter for untrusted content. It does no I/O."""
