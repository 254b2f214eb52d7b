"""Jobs for the tests. Workers import them from here."""

import os
import pickle
import time
from functools import partial

from ctdash import InputError
from ctdash.parallel import map_in_parallel


def gated(gate, progress):
    """Runs until the file `gate` exists, and leaves its process's id beside it."""
    gate.with_suffix(".pid").write_text(str(os.getpid()))
    while not gate.exists():
        progress(0.5)
        time.sleep(0.02)
    return "done"


def held(gate, work, progress):
    """A page's own pickled job. Once it has shown some progress, or else at its end, it waits for the file `gate`."""

    def wait():
        while not gate.exists():
            time.sleep(0.02)

    def report(share):
        progress(share)
        if share >= 0.01:
            wait()

    result = pickle.loads(work)(progress=report)
    wait()
    return result


def broken(secret, progress):
    raise KeyError(secret)


def whereabouts(label, progress):
    print(label)
    return os.getpid()


def squares(folder, bad, progress):
    return map_in_parallel(partial(_square, folder, bad), range(12), progress)


def _square(folder, bad, k):
    """The first is slow, so that the rest are spread; and they wait until another process has joined."""
    (folder / str(os.getpid())).touch()
    time.sleep(0.6 * (k == 0))
    while k and len(list(folder.iterdir())) < 2:
        time.sleep(0.02)
    if k == bad:
        raise InputError(f"Item {k} is bad.")
    return k * k


def two_rounds(folder, secret, progress):
    """Each item leaves the ids of its worker and its process, and all but the first wait for the file `gate`."""

    def power(exponent, item):
        k, _ = item
        (folder / f"{os.getppid()}-{os.getpid()}").open("a").close()
        time.sleep(0.1 if k else 0.6)
        while k and not (folder / "gate").exists():
            time.sleep(0.02)
        return k**exponent, os.getppid()

    return [map_in_parallel(partial(power, n), [(k, secret) for k in range(40)], progress) for n in (2, 3)]


def spread_for_ever(folder, progress=None):
    return map_in_parallel(partial(_stay, folder), range(12), progress)


def _stay(folder, k):
    (folder / str(os.getpid())).touch()
    time.sleep(600 if k else 0.6)
