"""The means and SDs that data are standardised by: their own, or those of several groups together."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctdash.fitting.options import FitOptions
from ctdash.model import Array
from ctdash.model.series import Series


@dataclass(frozen=True)
class CommonScale(FitOptions):
    """Options that standardise by these `means` and `sds`, so that the effects of groups can be compared."""

    means: tuple[float, ...] = ()
    sds: tuple[float, ...] = ()


def common_scale(groups: Iterable[Series], options: FitOptions) -> CommonScale:
    values = np.ma.masked_invalid(np.vstack([series.values for series in groups]))
    # An empty or constant variable stays as it is, for the fit to refuse by name.
    means, sds = values.mean(axis=0).filled(0), values.std(axis=0, ddof=1).filled(0)
    scale: dict[str, Any] = {"means": tuple(means.tolist()), "sds": tuple(sd or 1.0 for sd in sds.tolist())}
    return CommonScale(**vars(options) | scale)


def standard_scale(series: Series, options: FitOptions) -> tuple[Array, Array]:
    """The raw score is the first plus the second times the value as fitted."""
    if not options.standardize:
        return np.zeros(len(series.variables)), np.ones(len(series.variables))
    if isinstance(options, CommonScale):
        return np.array(options.means), np.array(options.sds)
    return np.nanmean(series.values, axis=0), np.nanstd(series.values, axis=0, ddof=1)


def centred(values: Array, person: NDArray[np.intp]) -> Array:
    """[row, variable], less each person's mean. Missing values stay missing."""
    firsts = np.flatnonzero(np.diff(person, prepend=-1))
    counts = np.add.reduceat(np.isfinite(values), firsts, dtype=int)
    return values - (np.add.reduceat(np.nan_to_num(values), firsts) / np.maximum(counts, 1))[person]
