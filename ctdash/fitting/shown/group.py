"""What a pooled fit shows about its persons, beside the typical one's model."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from ctdash.analysis.bands import Estimated
from ctdash.analysis.comparing.contrasts import Contrast
from ctdash.model import Array, DataFrame, Model
from ctdash.model.display import Tabular
from ctdash.model.saved.cohort import Cohort
from ctdash.tidy import tidy_frame


@dataclass(frozen=True, eq=False, repr=False)
class Variation(Tabular):
    """How much the members of a group differ, beyond what any predictors explain.

    Attributes:
        drift: [outcome, cause], the SD of each effect over members: two thirds lie within it of the typical one.
            Persons are first put on the typical one's SDs.
        chances: that they differ at all, in their "rates", "links" and, for persons, "levels".
    """

    variables: tuple[str, ...]
    drift: Estimated
    chances: dict[str, float]

    def to_frame(self) -> DataFrame:
        columns = {"sd": self.drift.value, **self.drift.columns("sd")}
        return tidy_frame(
            {"from": self.variables, "to": self.variables}, {k: v.T for k, v in columns.items()}
        )


@dataclass(frozen=True, eq=False, repr=False)
class Group(Tabular):
    """Drifts and SDs are in the units of the typical person's model, and levels in the data's own scores.

    Attributes:
        rows: [person], how many each has.
        levels, sds: [person, variable], the mean of each one's answers, and the model's SD of their reports around it.
            The level is NaN for an item that the person never answered.
        steady: [person, variable], where the answers never or hardly varied. Those items have no links.
        spreads: [person, variable], the stationary SDs, which leave out the momentary part.
        drifts: [person, outcome, cause].
        draws: [person, draw, outcome, cause], a few for overviews. `Fit.persons` has many more.
        level_sds: [variable], the SD of the levels over persons.
        between: [variable, variable], the partial correlations of the persons' levels.
        contrasts: for each predictor, each category against the first, or for a number one SD above its
            mean against one below.
        cohort: the group as a prior for a new person; None with too few persons for any item, or with effects fixed at 0.
    """

    variables: tuple[str, ...]
    persons: tuple[str, ...]
    rows: np.ndarray
    levels: Array
    sds: Array
    steady: np.ndarray
    spreads: Array
    drifts: Array
    draws: Array
    variation: Variation
    level_sds: Estimated
    between: Estimated
    contrasts: tuple[Contrast, ...]
    cohort: Cohort | None
    time_unit: str | None

    def to_frame(self) -> DataFrame:
        """One row for each person and effect, with the level of its cause."""
        return tidy_frame(
            {"person": self.persons, "from": self.variables, "to": self.variables},
            {"drift": self.drifts.mT, "level": np.broadcast_to(self.levels[..., None], self.drifts.shape)},
        )


@dataclass(frozen=True, eq=False)
class PersonModels(Mapping[str, Model]):
    """By id, which may also be given as a number. Each model is made when it is first asked for."""

    ids: tuple[str, ...]
    make: Callable[[int], Model]
    _made: dict[str, Model] = field(default_factory=dict, repr=False)

    def __getitem__(self, id: object) -> Model:
        key = str(int(id) if isinstance(id, float) and id.is_integer() else id)
        if key not in self._made:
            if key not in self.ids:
                raise KeyError(id)
            self._made[key] = self.make(self.ids.index(key))
        return self._made[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self.ids)

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<the models of {len(self):,} persons, by id>"
