"""Where the user types: the line, its popup and its form."""
