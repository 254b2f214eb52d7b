"""What the benchmarks share: clocks, memory, and the tally of targets."""

import time
import tracemalloc
from collections.abc import Callable


class Targets:
    def __init__(self) -> None:
        self.exit_status = 0

    def verdict(self, met: bool) -> str:
        if not met:
            self.exit_status = 1
        return "met" if met else "MISSED"


def seconds(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    start = clock()
    work()
    return clock() - start


def seconds_and_peak_megabytes(
    work: Callable[[], object], clock: Callable[[], float] = time.perf_counter
) -> tuple[float, float]:
    tracemalloc.start()
    elapsed = seconds(work, clock)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return elapsed, peak / 1e6
