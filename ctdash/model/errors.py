"""Errors whose message is one line, written for the user, that says the fix."""


class InputError(ValueError):
    """Something the user gave cannot be used."""


class TooLargeError(InputError):
    """An unstable system grows past the largest number that can be computed."""
