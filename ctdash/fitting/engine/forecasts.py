"""Each row as a model expects it from the person's earlier rows."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ctdash.analysis.transition import chunks
from ctdash.fitting.engine.blocks.course import walk_covariance
from ctdash.fitting.engine.clock import Clock
from ctdash.fitting.engine.layout import Layout, Units
from ctdash.fitting.engine.models import is_panel
from ctdash.fitting.engine.problem import Problem, course_terms, timeline_of
from ctdash.fitting.engine.transitions import Transition, transposed
from ctdash.fitting.options import FitOptions
from ctdash.model import Array
from ctdash.model.series import Series

# The fitted course misses the finest bends, which count as this share of the diary walked.
_FIRST_WALK = 0.1
# Earlier rows than so many no longer tell about the latest state.
_RECENT_ROWS = 200


@dataclass(frozen=True, eq=False)
class Forecaster:
    """A fitted model without its data. A score is `origins + scales·scaled value`.

    Attributes:
        estimate, draws: [vector, parameter]. Without a posterior, the draws are the estimate.
        of_panel: whether the slow change is that of a panel's waves.
        personal: by id, the person's own estimate [parameter] and draws, where persons are pooled.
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
    of_panel: bool
    personal: dict[str, tuple[Array, Array]] | None = None

    @classmethod
    def of(cls, problem: Problem, estimate: Array, draws: Array | None = None) -> Self:
        units, sds = problem.units, problem.raw_sds
        vectors = estimate, estimate if draws is None else draws
        model = problem.layout, *vectors, problem.options, problem.transition, problem.clock
        origins = problem.raw_means + sds * units.centre
        return cls(*model, units, origins, sds * units.scales, is_panel(problem.series, problem.options))

    def course(self, series: Series) -> Array:
        """What the estimated trend, slow change and rhythm add to each score: [row, variable]."""
        terms = course_terms(self.layout, self.clock.read(series))
        return terms @ self.layout.parts(self.estimate[0])["course"] * self.scales

    def latest(self, series: Series) -> Array:
        """The lasting part of one fitted person's last report, in scores and without the daily rhythm.

        With the forecast m, its covariance S and the momentary E, that is m + (S − E)·S⁻¹·(y − m).
        """
        series, vector = series.rows(slice(-_RECENT_ROWS, None)), self.estimate[0]
        moments, coefficients = self.clock.read(series), self.layout.parts(vector)["course"]
        course = course_terms(self.layout, moments) @ coefficients
        rows = self._rows_of(series)(vector)._replace(course=course, walk=np.zeros((len(course), 0, 0)))
        mean, spread = (each[-1] for each in _filter(rows))
        seen = ~np.isnan(rows.values[-1])
        surprise = np.linalg.solve(spread[np.ix_(seen, seen)], (rows.values[-1] - mean)[seen])
        assert moments.settings is not None
        # What an event adds only to its own report does not last either.
        events = [each.name for each in series.exposures if each.kind == "event"]
        usual = np.where(np.isin(self.clock.inputs, events), moments.settings.mean(axis=0), moments.settings)
        steady = moments._replace(phase=np.nan * moments.phase, settings=usual)
        level = course_terms(self.layout, steady)[-1] @ coefficients
        lasting = mean + (spread - rows.errors[-1])[:, seen] @ surprise - course[-1] + level
        return self.origins + self.scales * lasting

    def __call__(self, series: Series, averaged: bool = False) -> tuple[Array, Array]:
        """The mean [row, variable] and the covariance of the scores: by the estimate, or over the draws.

        A fitted slow change knows the future. So it only sets the level at a person's first row, and from
        there the level is tracked as a random walk. A panel's comes from the other persons, and is taken as it is.
        """
        n, p = series.values.shape
        if self.personal is None:
            parts = [(self._rows_of(series), self.draws if averaged else self.estimate)]
        else:
            own = (np.atleast_2d(self.personal[id][averaged]) for id in series.persons)
            parts = list(zip(map(self._rows_of, series.each_person()), own, strict=True))
        count, total, squares = len(parts[0][1]), np.zeros((n, p)), np.zeros((n, p, p))
        for part in chunks(count, n * p * p // 32):
            rows = [rows_of(vectors[k]) for k in range(count)[part] for rows_of, vectors in parts]
            means, covariances = _filter(_Rows(*map(np.concatenate, zip(*rows, strict=True))))
            total += means.reshape(-1, n, p).sum(axis=0)
            squares += (covariances + means[:, :, None] * means[:, None]).reshape(-1, n, p, p).sum(axis=0)
        mean = total / count
        covariance = squares / count - mean[:, :, None] * mean[:, None]
        return self.origins + self.scales * mean, covariance * np.outer(self.scales, self.scales)

    def _rows_of(self, series: Series) -> Callable[[Array], "_Rows"]:
        moments, first, (n, p) = self.clock.read(series), series.is_first, series.values.shape
        progress = moments.progress
        known = progress if self.of_panel else progress[first][series.person]
        terms = course_terms(self.layout, moments._replace(progress=known))
        outside = np.abs(progress - progress.clip(0, 1))
        walked = np.where(first, _FIRST_WALK + outside, np.diff(progress, prepend=0))
        timeline = timeline_of(
            series, moments.times, self.layout, self.clock, self.options, self.units, self.transition
        )
        values, opens = (series.values - self.origins) / self.scales, first.copy()
        if self.options.method == "ml" and not self.options.measurement_error and not self.options.traits:
            # A complete row then says all that the past can, so what follows it is a chain of its own.
            opens[1:] |= ~np.isnan(values[:-1]).any(axis=1)

        def rows_of(vector: Array) -> _Rows:
            system = self.layout.system(vector)[0]
            walk = None if self.of_panel else walk_covariance(self.layout, vector)
            steps = timeline.steps(system)[0]
            walks = np.zeros((n, 0, 0)) if walk is None else walked[:, None, None] * walk
            errors = np.broadcast_to(system.errors, (n, p, p))
            return _Rows(values, terms @ system.course, *steps, walks, errors, opens)

        return rows_of


class _Rows(NamedTuple):
    """The values, what the course adds to them, their `Steps`, the covariance by which the level walks (empty
    if it does not), that of the momentary part, and where a chain opens.
    """

    values: Array
    course: Array
    phi: Array
    shift: Array
    covariance: Array
    walk: Array
    errors: Array
    opens: NDArray[np.bool_]


def _filter(rows: _Rows) -> tuple[Array, Array]:
    """A Kalman filter on (state + walk, ξ, walk), for all chains side by side."""
    (n, p), q, effects = rows.values.shape, rows.walk.shape[-1], rows.shift.shape[-1] - 1
    state, traits, walk = slice(p), slice(p, p + effects), slice(p + effects, None)
    opens = np.flatnonzero(rows.opens)
    lengths = np.diff(opens, append=n)
    order = np.argsort(-lengths, kind="stable")
    opens, alive = opens[order], np.searchsorted(-lengths[order], -np.arange(lengths.max()))
    seen, filled = ~np.isnan(rows.values), np.nan_to_num(rows.values - rows.course)
    both_seen, identity, size = seen[:, :, None] & seen[:, None], np.eye(p), p + effects + q
    mean, covariance = np.zeros((len(opens), size, 1)), np.zeros((len(opens), size, size))
    mean[:, state, 0], covariance[:, traits, traits] = filled[opens - 1], np.eye(effects)
    move, means, spreads = np.tile(np.eye(size), (len(opens), 1, 1)), np.empty((n, p)), np.empty((n, p, p))
    for position, count in enumerate(alive):
        at, move = opens[:count] + position, move[:count]
        move[:, state, state], move[:, state, traits] = rows.phi[at], rows.shift[at, :, 1:]
        move[:, :q, walk] = identity[:q, :q] - move[:, :q, :q]
        mean, covariance = move @ mean[:count], move @ covariance[:count] @ transposed(move)
        mean[:, state] += rows.shift[at, :, :1]
        covariance[:, state, state] += rows.covariance[at]
        for left, right in product((slice(q), walk) if q else (), repeat=2):
            covariance[:, left, right] += rows.walk[at]
        means[at], spreads[at] = mean[:, state, 0], (spread := covariance[:, state, state] + rows.errors[at])
        # A missing cell gets a variance of 1 and no weight.
        with_state = covariance[:, state] * seen[at, :, None]
        gain = np.linalg.solve(np.where(both_seen[at], spread, identity), with_state).mT
        mean, covariance = (
            mean + gain @ (filled[at, :, None] - mean[:, state]),
            covariance - gain @ with_state,
        )
        covariance = (covariance + covariance.mT) / 2
    return means + rows.course, spreads
