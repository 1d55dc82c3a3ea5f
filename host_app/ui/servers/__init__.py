"""The Servers page, with its forms."""
