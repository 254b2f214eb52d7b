"""The dialogs that any page can open."""
