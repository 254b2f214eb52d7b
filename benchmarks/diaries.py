"""The default fit on real diaries: its forecasts, how often it gives a usable model, and its time.

Run `python -m benchmarks.diaries FOLDER`, with fisher.csv, rowland.csv and bringmann.csv in the folder. They are
not part of this repository; without a folder, only the times are taken. The exit status is 1 if a target is missed.
"""

import statistics
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import multivariate_normal
from threadpoolctl import threadpool_limits

import ctdash
from benchmarks.fitting import plain_kalman, timed
from benchmarks.measuring import Targets, seconds_and_peak_megabytes
from benchmarks.truths import patient
from ctdash.readers.data import DataChoices, to_series

STUDIES = ("fisher", "rowland", "bringmann")
# Variables, rows and the target, in plain Kalman evaluations.
SIZES = ((5, 120, 250), (4, 1500, 60), (21, 120, 3000), (30, 120, None))


def fitted(frame: pd.DataFrame, variables: list[str]):
    return ctdash.fit(frame, "hours", variables, time_unit="hours")


def scores(diary: pd.DataFrame) -> dict[str, float]:
    """Mean log densities of the held-out reports, above that under the fitted rows' mean and covariance."""
    names, later = list(diary.columns[3:]), diary.held_out.to_numpy() == 1
    values = diary[names].to_numpy(float)
    known = values[~later]

    def score(errors, covariances):
        densities = [multivariate_normal.logpdf(e, cov=c) for e, c in zip(errors, covariances, strict=True)]
        return np.mean(
            densities - multivariate_normal.logpdf(values[later], known.mean(axis=0), np.cov(known.T))
        )

    lines = np.array([np.polyfit(column[:-1], column[1:], 1) for column in known.T])
    errors = values[1:] - (lines[:, 0] * values[:-1] + lines[:, 1])
    forecasts, whole = fitted(diary[~later], names).predict(diary), fitted(diary, names).verdict
    return {
        "ctdash": score((values - forecasts.mean)[later], forecasts.covariance[later]),
        "AR(1)": score(errors[later[1:]], [np.cov(errors[~later[1:]].T)] * later.sum()),
        "unusable": whole.suits == "bad",
        "with caution": whole.suits == "caution",
        "links found": not whole.says_little,
    }


def real_diaries(folder: Path, targets: Targets) -> None:
    persons = {}
    for study in STUDIES:
        diaries = [diary for _, diary in pd.read_csv(folder / f"{study}.csv").groupby("id")]
        persons[study] = pd.DataFrame(Parallel(-1)(map(delayed(scores), diaries)))
    means = pd.DataFrame({study: each.mean() for study, each in persons.items()})
    print(means.assign(mean=means.mean(axis=1)).round(3))
    enough = means.loc["ctdash"].mean() >= 0.4 and (means.loc["ctdash"] > means.loc["AR(1)"]).all()
    unusable = pd.concat(persons).unusable
    print(f"A mean of 0.40, and above AR(1) in each study: {targets.verdict(enough)}")
    print(
        f"Unusable: {unusable.sum()} of {len(unusable)}, at most 1 in 10: {targets.verdict(unusable.mean() <= 0.1)}"
    )


def times(targets: Targets) -> None:
    for p, rows, target in SIZES:
        seconds, ratios = [], []
        for seed in range(5 if p < 10 else 2 if target else 1):
            made = patient(seed, rows // 3, "sparse" if seed % 2 else "dense", "trend", p)
            diary = made.diary[:rows]
            elapsed, fit = timed(partial(fitted, diary, made.variables))
            series = to_series(diary, DataChoices("hours", made.variables))
            baseline = statistics.median(timed(partial(plain_kalman, fit, series))[0] for _ in range(5))
            seconds.append(elapsed)
            ratios.append(elapsed / baseline)
        ratio = statistics.median(ratios)
        met = f"; at most {target:,}: {targets.verdict(ratio <= target)}" if target else ""
        print(
            f"{p} variables x {rows:,} rows: {statistics.median(seconds):.2f} s, {ratio:,.0f} evaluations{met}"
        )
    made = patient(0, 3750)
    elapsed, peak = seconds_and_peak_megabytes(partial(fitted, made.diary, made.variables), time.process_time)
    print(f"4 variables x {len(made.diary):,} rows, with memory traced: {elapsed:.0f} s, {peak:.0f} MB")


def main(folder: str | None = None) -> int:
    targets = Targets()
    if folder:
        real_diaries(Path(folder), targets)
    with threadpool_limits(1):
        times(targets)
    return targets.exit_status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
