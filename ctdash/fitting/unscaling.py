"""From the estimate of a scaled problem to a `Fit` in the units of the data."""

from dataclasses import replace
from typing import Any

import numpy as np

from ctdash.analysis.bands import Band, normal_band, percentiles
from ctdash.analysis.dynamics import is_stable
from ctdash.analysis.sampling import covariance_root
from ctdash.fitting.engine.blocks.course import Inputs
from ctdash.fitting.engine.blocks.matrices import StationarySpread
from ctdash.fitting.engine.forecasts import Forecaster
from ctdash.fitting.engine.layout import Listed, Parts
from ctdash.fitting.engine.models import trend_origin
from ctdash.fitting.engine.posterior.clusters import Clusters
from ctdash.fitting.engine.posterior.mixture import Drawn
from ctdash.fitting.engine.problem import Problem
from ctdash.fitting.engine.search import Point
from ctdash.fitting.result import Fit, Parameters
from ctdash.model import Array, InputError, Model, Profile
from ctdash.model.inputs import Input
from ctdash.model.limits import MAX_MAGNITUDE

_SINGULAR_DRIFT = 1e10
_COMPLEX_STEP = 1e-30
_IN_THE_MODEL = ("drift", "diffusion", "momentary", "input_effects", "input_passing")
# Covariance matrices, and a vector of variances.
_WITH_VARIANCES = (
    "diffusion",
    "trait_covariance",
    "slope_covariance",
    "initial_covariance",
    "measurement_variances",
)
# Forecasts average over this many draws.
_FORECAST_DRAWS = 40


def likelihood_fit(
    problem: Problem, point: Point, several_optima: bool, start_note: str, clusters: Clusters | None = None
) -> Fit:
    """Standard errors come from the delta method. The model's covariance, and so each interval, also uses `clusters`."""
    layout, options = problem.layout, problem.options
    drift, stationary = layout.parts(point.vector)["drift"], options.start == "stationary"
    invertible = stationary or bool(np.linalg.matrix_rank(drift, rtol=1 / _SINGULAR_DRIFT) == len(drift))
    settles = stationary or bool(
        invertible and options.dynamic_error and problem.transition is None and is_stable(drift)
    )

    def fields_at(vectors: Array) -> Parts:
        parts = layout.parts(vectors, before=StationarySpread)
        return layout.report(parts, replace(problem.units, invertible=invertible))

    fields, listed = fields_at(point.vector), layout.listed(settles)
    covariance = intervals = None
    uncertainty: dict[str, Any] = {}
    if point.covariance is not None:
        moved = fields_at(point.vector + 1j * _COMPLEX_STEP * np.eye(layout.size))
        slopes = _cells(moved, listed).imag / _COMPLEX_STEP
        of_drift = moved["drift"].imag.reshape(layout.size, -1) / _COMPLEX_STEP
        clustered = clusters.covariance(point.covariance) if clusters else point.covariance
        covariance, errors = _carried(point.covariance, slopes), np.diag(_carried(point.covariance, of_drift))
        intervals = _wald_intervals(problem, fields, listed, covariance, _carried(clustered, slopes))
        uncertainty = {
            "covariance": _carried(clustered, of_drift),
            "drift_se": np.sqrt(errors).reshape(drift.shape),
        }
    if problem.clock.inputs:
        errors = np.zeros(fields["input_effects"].shape)
        if point.covariance is not None:
            of_effects = moved["input_effects"].imag.reshape(layout.size, -1) / _COMPLEX_STEP
            errors = np.sqrt(np.diag(_carried(clustered, of_effects))).reshape(errors.shape)
        uncertainty["inputs"] = _inputs(problem, fields, None, errors)
    parameters = _parameters(problem, fields, listed, covariance, intervals)
    return _fit(
        problem,
        fields,
        _model(problem, fields, "by maximum likelihood", uncertainty),
        minus2ll=point.value + problem.offset,
        converged=point.converged,
        identified=point.covariance is not None,
        several_optima=several_optima,
        parameters=parameters,
        start_note=start_note,
        forecaster=Forecaster.of(problem, point.vector[None]),
    )


