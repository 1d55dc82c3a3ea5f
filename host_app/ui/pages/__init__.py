"""What the window's pages share: moving between them, their frame, and their forms."""
