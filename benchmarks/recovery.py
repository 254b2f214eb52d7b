"""A seeded recovery study: the bias of the fitted drift, and how often its 95% intervals hold the truth.

Run `python -m benchmarks.recovery`. It prints a Markdown table.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ctdash import Design, Model
from ctdash.analysis.sampling import simulate_series
from ctdash.fitting.estimate import fit_series
from ctdash.fitting.options import FitOptions
from ctdash.fitting.planning.recovery import Estimate, recovery
from ctdash.model.series import Series
from ctdash.parallel import map_in_parallel

TRUTH = Model(
    [[-0.5, 0.0, 0.15], [0.3, -0.6, 0.0], [-0.1, 0.25, -0.4]],
    diffusion=[[1.0, 0.2, 0.0], [0.2, 1.0, 0.1], [0.0, 0.1, 0.8]],
    time_unit="hours",
)
TRAIT_SD, ERROR_SD = 1.0, 0.5


def one_person(seed: int, days: int = 100) -> Series:
    return simulate_series(TRUTH, Design(days=days, prompts=10, jitter=1), seed)


def panel(seed: int) -> Series:
    series = simulate_series(TRUTH, Design(days=3, persons=60), seed)
    traits = np.random.default_rng([seed, 1]).normal(0, TRAIT_SD, (len(series.persons), TRUTH.size))
    return replace(series, values=series.values + traits[series.person])


def noisy(seed: int) -> Series:
    series = one_person(seed)
    errors = np.random.default_rng([seed, 2]).normal(0, ERROR_SD, series.values.shape)
    return replace(series, values=series.values + errors)


CASES: dict[str, tuple[Callable[[int], Series], FitOptions]] = {
    "One person, 30 days": (partial(one_person, days=30), FitOptions()),
    "One person, 100 days": (one_person, FitOptions()),
    "Panel with traits": (panel, FitOptions()),
    "The same, traits left out": (panel, FitOptions(traits=False)),
    "Measurement error": (noisy, FitOptions(measurement_error=True)),
    "The same, error left out": (noisy, FitOptions()),
}


def refit(case: str, seed: int) -> Estimate | None:
    simulated, options = CASES[case]
    fit = fit_series(simulated(seed), options)
    return Estimate.of(fit.model) if fit.converged and fit.identified else None


def table_row(case: str, refits: int) -> list[str]:
    estimates = [each for each in map_in_parallel(partial(refit, case), range(refits)) if each]
    found = recovery(TRUTH.drift, estimates, refits)
    return [
        case,
        f"{len(estimates)}/{refits}",
        f"{np.diag(found.bias).mean():+.3f}",
        f"{np.abs(found.bias[~np.eye(TRUTH.size, dtype=bool)]).max():.3f}",
        f"{found.sd.mean():.3f}",
        f"{found.coverage.mean():.1%}",
        f"{found.coverage.min():.0%}–{found.coverage.max():.0%}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--refits", type=int, default=100, help="for each case (default: 100)")
    refits = parser.parse_args().refits
    header = ["Case", "Usable", "Mean bias, auto-effects", "Largest bias, cross-effects", "Mean SD"]
    print("|", " | ".join([*header, "Coverage", "By entry"]), "|")
    print("|---" + "|--:" * 6 + "|")
    for case in CASES:
        print("|", " | ".join(table_row(case, refits)), "|", flush=True)


if __name__ == "__main__":
    main()
