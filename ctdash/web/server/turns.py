"""Quick requests take turns. Side by side, they would spend most of their time handing over the interpreter."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# Nobody waits for a request that has been running for longer than this.
_QUICK_SECONDS = 0.05


class Turns:
    def __init__(self) -> None:
        self._free = threading.Condition()
        self._holder: object | None = None
        self._deadline = 0.0

    @contextmanager
    def take(self) -> Iterator[None]:
        me = object()
        with self._free:
            while self._holder is not None and (left := self._deadline - time.monotonic()) > 0:
                self._free.wait(left)
            self._holder, self._deadline = me, time.monotonic() + _QUICK_SECONDS
        try:
            yield
        finally:
            with self._free:
                if self._holder is me:
                    self._holder = None
                    self._free.notify()