def bayes_fit(problem: Problem, drawn: Drawn) -> Fit:
    (model, fields, draws), listed = bayes_model(problem, drawn), problem.layout.listed(True)
    strain = problem.layout.parts(drawn.estimate)["strain"]
    parameter_draws = _cells(draws, listed)
    return _fit(
        problem,
        fields,
        model,
        minus2ll=problem(drawn.estimate)[0] - strain @ strain + problem.offset,
        converged=drawn.converged,
        identified=True,
        several_optima=False,
        parameters=_parameters(
            problem, fields, listed, np.cov(parameter_draws.T), percentiles(parameter_draws)
        ),
        forecaster=Forecaster.of(problem, drawn.estimate[None], drawn.mixed[:_FORECAST_DRAWS]),
    )


def bayes_model(problem: Problem, drawn: Drawn) -> tuple[Model, Parts, Parts]:
    """Also the reported fields of the estimate, and of the draws."""
    layout, units, options = problem.layout, problem.units, problem.options
    parts = layout.parts(drawn.draws)
    fields, draws = layout.report(layout.parts(drawn.estimate), units), layout.report(parts, units)
    known = {
        "draws": draws["drift"],
        "drift_se": draws["drift"].std(axis=0, ddof=1),
        "level_draws": problem.scores(parts["levels"][..., 0] + problem.terms.mean(axis=0) @ parts["course"]),
        "pairing": drawn.pairing,
        "chance_of_links": drawn.chance_of_links,
        "inputs": _inputs(problem, fields, draws),
    }
    priors = f"the cohort “{options.cohort.name}” as the prior" if options.cohort else "priors"
    return _model(problem, fields, f"with {priors} and a momentary part", known), fields, draws


def _inputs(problem: Problem, fields: Parts, drawn: Parts | None, errors: Array | None = None) -> list[Input]:
    """From the fields of the draws, or else the `errors` [input, variable] of the effects."""
    found, points = [], problem.raw_sds
    for k, exposure in enumerate(problem.series.exposures):
        draws: Any = drawn and drawn["input_effects"][:, k] * points
        description = exposure.description
        if drawn and exposure.kind == "event" and _passes(drawn["input_passing"], k):
            passing = f"Part of what goes with “{exposure.name}” is gone by the next report. Only the rest is counted."
            description["note"] = f"{passing} {exposure.note}".strip()
        effects = {
            "effect": fields["input_effects"][k] * points,
            "se": np.std(draws, axis=0, ddof=1) if errors is None else errors[k] * points,
            "draws": draws,
            "amount": float(problem.layout.block(Inputs).amounts[k]),
            "latest": float(problem.latest_settings[0, k]) * (exposure.kind != "event"),
        }
        if exposure.kind == "condition" and len(exposure.values):
            effects["extremes"] = exposure.values.min(), exposure.values.max()
        found.append(Input(**description, **effects))
    return found


def _passes(draws: Array, k: int) -> bool:
    return draws.ndim == 3 and not percentiles(draws[:, k]).holds_zero.all()


def _carried(covariance: Array, slopes: Array) -> Array:
    """Through its root, so that rounding cannot make a variance negative."""
    root = covariance_root(covariance).T @ slopes
    return root.T @ root


def _fit(problem: Problem, fields: Parts, model: Model, **found: Any) -> Fit:
    series = problem.series
    return Fit(
        model=model,
        options=problem.options,
        n_rows=len(series.times),
        n_persons=len(series.persons),
        trend_origin=trend_origin(series, problem.options),
        **{name: value for name, value in fields.items() if name not in _IN_THE_MODEL},
        **found,
    )


def _cells(fields: Parts, listed: list[Listed]) -> Array:
    return np.concatenate([fields[each.field][..., each.cells] for each in listed], axis=-1)


