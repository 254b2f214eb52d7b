"""Whole fits, standard errors included, against one evaluation of a plain Kalman filter on the same data.

Run `python -m benchmarks.fitting`. The exit status is 1 if a target is missed. The diary is not part of this
repository; without it, a simulated one stands in. Times are processor seconds.
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.linalg import expm, solve_continuous_lyapunov
from threadpoolctl import threadpool_limits

from benchmarks.measuring import Targets, seconds_and_peak_megabytes
from ctdash.fitting.estimate import fit_series
from ctdash.fitting.options import FitOptions
from ctdash.fitting.result import Fit
from ctdash.lessons.unequal_intervals import draw_panel, fit_four_ways
from ctdash.model import Model
from ctdash.model.series import Series
from tests.fitting.made_up import diaries
from tests.fitting.reference_data import DATA, ITEMS, diary

TEN_ITEMS = (*ITEMS, "mood_relaxed", "mood_down", "mood_satisfi", "mood_lonely", "mood_cheerf", "pat_worry")
STANDARDIZED = FitOptions(standardize=True)
DECAY = Model([[-0.4]], diffusion=[[1]])


def plain_kalman(fit: Fit, series: Series) -> float:
    """−2LL of a stationary model, row by row. Traits are states that never change."""
    values, drift, p = series.values, fit.model.drift, fit.model.size
    if fit.options.standardize:
        values = (values - np.nanmean(values, axis=0)) / np.nanstd(values, axis=0, ddof=1)
    size = 2 * p if fit.options.traits else p
    start, move, noise = np.zeros((size, size)), np.eye(size), np.zeros((size, size))
    start[:p, :p] = settled = solve_continuous_lyapunov(drift, -fit.model.diffusion)
    if fit.options.traits:
        start[p:, p:] = fit.trait_covariance
    loadings = np.tile(np.eye(p), size // p)
    errors = np.diag(fit.measurement_variances if fit.options.measurement_error else np.zeros(p))
    total, gaps = 0.0, np.diff(series.times, prepend=0)
    for row, gap, is_first in zip(values - fit.means, gaps, series.is_first, strict=True):
        if is_first:
            mean, covariance = np.zeros(size), start
        else:
            move[:p, :p] = phi = expm(drift * gap)
            noise[:p, :p] = settled - phi @ settled @ phi.T
            mean, covariance = move @ mean, move @ covariance @ move.T + noise
        seen = ~np.isnan(row)
        picked = loadings[seen]
        error, spread = row[seen] - picked @ mean, picked @ covariance @ picked.T + errors[seen][:, seen]
        inverse = np.linalg.inv(spread)
        gain = covariance @ picked.T @ inverse
        total += len(error) * np.log(2 * np.pi) + np.linalg.slogdet(spread)[1] + error @ inverse @ error
        mean, covariance = mean + gain @ error, covariance - gain @ picked @ covariance
    return total


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def median_seconds(series: Series, options: FitOptions, rounds: int) -> tuple[float, float, Fit]:
    """Of the fit and of the filter, taken in turns so that both meet the same load."""
    fits, filters = [], []
    for _ in range(rounds):
        seconds, fit = timed(partial(fit_series, series, options))
        fits.append(seconds)
        for _ in range(3):
            seconds, minus2ll = timed(partial(plain_kalman, fit, series))
            filters.append(seconds)
        np.testing.assert_allclose(fit.minus2ll, minus2ll, atol=1e-3, rtol=0)
    return statistics.median(fits), statistics.median(filters), fit


def main(seed: int = 0) -> int:
    targets = Targets()

    def against(ratio: float, target: float | None) -> str:
        return f"{ratio:.1f}x" + (f"  {target}x {targets.verdict(ratio <= target)}" if target else "")

    one = diary() if DATA.exists() else diaries(seed, 4, 1, 1476)
    fit_series(one)  # The first fit imports SciPy.
    cases = [
        ("One person, 4 variables", one, STANDARDIZED, 6, 7),
        ("10 variables x 1,500 rows", diaries(seed, 10, 1, 1500), FitOptions(), 60, 1),
        ("200 persons x 70 rows x 5 variables", diaries(seed, 5, 200, 70), FitOptions(), 25, 1),
        ("One person, measurement error", one, FitOptions(standardize=True, measurement_error=True), None, 1),
    ]
    if DATA.exists():
        cases.append(("Ten items of the diary", diary(TEN_ITEMS), STANDARDIZED, None, 1))
    for name, series, options, target, rounds in cases:
        seconds, baseline, fit = median_seconds(series, options, rounds)
        found = f"−2LL {fit.minus2ll:.2f}, converged {fit.converged}, identified {fit.identified}"
        print(
            f"{name}: {seconds:.2f} s, filter {baseline:.3f} s, {against(seconds / baseline, target)} ({found})"
        )

    for name, individual in (("shared", False), ("individual", True)):
        panel = draw_panel(DECAY, seed=seed, individual=individual, start_mean=2, start_covariance=2)
        seconds = statistics.median(timed(partial(fit_four_ways, panel))[0] for _ in range(3))
        baseline = statistics.median(timed(partial(fit_series, one, STANDARDIZED))[0] for _ in range(3))
        print(
            f"Four panel fits, {name} intervals: {seconds:.2f} s; of one person's: {against(seconds / baseline, 2)}"
        )

    for rows in (15_000, 150_000):
        series = diaries(seed, 4, 1, rows)
        seconds, peak = seconds_and_peak_megabytes(partial(fit_series, series), time.process_time)
        print(f"4 variables x {rows:,} rows: {seconds:.1f} s, {peak:.0f} MB")
    return targets.exit_status


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(main())
