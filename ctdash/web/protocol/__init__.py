"""A tab's state, the actions that change it, and their round trip."""
