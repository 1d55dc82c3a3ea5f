"""What the few dialogs share: showing one at a time, asking for a confirmation, and choosing a file."""
