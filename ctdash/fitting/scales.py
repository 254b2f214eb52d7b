"""The means and SDs that data are standardised by: their own, or those of several groups together."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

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
    sds = np.nanstd(series.values, axis=0, ddof=1)
    return np.nanmean(series.values, axis=0), np.where(sds > 0, sds, 1.0)


class PersonMoments(NamedTuple):
    """[person, variable]: how many answers each gave, and their mean and SD. Both are 0 without any."""

    counts: NDArray[np.intp]
    means: Array
    sds: Array


def person_moments(values: Array, person: NDArray[np.intp]) -> PersonMoments:
    firsts = np.flatnonzero(np.diff(person, prepend=-1))
    counts = np.add.reduceat(np.isfinite(values), firsts, dtype=int)
    means = np.add.reduceat(np.nan_to_num(values), firsts) / np.maximum(counts, 1)
    squares = np.add.reduceat(np.nan_to_num(values - means[person]) ** 2, firsts)
    return PersonMoments(counts, means, np.sqrt(squares / np.maximum(counts, 1)))


def centred(values: Array, person: NDArray[np.intp]) -> Array:
    """[row, variable], less each person's mean. Missing values stay missing."""
    return values - person_moments(values, person).means[person]
