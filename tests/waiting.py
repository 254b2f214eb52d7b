"""Tests wait for what they expect, never for a length of time."""

import time

# Only a failing test waits this long. Jobs run at a low priority, so a busy computer slows them many times over.
PATIENCE = 300


def until(condition):
    """Its first true value."""
    end = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < end, "waited in vain"
        time.sleep(0.05)
    return result