def _wald_intervals(
    problem: Problem, fields: Parts, listed: list[Listed], classical: Array, clustered: Array
) -> Band:
    """From the two covariances of the listed parameters.

    A variance's interval is the square of its SD's, because its own standard error vanishes as it nears 0. So do
    the persons' scores, and hence clustering may only widen that interval.
    """
    estimates, errors = _cells(fields, listed), np.sqrt(np.diag(clustered))
    band = normal_band(estimates, errors)
    is_variance = [
        each.field in _WITH_VARIANCES and cell[0] == cell[-1]
        for each in listed
        for cell in np.argwhere(each.cells)
    ]
    variance_errors = np.maximum(errors, np.sqrt(np.diag(classical)))
    excess = estimates - _floors(problem, fields, listed)
    sds = np.sqrt(np.where(excess > 0, excess, np.nan))
    of_sds = normal_band(sds, variance_errors / (2 * sds))
    lower = np.fmax(of_sds.lower, 0) ** 2
    upper = estimates - excess + of_sds.upper**2
    return Band(np.where(is_variance, lower, band.lower), np.where(is_variance, upper, band.upper))


def _floors(problem: Problem, fields: Parts, listed: list[Listed]) -> Array:
    """The tiny amounts that the likelihood adds to variances, which are all that is left where the parameters are 0."""
    layout = problem.layout
    parts = layout.parts(np.zeros(layout.size), before=StationarySpread)
    floors = layout.report(parts, replace(problem.units, invertible=False))
    return _cells({name: floors.get(name, np.zeros_like(value)) for name, value in fields.items()}, listed)


def _parameters(
    problem: Problem, fields: Parts, listed: list[Listed], covariance: Array | None, intervals: Band | None
) -> Parameters:
    def label(kind: str, cell: Any) -> str:
        variables = [problem.series.variables[k] for k in (cell if " by " in kind else cell[::-1])]
        return f"{kind}: {(' → ' if kind == 'drift' else ', ').join(variables)}"

    labels = tuple(label(each.label, cell) for each in listed for cell in np.argwhere(each.cells))
    return Parameters(labels, _cells(fields, listed), covariance, intervals)


def _model(problem: Problem, fields: Parts, how: str, uncertainty: dict[str, Any]) -> Model:
    series, drift, diffusion = problem.series, fields["drift"], fields["diffusion"]
    if np.abs(drift).max() > MAX_MAGNITUDE:
        raise InputError(
            "The estimated effects are too large to hold. Standardise, use a shorter time unit, or fit a simpler model."
        )
    means = fields.get("means", np.full(len(drift), np.inf))
    if "trend" in fields:  # The model's levels are the latest, since that is where a scenario starts.
        means = means + fields["trend"] * (series.times.max() - trend_origin(series, problem.options))
    n_persons = len(series.persons)
    scores = problem.scores((means - problem.units.centre) / problem.units.scales)
    if problem.options.method == "bayes":  # A trend that ends at a floor would carry the level past it.
        scores = scores.clip(*np.transpose([ends or (-np.inf, np.inf) for ends in series.scale_ends]))
    return Model(
        drift,
        series.variables,
        (diffusion + diffusion.T) / 2,
        momentary=fields.get("momentary"),
        name=series.name,
        time_unit=series.time_unit,
        origin=f"Fitted {how} to {len(series.times):,} measurements of "
        + ("one person." if n_persons == 1 else f"{n_persons:,} persons."),
        interval_range=(series.intervals.min(), series.intervals.max()) if len(series.intervals) else None,
        level="person" if n_persons == 1 else "group",
        levels_at=latest(problem) if "trend" in fields else "",
        profiles=[
            Profile(
                float(score) if abs(score) <= MAX_MAGNITUDE else None,
                float(sd) if problem.options.standardize else None,
                *ends or (None, None),
            )
            for score, sd, ends in zip(scores, problem.raw_sds, series.scale_ends, strict=True)
        ],
        **uncertainty,
    )


def latest(problem: Problem) -> str:
    """When the last levels held, in words."""
    series = problem.series
    if series.dates is None or len(series.persons) > 1:
        return "at the end of the data"
    day = series.dates[-1].item()
    return f"on {day.day} {day:%B %Y}"
