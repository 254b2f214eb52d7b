"""A measure in two models, or its change in two pairs of models: how it differs, and how surely."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctdash.analysis.bands import (
    Band,
    drift_draws,
    drift_errors,
    normal_band,
    over_draws,
    overall_p,
    percentiles,
)
from ctdash.analysis.dynamics import own_half_lives
from ctdash.analysis.transition import lagged, total
from ctdash.model import Array, Model, TooLargeError
from ctdash.model.inputs import Input
from ctdash.model.limits import MAX_DRAW_CELLS

# Of a stack of one model's drift matrices, and the positions of the shared variables in it.
Measure = Callable[[Array, list[int]], Array]

_FEWEST_PAIRS = 1000
_ROLES = ("first", "second", "first’s earlier model", "second’s earlier model")


@dataclass(frozen=True, eq=False)
class Difference:
    """One measure on each side, `second − first`, and the 95% band of that. Indexing it indexes all."""

    first: Array
    second: Array
    difference: Array
    band: Band | None

    def __getitem__(self, index: Any) -> Difference:
        band = self.band and self.band[index]
        return Difference(self.first[index], self.second[index], self.difference[index], band)

    @property
    def is_clear(self) -> NDArray[np.bool_]:
        """Where there is a difference, and an interval that excludes zero."""
        return (self.difference != 0) & (~self.band.holds_zero if self.band else False)

    def columns(self) -> dict[str, Array]:
        values = {"first": self.first, "second": self.second, "difference": self.difference}
        return values | (self.band.columns("difference") if self.band else {})

    def by_cause(self) -> dict[str, Array]:
        """The columns of matrices, indexed [..., cause, outcome] as tables list them."""
        return {name: values.mT for name, values in self.columns().items()}


def mean_difference(phase: Input) -> Difference:
    """Of the plain means of a phase that has them. All is 0 for a variable that has none."""
    assert phase.means
    first, second, lower, upper = np.array([each or np.zeros(4) for each in phase.means]).T
    return Difference(first, second, second - first, Band(lower, upper))


@dataclass(frozen=True, eq=False)
class Sides:
    """Aligned models, and the variables that they share.

    Attributes:
        models: the first and the second; then, if each side is a change, the model that each changed from.
    """

    models: tuple[Model, ...]
    variables: tuple[str, ...]

    @property
    def paired(self) -> bool:
        """Whether any two of the models were drawn together."""
        return len(set(self._leaders)) < len(self.models)

    def drift(self) -> Difference:
        if self.draws is not None:
            return self.estimated(among, percentiles(self.drawn(self.draws, among)))
        found = self.estimated(among, None)
        return (
            found
            if self._errors is None
            else replace(found, band=normal_band(found.difference, self._errors))
        )

    def estimated(self, measure: Measure, band: Band | None) -> Difference:
        pairs = zip(self.models, self._shared, strict=True)
        return _difference([measure(model.drift, kept) for model, kept in pairs], band)

    def drawn(self, rows: Array, measure: Measure) -> Array:
        """The difference in each of these rows of `draws`."""
        sizes = [model.size for model in self.models]
        parts = zip(
            np.split(rows, np.cumsum(np.square(sizes))[:-1], axis=1), sizes, self._shared, strict=True
        )
        return _change(*_sides([measure(part.reshape(-1, p, p), kept) for part, p, kept in parts]))

    def levels(self) -> tuple[Difference | None, float | None]:
        """In scores, with the overall p."""
        pairs = zip(self.models, self._shared, strict=True)
        sets = [model.level_draws[:, kept] for model, kept in pairs if model.level_draws is not None]
        if len(sets) < len(self.models):
            return None, None
        drawn = _change(*_sides(self._side_by_side(sets)))
        return _difference([each.mean(axis=0) for each in sets], percentiles(drawn)), overall_p(drawn)

    def dynamics_p(self) -> float | None:
        """Of all lagged effects at one typical interval. Data pin these down far better than the drift."""
        if self.draws is None:
            return None
        at = np.array([self._typical_interval()])

        def effects(drift: Array, kept: list[int]) -> Array:
            return among(lagged(drift, at), kept)

        try:
            return overall_p(over_draws(lambda rows: self.drawn(rows, effects), self.draws))
        except TooLargeError:
            return None

    @cached_property
    def draws(self) -> Array | None:
        """In each row, a flattened draw of each model's drift. None unless all have draws or a covariance."""
        if any(map(_lacks_draws, self.models)):
            return None
        # Different seeds: with the same, two fits' errors would cancel and the bands be far too narrow.
        sets = [drift_draws(model, seed=seed) for seed, model in enumerate(self.models)]
        return np.hstack(
            self._side_by_side([each.reshape(len(each), -1) for each in sets if each is not None])
        )

    def note(self) -> str:
        """What the intervals assume, or why there are none."""
        if self._errors is None:
            who = self._who_has_no(lambda model: drift_errors(model) is None)
            return f"There are no intervals: {who} draws, covariance or standard errors of the estimates."
        if self.paired and self.draws is not None:
            some = "the models" if len(set(self._leaders)) == 1 else "some of the models"
            basis = f"allow for {some} coming from one analysis, and for any people that they share"
        else:
            basis = "assume independent fits, such as two groups, or two separate periods of one person"
        assumed = f"The 95% intervals {basis}. They are not corrected for the number of effects compared."
        if self.draws is not None:
            return assumed
        return (
            f"{assumed} They come from standard errors, which give none for lagged effects or centrality, and no "
            f"overall answer: {self._who_has_no(_lacks_draws)} draws or covariance of the estimates."
        )

    @cached_property
    def _shared(self) -> list[list[int]]:
        return [[model.variables.index(name) for name in self.variables] for model in self.models]

    @cached_property
    def _errors(self) -> Array | None:
        """The standard errors of the drift's differences, if the models are independent."""
        pairs = zip(map(drift_errors, self.models), self._shared, strict=True)
        errors = [among(each, kept) for each, kept in pairs if each is not None]
        return np.hypot.reduce(errors) if len(errors) == len(self.models) else None

    def _who_has_no(self, lacks: Callable[[Model], bool]) -> str:
        lacking = [role for role, model in zip(_ROLES, self.models, strict=False) if lacks(model)]
        if len(lacking) < len(self.models):
            return f"the {lacking[0]} has no"
        return "neither model has" if len(self.models) == 2 else "no model has"

    @property
    def _leaders(self) -> list[int]:
        """For each model, the position of the first one that it was drawn together with, or else its own."""
        keys = [
            (model.pairing, len(model.draws)) if model.pairing and model.draws is not None else k
            for k, model in enumerate(self.models)
        ]
        return [keys.index(key) for key in keys]

    def _side_by_side(self, sets: list[Array]) -> list[Array]:
        """Equally many draws of each model: in step if they were drawn together, and else unrelated."""
        if len(set(self._leaders)) == 1:
            return sets
        most = 2 * MAX_DRAW_CELLS // sum(model.drift.size for model in self.models)
        count = min(max(_FEWEST_PAIRS, *map(len, sets)), most)
        pairs = zip(sets, self._leaders, strict=True)
        return [each[_shuffled(len(each), count, leader + 2)] for each, leader in pairs]

    def _typical_interval(self) -> float:
        """The median own half-life. Where nothing fades, the time in which the strongest effect acts."""
        pairs = zip(self.models, self._shared, strict=True)
        drifts = np.stack([among(model.drift, kept) for model, kept in pairs])
        lives = own_half_lives(drifts)
        lives = lives[np.isfinite(lives)]
        return float(np.median(lives) if len(lives) else 1 / (np.abs(drifts).max() or 1))


def among(matrices: Array, kept: list[int]) -> Array:
    return matrices.take(kept, axis=-2).take(kept, axis=-1)


def _lacks_draws(model: Model) -> bool:
    return model.draws is None and model.covariance is None


def _difference(values: Sequence[Array], band: Band | None) -> Difference:
    first, second = _sides(values)
    return Difference(first, second, _change(first, second), band)


def _sides(values: Sequence[Array]) -> tuple[Array, Array]:
    """From a value for each model."""
    first, second, *before = values
    return (_change(before[0], first), _change(before[1], second)) if before else (first, second)


@np.errstate(over="ignore", invalid="ignore")
def _change(first: Array, second: Array) -> Array:
    """Exactly 0 where the two differ only by rounding, as after a change of units."""
    return total(np.moveaxis(np.stack([second, -first]), 0, -1))


def _shuffled(size: int, count: int, seed: int) -> NDArray[np.intp]:
    """`count` positions below `size`, each about equally often, in random order."""
    random = np.random.default_rng(seed)
    return random.permutation(np.resize(random.permutation(size), count))
