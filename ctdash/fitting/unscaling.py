"""From the optimum of a scaled problem to a `Fit` in the units of the data."""

from typing import Any

import numpy as np

from ctdash.analysis.dynamics import is_stable
from ctdash.fitting.problem import Problem
from ctdash.fitting.result import Fit, Parameters
from ctdash.fitting.search import Point
from ctdash.model import Array, InputError, Model, Profile
from ctdash.model.limits import MAX_MAGNITUDE

# Each part of the layout is reported as: a label and a field, and another pair if there is no equilibrium.
_REPORTED = {
    "drift": [("drift", "drift")],
    "diffusion": [("diffusion", "diffusion")],
    "level": [("mean", "means"), ("intercept", "intercept")],
    "traits": [("trait covariance", "trait_covariance"), ("slope covariance", "slope_covariance")],
    "initial": [("initial mean", "initial_means")],
    "initial_spread": [("initial covariance", "initial_covariance")],
    "initial_by_traits": [
        ("initial by trait covariance", "initial_by_trait_covariance"),
        ("initial by slope covariance", "initial_by_slope_covariance"),
    ],
    "errors": [("measurement variance", "measurement_variances")],
    "trend": [("trend", "trend")],
}
_SINGULAR_DRIFT = 1e10
_COMPLEX_STEP = 1e-30


def as_fit(problem: Problem, point: Point, several_optima: bool, start_note: str) -> Fit:
    drift, options = problem.layout.unpack(point.vector)["drift"], problem.options
    invertible = problem.layout.stationary or np.linalg.matrix_rank(drift, rtol=1 / _SINGULAR_DRIFT) == len(
        drift
    )
    settles = problem.layout.stationary or bool(
        invertible and options.dynamic_error and problem.transition is None and is_stable(drift)
    )
    fields = _fields(problem, point.vector, invertible)
    parameters = _parameters(problem, point, settles)
    return Fit(
        model=_model(problem, fields.pop("drift"), fields.pop("diffusion"), fields.get("means"), parameters),
        options=options,
        minus2ll=point.value + problem.offset,
        n_rows=len(problem.values),
        n_persons=len(problem.series.persons),
        converged=point.converged,
        identified=point.covariance is not None,
        several_optima=several_optima,
        parameters=parameters,
        start_note=start_note,
        trend_origin=problem.trend_origin,
        **fields,
    )


def _fields(problem: Problem, vector: Array, invertible: bool) -> dict[str, Any]:
    """The model's arrays in the units of the data as fitted. The vector may be complex."""
    layout, options, scales = problem.layout, problem.options, problem.scales
    system, column = layout.system(vector, settle=False)[0], scales[:, None]
    drift = system.drift * column / scales / problem.time_scale
    trend = system.trend * scales / problem.clock_scale
    centre = problem.centre + trend * (problem.trend_origin - problem.clock_zero)
    intercept, initial = system.intercept * column / problem.time_scale, system.initial * column
    slopes, starts = intercept[:, 1:], initial[:, 1:]
    fields = {"drift": drift, "diffusion": system.diffusion * column * scales / problem.time_scale}
    if options.intercept:
        fields["intercept"] = intercept[:, 0] - drift @ centre
    if invertible:
        equilibria = -np.linalg.solve(system.drift, system.intercept) * column
        fields["means"] = centre + equilibria[:, 0]
    if options.traits:
        fields["slope_covariance"] = slopes @ slopes.T
        if invertible:
            fields["trait_covariance"] = equilibria[:, 1:] @ equilibria[:, 1:].T
    if not layout.stationary:
        fields["initial_means"] = centre + initial[:, 0]
        fields["initial_covariance"] = system.initial_covariance * column * scales + starts @ starts.T
        if options.traits:
            fields["initial_by_slope_covariance"] = starts @ slopes.T
            if invertible:
                fields["initial_by_trait_covariance"] = starts @ equilibria[:, 1:].T
    if options.measurement_error:
        fields["measurement_variances"] = system.errors * scales**2
    if options.trend:
        fields["trend"] = trend
    return fields


def _parameters(problem: Problem, point: Point, settles: bool) -> Parameters:
    layout, names = problem.layout, problem.series.variables
    reported = {part: ways[0 if settles else -1] for part, ways in _REPORTED.items()}

    def estimates(vector: Array) -> Array:
        fields = _fields(problem, vector, settles)
        return layout.pack({part: fields.get(field) for part, (_, field) in reported.items()})

    def label(part: str, cell: Any) -> str:
        variables = [names[k] for k in (cell if part == "initial_by_traits" else cell[::-1])]
        return f"{reported[part][0]}: {(' → ' if part == 'drift' else ', ').join(variables)}"

    covariance = None
    if point.covariance is not None:
        steps = 1j * _COMPLEX_STEP * np.eye(layout.size)
        slopes = np.array([estimates(point.vector + step).imag for step in steps]) / _COMPLEX_STEP
        root = slopes.T @ np.linalg.cholesky(point.covariance)
        covariance = root @ root.T
    labels = tuple(label(part, cell) for part, free in layout.free.items() for cell in np.argwhere(free))
    return Parameters(labels, estimates(point.vector), covariance)


def _model(
    problem: Problem, drift: Array, diffusion: Array, means: Array | None, parameters: Parameters
) -> Model:
    series, p = problem.series, len(drift)
    if np.abs(drift).max() > MAX_MAGNITUDE:
        raise InputError(
            "The estimated effects are too large to hold. Standardise, use a shorter time unit, or fit a simpler model."
        )
    covariance = None
    if parameters.covariance is not None:
        free, place = np.flatnonzero(problem.layout.free["drift"]), problem.layout.places["drift"]
        covariance = np.zeros((p * p, p * p))
        covariance[np.ix_(free, free)] = parameters.covariance[place, place]
    scores = np.full(p, np.inf) if means is None else problem.raw_means + problem.raw_sds * means
    n_persons = len(series.persons)
    return Model(
        drift,
        series.variables,
        (diffusion + diffusion.T) / 2,
        covariance=covariance,
        drift_se=None if covariance is None else np.sqrt(np.diag(covariance)).reshape(p, p),
        name=series.name,
        time_unit=series.time_unit,
        origin=f"Fitted by maximum likelihood to {len(series.times):,} measurements of "
        + ("one person." if n_persons == 1 else f"{n_persons:,} persons."),
        interval_range=(series.intervals.min(), series.intervals.max()),
        level="person" if n_persons == 1 else "group",
        profiles=[
            Profile(
                mean=float(score) if abs(score) <= MAX_MAGNITUDE else None,
                sd=float(sd) if problem.options.standardize else None,
            )
            for score, sd in zip(scores, problem.raw_sds, strict=True)
        ],
    )
