"""What a fit gives."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ctdash.analysis.tidy import tidy_frame
from ctdash.fitting.options import FitOptions
from ctdash.model import Array, Model

if TYPE_CHECKING:
    import pandas as pd

    from ctdash.fitting.checks.verdict import Verdict
    from ctdash.fitting.engine.forecasts import Forecaster


@dataclass(frozen=True, eq=False)
class Parameters:
    """The free parameters, in the units of the data as fitted.

    Attributes:
        labels: such as "drift: Stress → Anxiety", "diffusion: Stress, Anxiety" or "mean: Stress".
        covariance: of the estimates; None if the information matrix is singular.
    """

    labels: tuple[str, ...]
    estimates: Array
    covariance: Array | None

    @property
    def standard_errors(self) -> Array:
        """NaN if the information matrix is singular."""
        if self.covariance is None:
            return np.full(len(self.labels), np.nan)
        return np.sqrt(np.diag(self.covariance))

    def to_frame(self) -> pd.DataFrame:
        return tidy_frame(
            {"parameter": self.labels}, {"estimate": self.estimates, "se": self.standard_errors}
        )


@dataclass(frozen=True, eq=False)
class Fit:
    """The maximum-likelihood estimate of dY = (A·Y + b) dt + G dW, measured as Y + trend·time + error.

    Everything is in the units of the data as fitted: z-scores if they were standardised. An array is None
    where the model has no such part.

    Attributes:
        options: as asked for, with `traits` and `start` resolved.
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
        verdict: whether it can be trusted, once that has been assessed.
        left_out, notes: those of the series, on a fit that comes from `ctdash.fit`.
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
    verdict: Verdict | None = None
    left_out: tuple[tuple[str, int], ...] = ()
    notes: tuple[str, ...] = ()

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

    def to_frame(self) -> pd.DataFrame:
        return self.parameters.to_frame()
