"""Whether the default fit is right as often as it says, on simulated patients with four items.

Run `python -m benchmarks.calibration [SEED] [PART ...]`; all parts take about a quarter of an hour on two cores.
The exit status is 1 if a target is missed.
"""

import math
import sys
from itertools import product

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.linalg import expm

import ctdash
from benchmarks.measuring import Targets
from benchmarks.truths import DISTORTIONS, LINKS, as_diary, patient, states

LAGS, HORIZON = np.array([3.0, 12.0]), 12
# Days, and the number of patients of each kind.
LENGTHS = {30: 40, 120: 16, 360: 6}
FEWEST_CASES = 50


def fitted(made, rows=None, **options):
    return ctdash.fit(made.diary[:rows], "hours", made.variables, time_unit="hours", **options)


def judged(seed, days, links, distortion=None, share=None, method="bayes") -> dict:
    made = patient(seed, days, links, distortion, share=share)
    fit, own = fitted(made, method=method), np.eye(4, dtype=bool)
    found = ctdash.targets(fit.model, HORIZON).rankings
    right = ctdash.targets(ctdash.Model(made.drift, made.variables, made.diffusion), HORIZON).rankings
    advised = [ranking.advised == right[kind].best for kind, ranking in found.items() if ranking.advised]
    row = {
        "days": days,
        "kind": distortion or links,
        "advised": advised,
        "push": bool(found["pulse"].advised),
    }
    if method == "bayes":
        band, truth = ctdash.lagged_bands(fit.model, LAGS), expm(made.drift * LAGS[:, None, None])
        covered = (band.lower <= truth + 1e-12) & (truth - 1e-12 <= band.upper)
        row |= {
            "cross": covered[:, ~own].mean(),
            "auto": covered[:, own].mean(),
            "links": fit.chance_of_links,
        }
        row["stated"] = np.concatenate([ranking.probability for ranking in found.values()])
        row["best"] = [name == ranking.best for ranking in right.values() for name in made.variables]
    return row


def run(seed: int, function, cases) -> pd.DataFrame:
    jobs = (delayed(function)([seed, number], *case) for number, case in enumerate(cases))
    return pd.DataFrame(Parallel(-1)(jobs))


def with_links(seed: int, targets: Targets) -> None:
    """Each pattern of links undistorted, and each distortion with the patterns in turn."""
    cases = [(days, links) for (days, n), links in product(LENGTHS.items(), LINKS) for _ in range(n)]
    cases += [
        (days, LINKS[k % len(LINKS)], distortion)
        for (days, n), distortion in product(LENGTHS.items(), DISTORTIONS)
        for k in range(n)
    ]
    found = run(seed, judged, cases)
    print(found.pivot_table("cross", "kind", "days", margins=True).round(3))
    for days, each in found.groupby("days"):
        cross, auto = each.cross.mean(), each.auto.mean()
        met = targets.verdict(min(cross, auto) >= 0.92)
        print(
            f"{days} days: bands cover {cross:.1%} of cross-effects, {auto:.1%} of auto-effects; 92%: {met}"
        )
    right = np.concatenate(found.advised.tolist())
    print(
        f"{len(right)} clear winners, {right.mean():.0%} right; 80%: {targets.verdict(right.mean() >= 0.8)}"
    )
    stated, best = np.concatenate(found.stated.tolist()), np.concatenate(found.best.tolist())
    for fifth in range(5):
        if (inside := np.minimum(5 * stated // 1, 4) == fifth).sum() >= FEWEST_CASES:
            said, was = stated[inside].mean(), best[inside].mean()
            met = targets.verdict(abs(said - was) <= 0.1)
            print(f"Stated {said:.0%}, best in {was:.0%} of {inside.sum():,}; within 10 points: {met}")


def strong_links(seed: int, targets: Targets) -> None:
    for share, name in ((None, "20 to 60%"), (0.0, "no")):
        found = run(seed + 1, judged, [(120, "strong", None, share)] * (120 if share is None else 40))
        named, right = found.advised.map(bool).mean(), np.concatenate(found.advised.tolist()).mean()
        print(
            f"120 days, strong links, {name} momentary part: a clear winner in {named:.0%} ({found.push.mean():.0%} "
            f"for a brief push), {right:.0%} right; 25% and 80%: {targets.verdict(named >= 0.25 and right >= 0.8)}"
        )


def without_links(seed: int, targets: Targets) -> None:
    kinds = (None, "rhythm", "trend", "step", "wandering", "floor")
    for method, share in (("bayes", None), ("ml", None), ("ml", 0.99), ("ml", 0.0)):
        cases = [
            (days, "none", kind, share, method)
            for (days, n), kind in product(LENGTHS.items(), kinds[: None if share is None else 1])
            for _ in range(n if method == "bayes" or share is not None else n // 4)
        ]
        found = run(seed + 2, judged, cases)
        named = found.advised.map(bool)
        links = f", links found in {(found.links >= 0.8).sum()}" if method == "bayes" else ""
        print(
            f"No links, {method}{'' if share is None else f', {share:.0%} momentary'}: a clear winner in {named.sum()} of {len(named)}"
            f"{links}; at most 2%: {targets.verdict(named.mean() <= 0.02)}"
        )


def errors_on_clean_data(seed, key, mean_interval) -> dict:
    rng, model = np.random.default_rng(seed), ctdash.example(key)
    gaps = rng.exponential(1, 1500) if seed[1] % 2 else rng.uniform(0.5, 1.5, 1500)
    times = mean_interval * gaps.cumsum()
    diary = as_diary(times, states(rng, model.drift, np.eye(model.size), times))
    fits = {
        m: ctdash.fit(diary, "hours", diary.columns[1:], time_unit=model.time_unit, method=m)
        for m in ("bayes", "ml")
    }
    return {method: np.mean((fit.model.drift - model.drift) ** 2) for method, fit in fits.items()}


def clean_data(seed: int, targets: Targets) -> None:
    for key, interval in (("stress", 1 / 6), ("oscillator", 0.5)):
        errors = np.sqrt(run(seed + 3, errors_on_clean_data, [(key, interval)] * 24).mean())
        met = targets.verdict(errors.bayes <= 1.1 * errors.ml)
        print(f"{key}: RMS error of the drift {errors.bayes:.3f}, by ML {errors.ml:.3f}; within 10%: {met}")


def after_more_days(seed, links) -> dict:
    made = patient(seed, 400, links)
    days = fitted(made, (made.diary.hours < 24 * 30).sum()).verdict.more_days
    if days is None or math.isinf(days):
        return {"days": np.nan, "shown": np.nan}
    longer = fitted(made, (made.diary.hours < 24 * (30 + days)).sum())
    return {"days": days, "shown": float(not longer.verdict.says_little)}


def more_days(seed: int, targets: Targets) -> None:
    found = run(seed + 4, after_more_days, [(links,) for links in LINKS] * 30).dropna()
    print(
        f"{len(found)} diaries of 30 days were told to go on, for a median of {found.days.median():.0f} days."
    )
    print(f"Then {found.shown.mean():.0%} showed a link; an even chance was promised.")


PARTS = {part.__name__: part for part in (with_links, strong_links, without_links, clean_data, more_days)}


def main(seed: str = "0", *parts: str) -> int:
    targets = Targets()
    for name in parts or PARTS:
        PARTS[name](10 * int(seed), targets)
        sys.stdout.flush()
    return targets.exit_status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
