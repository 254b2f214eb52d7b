"""Standardising several groups by one mean and SD, so that their effects can be compared."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ctdash.fitting.options import FitOptions
from ctdash.fitting.result import Fit
from ctdash.model import Profile
from ctdash.model.series import Series


@dataclass(frozen=True)
class CommonScale(FitOptions):
    """The options of a fit whose data were standardised by these `means` and `sds`, not by their own."""

    means: tuple[float, ...] = ()
    sds: tuple[float, ...] = ()

    def scaled(self, series: Series) -> Series:
        return replace(series, values=(series.values - self.means) / self.sds)

    def labelled(self, fit: Fit) -> Fit:
        """A plain fit of a `scaled` series, with the scale that leads back to the raw scores."""
        profiles = (
            replace(profile, mean=None if profile.mean is None else mean + sd * profile.mean, sd=sd)
            for profile, mean, sd in zip(fit.model.profiles, self.means, self.sds, strict=True)
        )
        options = replace(self, traits=fit.options.traits, start=fit.options.start, zeros=fit.options.zeros)
        return replace(fit, options=options, model=replace(fit.model, profiles=tuple(profiles)))


def common_scale(groups: Iterable[Series], options: FitOptions) -> CommonScale:
    values = np.ma.masked_invalid(np.vstack([series.values for series in groups]))
    # An empty or constant variable stays as it is, for the fit to refuse by name.
    means, sds = values.mean(axis=0).filled(0), values.std(axis=0, ddof=1).filled(0)
    scale: dict[str, Any] = {"means": tuple(means.tolist()), "sds": tuple(sd or 1.0 for sd in sds.tolist())}
    return CommonScale(**vars(options) | scale)


def as_fitted(fit: Fit, series: Series) -> tuple[Fit, Series]:
    """The pair as `fit_series` made and saw it, which is what residuals and a second fit need."""
    if not isinstance(fit.options, CommonScale):
        return fit, series
    model = replace(fit.model, profiles=(Profile(),) * fit.model.size)
    return replace(fit, model=model, options=replace(fit.options, standardize=False)), fit.options.scaled(
        series
    )
