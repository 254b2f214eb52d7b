"""Panels: series whose persons are measured at the same times, the waves."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctdash.analysis.sampling import require_simulable, sample_at
from ctdash.model import Array, InputError, Model
from ctdash.model.arrays import as_finite
from ctdash.model.design import as_seed
from ctdash.model.limits import MAX_MAGNITUDE
from ctdash.model.series import Series

_SAME_TIME = 1e-9  # Of the whole span: times that were added up from intervals differ by rounding.


def waves_of(series: Series) -> tuple[Array, NDArray[np.intp]]:
    """The times of the waves, and each row's wave."""
    times, which = np.unique(series.times, return_inverse=True)
    is_new = np.diff(times, prepend=-np.inf) > _SAME_TIME * (times[-1] - times[0])
    return times[is_new], (np.cumsum(is_new) - 1)[which]


def every_kth_wave(series: Series, k: int) -> Series:
    """Waves 0, k, 2k, … of the whole panel, so a person who missed one stays in step with the others."""
    _require_count(k, "The step between kept waves")
    times, wave = waves_of(series)
    if k == 1:
        return series
    if k >= len(times):
        raise InputError(
            f"The data have {len(times):,} waves, so keeping one in {k:,} leaves only the first. Keep more."
        )
    kept = wave % k == 0
    return series.rows(kept, left_out=(*series.left_out, ("a wave that was not kept", int((~kept).sum()))))


def simulate_waves(model: Model, times: Any, persons: int, seed: int = 0) -> Series:
    """A complete panel from a stable model, in which everybody starts from its usual spread."""
    times = as_finite(times, "The list of times", (-1,), MAX_MAGNITUDE**2)
    _require_count(persons, "The number of persons")
    require_simulable(model, len(times) * persons)
    person, when = np.arange(persons).repeat(len(times)), np.tile(times, persons)
    values = sample_at(model, when, person, np.random.default_rng(as_seed(seed)))
    ids = tuple(str(k + 1) for k in range(persons))
    return Series(
        model.variables, when, values, person, ids, model.time_unit, name=f"Simulated from {model.name}"
    )


def _require_count(value: Any, what: str) -> None:
    if not isinstance(value, Integral) or int(value) < 1:
        raise InputError(f"{what} must be a whole number, 1 or more.")
