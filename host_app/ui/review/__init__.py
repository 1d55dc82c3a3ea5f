"""The dialogs that ask for consent."""
