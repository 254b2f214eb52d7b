"""Bands against a plain `scipy.linalg.expm` loop over the draws, their memory at 30 variables, and whole jobs at 40.

Run `python -m benchmarks.bands`. The exit status is 1 if a target is missed. The loop is timed on a few
draws and scaled to all of them; its percentiles are not counted.
"""

import statistics
import sys
import time
from dataclasses import replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

import ctdash
from benchmarks.centrality import EVEN, MEMORY_TARGET_MB, new_drift, plain_loop
from benchmarks.measuring import Targets, seconds, seconds_and_peak_megabytes
from ctdash.exports.spreadsheets import model_workbook
from ctdash.results.question import Question

SPEED_TARGETS = {4: 100, 10: 80}
DRAWS, LOOP_DRAWS, ROUNDS = 1000, 10, 5


def new_model(rng: np.random.Generator, p: int, n: int) -> ctdash.Model:
    drift = new_drift(rng, p)
    return ctdash.Model(drift, draws=rng.normal(drift, 0.2 / np.sqrt(p), (n, p, p)) if n else None)


def loop_curves(model: ctdash.Model) -> list:
    assert model.draws is not None
    return [plain_loop(draw, EVEN) for draw in model.draws]


def median_seconds(rng: np.random.Generator, p: int) -> tuple[float, float]:
    """Of the loop and of the library, taken in turns so that both meet the same load."""
    few = new_model(rng, p, LOOP_DRAWS)
    found = ctdash.centrality_bands(few, EVEN)
    np.testing.assert_allclose(
        [[found.tec.lower, found.iec.lower], [found.tec.upper, found.iec.upper]],
        np.percentile(loop_curves(few), [2.5, 97.5], axis=0),
        atol=1e-9,
    )
    slow, fast = [], []
    for _ in range(ROUNDS):
        slow.append(seconds(partial(loop_curves, new_model(rng, p, LOOP_DRAWS))) * DRAWS / LOOP_DRAWS)
        fast.append(seconds(partial(ctdash.centrality_bands, new_model(rng, p, DRAWS), EVEN)))
    return statistics.median(slow), statistics.median(fast)


def large_jobs(rng: np.random.Generator, targets: Targets) -> None:
    """In CPU time, as multiples of the loop for one drift matrix."""
    model, other = (replace(new_model(rng, 40, DRAWS), diffusion=np.eye(40)) for _ in range(2))
    pressed = replace(model, scenarios=[ctdash.Scenario([ctdash.Press("Y1", -1, 0, 2)])])
    few, many = [0.5, 1, 2], np.linspace(0, 5, 21)
    jobs = {
        "Report": partial(ctdash.report, model, 5),
        "Workbook, 3 Δt": partial(model_workbook, model, Question(few, 5)),
        "Compare, 3 Δt": partial(ctdash.compare, model, other, few),
        "Report with a scenario": partial(ctdash.report, pressed, 5),
        "Workbook, 21 Δt": partial(model_workbook, model, Question(many, 5)),
        "Compare, 21 Δt": partial(ctdash.compare, model, other, many),
    }
    ctdash.report(new_model(rng, 3, 10), 5)  # Pays for the late imports.
    print(f"40 variables, {DRAWS:,} draws")
    for name, work in jobs.items():
        loop, took = (
            seconds(each, time.process_time) for each in (partial(plain_loop, model.drift, EVEN), work)
        )
        print(
            f"{name}: {took:.1f} s, {took / loop:.1f} loops  under 5 {targets.verdict(took < 5 * loop)}",
            flush=True,
        )


def main(seed: int | None = None) -> int:
    rng, targets = np.random.default_rng(seed), Targets()
    print(f"centrality_bands, {DRAWS:,} draws at {len(EVEN)} Δt (loop: {LOOP_DRAWS} draws, scaled)")
    for p, target in SPEED_TARGETS.items():
        slow, fast = median_seconds(rng, p)
        against = f"{target}x {targets.verdict(slow / fast >= target)}"
        print(f"p = {p}: loop {slow:.1f} s, ctdash {fast * 1e3:.0f} ms, {slow / fast:.0f}x  {against}")
    for function, p, n in (
        (ctdash.centrality_bands, 30, DRAWS),
        (ctdash.lagged_bands, 30, DRAWS),
        (ctdash.lagged_bands, 10, 4000),
    ):
        elapsed, peak = seconds_and_peak_megabytes(partial(function, new_model(rng, p, n), EVEN))
        against = f"under {MEMORY_TARGET_MB} MB {targets.verdict(peak < MEMORY_TARGET_MB)}"
        print(f"{function.__name__}, p = {p}, {n:,} draws: {elapsed:.2f} s, {peak:.0f} MB  {against}")
    large_jobs(rng, targets)
    return targets.exit_status


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(main())
