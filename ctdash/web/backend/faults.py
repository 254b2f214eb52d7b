"""Errors as the page and the log get them."""

import logging
import re
import traceback

APOLOGY = "That did not work, because of a fault in ctdash. Your model is kept. The server's log says where it happened."


def for_page(error: Exception) -> str:
    """Without the names of options, which are for the CLI and Python."""
    return re.sub(r" ?\(--[^)]*\)", "", str(error))


def log_fault(error: Exception) -> None:
    """By kind and place alone, because its text may hold the user's data."""
    places = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("ctdash").error("%s, raised at:\n%s", type(error).__name__, places)
