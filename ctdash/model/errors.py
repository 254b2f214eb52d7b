"""Errors whose message is one line, written for the user, that says the fix."""


class InputError(ValueError):
    """Something the user gave cannot be used."""

    def __str__(self) -> str:
        # What it quotes from a file can hold line breaks.
        return " ".join(super().__str__().splitlines())


class TooLargeError(InputError):
    """An unstable system grows past the largest number that can be computed."""
