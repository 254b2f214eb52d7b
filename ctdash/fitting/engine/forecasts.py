"""Each row as a model expects it from the person's earlier rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ctdash.analysis.transition import chunks
from ctdash.fitting.engine.clock import Clock
from ctdash.fitting.engine.layout import Layout, Units
from ctdash.fitting.engine.problem import Problem, course_terms, timeline_of
from ctdash.fitting.engine.steps import Steps
from ctdash.fitting.engine.transitions import Transition
from ctdash.fitting.options import FitOptions
from ctdash.model import Array
from ctdash.model.series import Series


@dataclass(frozen=True, eq=False)
class Forecaster:
    """A fitted model without its data. A score is `origins + scales·scaled value`.

    Attributes:
        estimate, draws: [vector, parameter]. Without a posterior, the draws are the estimate.
    """

    layout: Layout
    estimate: Array
    draws: Array
    options: FitOptions
    transition: Transition | None
    clock: Clock
    units: Units
    origins: Array
    scales: Array

    @classmethod
    def of(cls, problem: Problem, estimate: Array, draws: Array | None = None) -> Self:
        units, sds = problem.units, problem.raw_sds
        vectors = estimate, estimate if draws is None else draws
        model = problem.layout, *vectors, problem.options, problem.transition, problem.clock
        return cls(*model, units, problem.raw_means + sds * units.centre, sds * units.scales)

    def __call__(self, series: Series, averaged: bool = False) -> tuple[Array, Array]:
        """The mean [row, variable] and the covariance of the scores: by the estimate, or over the draws."""
        vectors = self.draws if averaged else self.estimate
        moments, (n, p) = self.clock.read(series), series.values.shape
        values, terms = (series.values - self.origins) / self.scales, course_terms(self.layout, moments)
        timeline = timeline_of(series, moments.times, self.options, self.units, self.transition)
        opens, total, squares = series.is_first, np.zeros((n, p)), np.zeros((n, p, p))
        if self.options.method == "ml" and not self.options.measurement_error and not self.options.traits:
            # A complete row then says all that the past can, so what follows it is a chain of its own.
            opens[1:] |= ~np.isnan(values[:-1]).any(axis=1)
        for part in chunks(len(vectors), n * p * p // 32):
            systems = [self.layout.system(vector)[0] for vector in vectors[part]]
            steps = Steps(*map(np.concatenate, zip(*(timeline.steps(s)[0] for s in systems), strict=True)))
            levels = terms @ np.array([system.course for system in systems])
            errors = np.repeat([system.errors for system in systems], n, axis=0)
            rows = np.flatnonzero(np.tile(opens, len(systems)))
            means, covariances = _filter((values - levels).reshape(-1, p), steps, errors, rows)
            means = means.reshape(-1, n, p) + levels
            total += means.sum(axis=0)
            squares += covariances.reshape(-1, n, p, p).sum(axis=0) + np.einsum("kni,knj->nij", means, means)
        mean = total / len(vectors)
        covariance = squares / len(vectors) - mean[:, :, None] * mean[:, None]
        return self.origins + self.scales * mean, covariance * np.outer(self.scales, self.scales)


def _filter(values: Array, steps: Steps, errors: Array, rows: NDArray[np.intp]) -> tuple[Array, Array]:
    """A Kalman filter on (state, ξ), for all the chains that open at `rows` side by side."""
    (n, p), size = values.shape, values.shape[1] + steps.shift.shape[-1] - 1
    lengths = np.diff(rows, append=n)
    order = np.argsort(-lengths, kind="stable")
    rows, alive = rows[order], np.searchsorted(-lengths[order], -np.arange(lengths.max()))
    seen, filled, identity = ~np.isnan(values), np.nan_to_num(values), np.eye(size)
    both_seen = seen[:, :, None] & seen[:, None]
    mean, covariance = np.zeros((len(rows), size, 1)), np.tile(identity, (len(rows), 1, 1))
    mean[:, :p, 0], covariance[:, :p, :p] = filled[rows - 1], 0
    move, means, spreads = np.tile(identity, (len(rows), 1, 1)), np.empty((n, p)), np.empty((n, p, p))
    for position, count in enumerate(alive):
        at, move = rows[:count] + position, move[:count]
        move[:, :p, :p], move[:, :p, p:] = steps.phi[at], steps.shift[at, :, 1:]
        mean, covariance = move @ mean[:count], move @ covariance[:count] @ move.mT
        mean[:, :p] += steps.shift[at, :, :1]
        covariance[:, :p, :p] += steps.covariance[at]
        means[at], spreads[at] = mean[:, :p, 0], (spread := covariance[:, :p, :p] + errors[at])
        # A missing cell gets a variance of 1 and no weight.
        with_state = covariance[:, :p] * seen[at, :, None]
        gain = np.linalg.solve(np.where(both_seen[at], spread, identity[:p, :p]), with_state).mT
        mean, covariance = mean + gain @ (filled[at, :, None] - mean[:, :p]), covariance - gain @ with_state
        covariance = (covariance + covariance.mT) / 2
    return means, spreads
