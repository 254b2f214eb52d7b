"""The CPU time of TEC and IEC at 200 Δt, beside a plain `scipy.linalg.expm` loop, and their memory.

Run `python -m benchmarks.centrality`. The exit status is 1 if they need too much memory.
"""

import statistics
import sys
import time
from functools import partial

import numpy as np
from scipy.linalg import expm
from threadpoolctl import threadpool_limits

import ctdash
from benchmarks.measuring import Targets, seconds, seconds_and_peak_megabytes
from ctdash.model import Array

MEMORY_TARGET_MB = 1000
SIZES = (4, 12, 40, 100)
CALLS = 9
EVEN = np.linspace(0, 5, 200)
GRIDS = {"even": EVEN, "uneven": np.geomspace(0.01, 5, 200)}


def plain_loop(drift: Array, dts: Array) -> tuple[Array, Array]:
    """p + 1 exponentials for each Δt."""
    p = len(drift)
    off_diagonal = 1 - np.eye(p)
    kept = [np.outer(row, row) for row in off_diagonal]
    held, pairs = [drift * mask for mask in kept], [off_diagonal * mask for mask in kept]
    tec, iec = np.empty((2, len(dts), p))
    for row, dt in enumerate(dts):
        phi = expm(drift * dt)
        tec[row] = phi.sum(axis=0) - phi.diagonal()
        for m in range(p):
            iec[row, m] = np.vdot(phi - expm(held[m] * dt), pairs[m])
    return tec, iec


def library(drift: Array, dts: Array) -> tuple[Array, Array]:
    result = ctdash.centrality(ctdash.Model(drift), dts)
    return result.tec, result.iec


def new_drift(rng: np.random.Generator, p: int) -> Array:
    return rng.normal(size=(p, p)) / np.sqrt(p) - 1.5 * np.eye(p)


def cpu_seconds(rng: np.random.Generator, p: int, dts: Array) -> tuple[float, float]:
    """Of the loop, whose answer the library must match, and the median of the library."""
    drift = new_drift(rng, p)
    start = time.process_time()
    expected = plain_loop(drift, dts)
    loop = time.process_time() - start
    np.testing.assert_allclose(library(drift, dts), expected, rtol=0, atol=1e-9)
    calls = [seconds(partial(library, new_drift(rng, p), dts), time.process_time) for _ in range(CALLS)]
    return loop, statistics.median(calls)


def main(seed: int | None = None) -> int:
    rng = np.random.default_rng(seed)
    targets = Targets()
    print(f"{'grid':9}{'p':>4}{'loop ms':>10}{'ctdash ms':>11}{'peak MB':>9}  under {MEMORY_TARGET_MB} MB")
    for name, dts in GRIDS.items():
        for p in SIZES:
            loop, ours = cpu_seconds(rng, p, dts)
            _, peak = seconds_and_peak_megabytes(partial(library, new_drift(rng, p), dts))
            verdict = targets.verdict(peak < MEMORY_TARGET_MB)
            print(f"{name:9}{p:4}{loop * 1e3:10.0f}{ours * 1e3:11.2f}{peak:9.1f}  {verdict}", flush=True)
    return targets.exit_status


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(main())
