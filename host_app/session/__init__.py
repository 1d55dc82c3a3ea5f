"""The flows that the window and the terminal share."""
