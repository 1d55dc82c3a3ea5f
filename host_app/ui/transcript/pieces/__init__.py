"""Turns a chat into pieces, which are plain data. The parent package draws them, and explains the terms."""
