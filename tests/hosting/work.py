"""Jobs for the tests. Workers import them from here."""

import os
import time
from functools import partial

from ctdash import InputError
from ctdash.parallel import map_in_parallel


def gated(gate, progress):
    """Runs until the file `gate` exists."""
    while not gate.exists():
        progress(0.5)
        time.sleep(0.02)
    return "done"


def broken(secret, progress):
    raise KeyError(secret)


def squares(folder, processes, bad, progress):
    return map_in_parallel(partial(_square, folder, processes, bad), range(12), progress)


def _square(folder, processes, bad, k):
    """The first is slow, so that the rest are spread; and they wait until enough processes have joined."""
    (folder / str(os.getpid())).touch()
    time.sleep(0.6 * (k == 0))
    while k and len(list(folder.iterdir())) < processes:
        time.sleep(0.02)
    if k == bad:
        raise InputError(f"Item {k} is bad.")
    return k * k
