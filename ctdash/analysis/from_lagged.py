"""What comes with a lagged matrix, carried into continuous time: its uncertainty and its residuals.

Each function takes a model whose drift was converted from Φ at `model.lagged_interval`, and says what it did
in the model's caveats.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from ctdash.analysis import conversions
from ctdash.analysis.bands import drift_draws
from ctdash.analysis.transition import lagged
from ctdash.model import Array, InputError, Model
from ctdash.model.arrays import as_covariance, as_finite
from ctdash.model.edits import WITHOUT_DRAWS, inputs_without_draws
from ctdash.model.limits import MAX_DIFFUSION_SOLVED_VARIABLES
from ctdash.model.model import as_draws
from ctdash.model.numbers import percent

ABOUT_UNCERTAINTY = "The lagged matrix’s "
ABOUT_RESIDUALS = "The residual covariance "
_ROUNDING = 1e-9
_NOTABLE_SHARE = 0.025  # One tail of a 95% interval.


def as_estimated(model: Model) -> Model:
    """Φ and its standard errors in the place of the drift's, to hold a second file against."""
    phi = lagged(model.drift, np.array([_interval(model)]))[0]
    # An effect that was fixed at 0 comes back as rounding noise.
    phi = np.where(np.abs(phi) <= _ROUNDING * np.abs(phi).max(), 0.0, phi)
    return Model(phi, model.variables, drift_se=model.lagged_se)


def with_lagged_draws(model: Model, draws: Array) -> Model:
    """Each draw of Φ is converted by itself."""
    draws = as_draws(draws, model.size)
    drifts = conversions.drifts_from_lagged(draws, _interval(model))
    lost = len(draws) - len(drifts)
    counts = f"{lost:,} of {len(draws):,} {'has' if lost == 1 else 'have'} no drift matrix"
    if lost > len(drifts) or len(drifts) < 2:
        raise InputError(
            f"Of its draws, {counts}, so the rest would give false bands. Fit the raw data instead."
        )
    note = (
        f"{counts} and {'is' if lost == 1 else 'are'} left out, so the bands take for granted that one exists."
        if lost
        else f"all {len(draws):,} have a drift matrix."
    )
    errors = {"drift_se": drifts.std(axis=0, ddof=1), "lagged_se": draws.std(axis=0, ddof=1)}
    return _with_uncertainty(model, f"draws were converted: {note}", draws=drifts, **errors)


def with_lagged_covariance(model: Model, covariance: Array) -> Model:
    """`covariance` is that of Φ's cells, taken row by row."""
    covariance = as_covariance(covariance, "The covariance of the estimates", model.size**2)
    converted, doubt = _by_delta_method(model, covariance)
    return _with_uncertainty(
        model,
        f"covariance of the estimates was converted by the delta method.{doubt}",
        covariance=converted,
        drift_se=_errors(converted, model),
        lagged_se=_errors(covariance, model),
    )


def with_lagged_errors(model: Model, errors: Array) -> Model:
    """Gives intervals on cells only, as a drift's standard errors do."""
    _require_solvable(model)
    errors = as_finite(errors, "The matrix of standard errors", model.drift.shape)
    converted, doubt = _by_delta_method(model, np.diag(errors.ravel() ** 2))
    return _with_uncertainty(
        model,
        "standard errors were converted as if its estimates were uncorrelated, so the intervals are rough."
        + doubt,
        drift_se=_errors(converted, model),
        lagged_se=errors,
    )


def with_residual_covariance(model: Model, residual: Array) -> Model:
    """The diffusion is the one that builds up this covariance over the interval."""
    residual = as_covariance(residual, "The residual covariance", model.size)
    diffusion = conversions.diffusion_from_residual(model.drift, residual, _interval(model))
    caveats = tuple(caveat for caveat in model.caveats if not caveat.startswith(ABOUT_RESIDUALS))
    return replace(model, diffusion=diffusion, caveats=caveats)


def _interval(model: Model) -> float:
    if model.lagged_interval is None:
        raise InputError(
            "This belongs to a lagged matrix, and the model was not opened as one. Give its diffusion instead."
        )
    return model.lagged_interval


def _errors(covariance: Array, model: Model) -> Array:
    return np.sqrt(np.diag(covariance)).reshape(model.drift.shape)


def _require_solvable(model: Model) -> None:
    if model.size > MAX_DIFFUSION_SOLVED_VARIABLES:
        raise InputError(
            f"Past {MAX_DIFFUSION_SOLVED_VARIABLES} variables, only draws can be converted. Give those."
        )


def _by_delta_method(model: Model, covariance: Array) -> tuple[Array, str]:
    """The covariance of the drift's cells, and a warning if plausible Φ often have no drift at all."""
    _require_solvable(model)
    slopes = conversions.drift_slopes(model.drift, _interval(model))
    converted = slopes @ covariance @ slopes.T
    # A covariance that was printed with few decimals can leave a variance just below 0.
    varies = np.diag(converted) > 0
    converted = np.where(np.outer(varies, varies), (converted + converted.T) / 2, 0.0)
    share = 0.0
    if covariance.any():
        plausible = drift_draws(replace(as_estimated(model), covariance=covariance))
        assert plausible is not None
        share = 1 - float(conversions.has_drift(np.linalg.eigvals(plausible)).mean())
    doubt = f" Of the lagged matrices that are plausible, {percent(share)} have no drift matrix at all."
    return converted, doubt if share >= _NOTABLE_SHARE else ""


def _with_uncertainty(model: Model, note: str, **fields: Any) -> Model:
    caveats = [caveat for caveat in model.caveats if not caveat.startswith(ABOUT_UNCERTAINTY)]
    cleared: dict[str, Any] = WITHOUT_DRAWS | {"covariance": None, "chance_of_links": None}
    return replace(
        model,
        **cleared | fields,
        inputs=inputs_without_draws(model),
        caveats=(*caveats, ABOUT_UNCERTAINTY + note),
    )
