"""How the levels and the lingering move over one long diary: a fit of each of several overlapping windows."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ctdash.analysis.bands import Estimated, percentiles
from ctdash.fitting.bayes import fit_bayes
from ctdash.fitting.influences import usable_influences
from ctdash.fitting.options import FitOptions
from ctdash.model import Array, DataFrame, InputError
from ctdash.model.display import Tabular
from ctdash.model.series import Series
from ctdash.parallel import Progress, map_in_parallel
from ctdash.tidy import tidy_frame

WINDOW_ROWS, _MOST_WINDOWS = 100, 10
FEWEST_ROWS = 2 * WINDOW_ROWS


@dataclass(frozen=True, eq=False, repr=False)
class Lingering(Tabular):
    """Neighbouring windows share about half of their reports, so they are not independent.

    Attributes:
        rows: the number of reports in each window.
        elapsed: [window, (first, middle, last)], the times of its reports since the diary's first.
        dates: the same as dates, if the diary has them.
        level: [window, variable], the average in it, in the data's own scores.
        half_life: [window, variable], in which a change fades by half if the others stay put.
        skipped: how many more windows could not be fitted.
    """

    variables: tuple[str, ...]
    time_unit: str | None
    rows: int
    elapsed: Array
    dates: NDArray[np.datetime64] | None
    level: Estimated
    half_life: Estimated
    skipped: int

    def to_frame(self) -> DataFrame:
        axes = {"window": range(1, len(self.elapsed) + 1), "variable": self.variables}
        ends = (self.elapsed if self.dates is None else self.dates).repeat(len(self.variables), axis=0)
        columns = {
            "start": ends[:, 0],
            "end": ends[:, 2],
            "level": self.level.value,
            **self.level.columns("level"),
        }
        return tidy_frame(
            axes, columns | {"half_life": self.half_life.value, **self.half_life.columns("half_life")}
        )


def moving_lingering(series: Series, options: FitOptions, progress: Progress | None = None) -> Lingering:
    """Each window allows for the events and conditions that vary in it, but not for phases."""
    if len(series.persons) > 1:
        raise InputError("The lingering over time is of one person. Keep only one person’s rows.")
    if (n := len(series.times)) < FEWEST_ROWS:
        raise InputError(
            f"The lingering over time takes at least {FEWEST_ROWS} reports, and this diary has {n}."
        )
    if options.chosen_method == "ml":
        raise InputError(
            "The lingering over time needs the default method, whose priors steady short windows."
        )
    rows = max(WINDOW_ROWS, -(-2 * n // (_MOST_WINDOWS + 1)))
    firsts = np.linspace(0, n - rows, min(round(2 * n / rows) - 1, _MOST_WINDOWS)).round().astype(int)
    windows = (series.rows(slice(first, first + rows)) for first in firsts)
    outcomes = map_in_parallel(partial(_attempt, options=options), windows, progress)
    fitted = [each for each in outcomes if not isinstance(each, str)]
    if len(fitted) < 2:
        raise InputError(
            f"Too few stretches can be fitted. {next(each for each in outcomes if isinstance(each, str))}"
        )
    marks = firsts[[not isinstance(each, str) for each in outcomes], None] + [0, rows // 2, rows - 1]
    level, half_life = (Estimated(*each) for each in np.stack(fitted, axis=2))
    dates = None if series.dates is None else series.dates[marks]
    elapsed, skipped = series.times[marks] - series.times[0], len(outcomes) - len(fitted)
    return Lingering(series.variables, series.time_unit, rows, elapsed, dates, level, half_life, skipped)


def _attempt(window: Series, options: FitOptions) -> Array | str:
    """[(level, half-life), (lower, upper, value), variable], or why there is no fit."""
    try:
        fit = fit_bayes(_with_usable_inputs(window, options), options)
    except InputError as error:  # An item that never moved in these weeks, say.
        return str(error)
    assert fit.findings is not None and fit.model.level_draws is not None
    level, time = percentiles(fit.model.level_draws), fit.findings.half_life
    return np.array(
        [[level.lower, level.upper, fit.model.level_draws.mean(axis=0)], [time.lower, time.upper, time.value]]
    )


def _with_usable_inputs(window: Series, options: FitOptions) -> Series:
    usable, columns = replace(window, exposures=()), list[str]()
    for column in dict.fromkeys(each.column for each in window.exposures if each.kind != "phase"):
        tried = tuple(each for each in window.exposures if each.column in (*columns, column))
        with suppress(InputError):
            usable = usable_influences(replace(window, exposures=tried), options)
            columns.append(column)
    return usable
