"""What is kept on disk: paths, settings, history and approvals."""
