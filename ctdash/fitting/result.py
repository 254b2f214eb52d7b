"""What a fit gives."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ctdash.analysis.bands import Band
from ctdash.analysis.comparing.contrasts import Contrast
from ctdash.fitting.options import FitOptions
from ctdash.fitting.shown.group import Group, PersonModels
from ctdash.model import Array, DataFrame, InputError, Model
from ctdash.model.display import Pictured, Tabular
from ctdash.model.series import Series
from ctdash.tidy import tidy_frame

if TYPE_CHECKING:
    from ctdash.fitting.engine.forecasts import Forecaster
    from ctdash.fitting.shown.findings import Findings
    from ctdash.fitting.shown.verdict import HeldOut, Verdict
    from ctdash.readers.data import DataChoices


@dataclass(frozen=True, eq=False, repr=False)
class Parameters(Tabular):
    """The free parameters, in the units of the data as fitted.

    Attributes:
        labels: such as "drift: Stress → Anxiety", "diffusion: Stress, Anxiety" or "mean: Stress".
        covariance: of the estimates; None if the information matrix is singular.
        intervals: the 95% interval of each; None likewise.
    """

    labels: tuple[str, ...]
    estimates: Array
    covariance: Array | None
    intervals: Band | None

    @property
    def standard_errors(self) -> Array:
        """NaN if the information matrix is singular."""
        if self.covariance is None:
            return np.full(len(self.labels), np.nan)
        return np.sqrt(np.diag(self.covariance))

    def to_frame(self) -> DataFrame:
        unknown = np.full(len(self.labels), np.nan)
        band = self.intervals or Band(unknown, unknown)
        return tidy_frame(
            {"parameter": self.labels},
            {
                "estimate": self.estimates,
                "se": self.standard_errors,
                "lower": band.lower,
                "upper": band.upper,
            },
        )


@dataclass(frozen=True, eq=False, repr=False)
class Forecasts(Tabular):
    """Each usable row as expected from that person's earlier rows, in the data's own scores.

    Attributes:
        series: those rows, in the order of person and time.
        mean, covariance: [row, variable] and [row, variable, variable].
    """

    series: Series
    mean: Array
    covariance: Array

    @property
    def log_density(self) -> Array:
        """[row], of the values that are not missing."""
        seen = ~np.isnan(self.series.values)
        errors = np.where(seen, self.series.values - self.mean, 0)[..., None]
        spread = np.where(seen[:, :, None] & seen[:, None], self.covariance, np.eye(seen.shape[1]))
        squares = (errors * np.linalg.solve(spread, errors)).sum(axis=(1, 2))
        return -(squares + np.linalg.slogdet(spread).logabsdet + seen.sum(axis=1) * math.log(2 * math.pi)) / 2

    def to_frame(self) -> DataFrame:
        series, sds = self.series, np.sqrt(self.covariance.diagonal(axis1=1, axis2=2))
        frame = tidy_frame(
            {"time": series.times if series.dates is None else series.dates, "variable": series.variables},
            {"value": series.values, "mean": self.mean, "sd": sds},
        )
        frame.insert(0, "person", np.array(series.persons)[series.person].repeat(len(series.variables)))
        return frame


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Pictured):
    """The estimate of dY = (A·Y + b) dt + G dW, reported as Y + the course of the level + a momentary part.

    Everything is in the units of the data as fitted: z-scores if they were standardised. An array is None
    where the model has no such part.

    Attributes:
        model: with `draws` and `momentary` by the default method, or a `covariance` by maximum likelihood.
        options: as asked for, with `method`, `traits` and `start` resolved.
        minus2ll: at the estimate. Only maximum likelihood minimises it, so compare AIC and BIC only there.
        converged: whether the search ended at an optimum.
        identified: whether the information matrix is not singular. If it is, there are no standard errors.
        several_optima: whether different starting values led to different optima. This is the best one.
        start_note: for a panel, which start was chosen and why.
        means: the equilibrium −A⁻¹·b, on average over persons; None if the drift is singular.
        intercept: b, on average over persons.
        trend: the change in level per unit of time, counted from `trend_origin`.
        trait_covariance: of the persons' equilibria; None also if the drift is singular.
        initial_means, initial_covariance: of a free first state.
        initial_by_trait_covariance: [first state, equilibrium].
        slope_covariance: of the persons' intercepts b, the slopes of a dual change model.
        initial_by_slope_covariance: [first state, intercept].
        trend_origin: the time at which the trend adds nothing: the origin, or else the earliest time.
        findings, held_out: what the data show, and how well their last quarter is forecast; with priors only.
            A pooled fit has no `held_out`.
        length_needed: the multiple of these data that would show a link in half of the cases, if there is any.
        group: how the persons differ, where they are pooled. The model is then the typical person's.
        contrasts: of each phase against the first.
        own_share: with a cohort, how much of the "levels", "rates" and "links" comes from the person's own diary,
            from 0 to 1.
        verdict: whether it can be trusted, once that has been assessed.
        n_rows, left_out: how many rows were used, and (reason, rows) for those that were not.
        notes, choices: how the data was read.
        unusable: by id, why a person was left out.
    """

    model: Model
    options: FitOptions
    minus2ll: float
    n_rows: int
    n_persons: int
    converged: bool
    identified: bool
    several_optima: bool
    parameters: Parameters
    forecaster: Forecaster
    start_note: str = ""
    means: Array | None = None
    intercept: Array | None = None
    trend: Array | None = None
    measurement_variances: Array | None = None
    trait_covariance: Array | None = None
    initial_means: Array | None = None
    initial_covariance: Array | None = None
    initial_by_trait_covariance: Array | None = None
    slope_covariance: Array | None = None
    initial_by_slope_covariance: Array | None = None
    trend_origin: float = 0.0
    findings: Findings | None = None
    held_out: HeldOut | None = None
    length_needed: float | None = None
    group: Group | None = None
    own_model: Callable[[int], Model] | None = field(default=None, repr=False)
    contrasts: tuple[Contrast, ...] = ()
    own_share: dict[str, float] | None = None
    verdict: Verdict | None = None
    choices: DataChoices | None = None
    left_out: tuple[tuple[str, int], ...] = ()
    notes: tuple[str, ...] = ()
    unusable: dict[str, str] = field(default_factory=dict)

    @property
    def method(self) -> str:
        return self.options.chosen_method

    @property
    def chance_of_links(self) -> float | None:
        """That any variable acts on another. Maximum likelihood gives none."""
        return self.model.chance_of_links

    @cached_property
    def persons(self) -> Mapping[str, Model]:
        """Each person's model, by id, made when first asked for. Where all share one, it is that one."""
        return PersonModels(tuple(self.forecaster.clock.beginnings), self._person)

    def _person(self, position: int) -> Model:
        if self.own_model is None:
            return self.model
        doubts = (self.verdict.suitability,) if self.verdict and self.verdict.suits != "good" else ()
        own = self.own_model(position)
        return replace(own, caveats=(*doubts, *own.caveats), no_advice=self.model.no_advice)

    @property
    def n_parameters(self) -> int:
        return len(self.parameters.labels)

    @property
    def aic(self) -> float:
        return self.minus2ll + 2 * self.n_parameters

    @property
    def bic(self) -> float:
        """With the number of rows as the sample size."""
        return self.minus2ll + math.log(self.n_rows) * self.n_parameters

    def to_frame(self) -> DataFrame:
        """Each free `parameter`, with its `estimate`, its `se` and its 95% interval from `lower` to `upper`.

        By the default method these are the SD and the percentiles of the posterior's draws; for a pooled fit, of
        the typical person. A variance that the data hardly inform can be estimated below its interval.

        By maximum likelihood the interval is the estimate ± 1.96 standard errors; for a variance, the square of
        that interval for its SD. With several persons it is clustered by person, like every interval and band,
        while `se` stays the classical one that other programs print. All three are NaN unless `identified`.
        """
        return self.parameters.to_frame()

    def predict(self, frame: DataFrame | str | os.PathLike[str] | Series) -> Forecasts:
        """For any rows of the fitted persons, also later ones, in the columns that were fitted.

        Each row with a time and a value is forecast from that person's earlier rows in the frame. No odd row is
        left out, and `since`, `until` and `where` are ignored.
        """
        series = frame if isinstance(frame, Series) else self._read(frame)
        if series.variables != self.model.variables:
            raise InputError("The data has other variables than the fit. Give the columns that were fitted.")
        series = self.usable(series)
        if unknown := [person for person in series.persons if person not in self.forecaster.clock.beginnings]:
            raise InputError(f"Person “{unknown[0]}” was not fitted. Leave out their rows, or fit them too.")
        return Forecasts(series, *self.forecaster(series, averaged=True))

    def usable(self, series: Series) -> Series:
        """Without the persons who were left out of the fit, unless there are no others."""
        kept = np.array([id not in self.unusable for id in series.persons])
        return series.rows(kept[series.person]) if kept.any() and not kept.all() else series

    def _read(self, frame: DataFrame | str | os.PathLike[str]) -> Series:
        from ctdash.readers.data import to_series
        from ctdash.readers.data.tables.files import data_table

        if self.choices is None:
            raise InputError("This fit does not know its columns. Give it a Series, or use ctdash.fit.")
        return to_series(data_table(frame, None), self.choices, allow_empty=True)
