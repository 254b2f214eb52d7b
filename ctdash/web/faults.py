"""Our own faults are logged by kind and place alone, because their text may hold the user's data."""

import logging
import traceback

APOLOGY = "That did not work, because of a fault in ctdash. Your model is kept. The server's log says where it happened."


def log_fault(error: Exception) -> None:
    places = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("ctdash").error("%s, raised at:\n%s", type(error).__name__, places)
