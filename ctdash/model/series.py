"""Repeated measurements of one person or several, ready to be fitted."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctdash.model.arrays import Array, as_array
from ctdash.model.errors import InputError
from ctdash.model.model import as_names
from ctdash.model.time_units import as_time_unit


@dataclass(frozen=True, eq=False)
class Series:
    """Rows are sorted by person, then strictly by time, and each has at least one value.

    Attributes:
        times: [row]. Plain numbers stay as they are; timestamps count from the first one in the data.
        values: [row, variable], NaN where one is missing.
        person: [row], the position in `persons`.
        persons: their ids; one empty id for data without a person column.
        left_out: (reason, number of rows), for the rows of the file that are not here.
        notes: sentences on how the file was read.
        name: of the data.
    """

    variables: tuple[str, ...]
    times: Array
    values: Array
    person: NDArray[np.intp]
    persons: tuple[str, ...] = ("",)
    time_unit: str | None = None
    left_out: tuple[tuple[str, int], ...] = ()
    notes: tuple[str, ...] = ()
    name: str = "Data"

    def __post_init__(self) -> None:
        times, values = as_array(self.times, "The times"), as_array(self.values, "The values")
        person = np.asarray(self.person, dtype=np.intp)
        if values.ndim != 2 or not times.shape == person.shape == values.shape[:1] or not len(times):
            raise InputError(
                "A series needs one time, one person and one row of values for each measurement."
            )
        if not np.isfinite(times).all() or np.isinf(values).any() or np.isnan(values).all(axis=1).any():
            raise InputError("Each row of a series needs a time and at least one finite value.")
        step = np.diff(person)
        in_order = ((step == 1) | ((step == 0) & (np.diff(times) > 0))).all()
        if not in_order or person[0] != 0 or person[-1] != len(self.persons) - 1:
            raise InputError("A series must be sorted by person, and then strictly by time.")
        names, unit = as_names(self.variables, values.shape[1]), as_time_unit(self.time_unit)
        vars(self).update(times=times, values=values, person=person, variables=names, time_unit=unit)

    @property
    def is_first(self) -> NDArray[np.bool_]:
        """Which rows are a person's first."""
        return np.diff(self.person, prepend=-1) != 0

    @property
    def intervals(self) -> Array:
        """Between each person's successive rows."""
        return np.diff(self.times)[~self.is_first[1:]]

    def rows(self, kept: Any, **changes: Any) -> "Series":
        """The rows that a mask or a slice selects."""
        present, person = np.unique(self.person[kept], return_inverse=True)
        persons = tuple(self.persons[k] for k in present)
        return replace(
            self, times=self.times[kept], values=self.values[kept], person=person, persons=persons, **changes
        )

    def each_person(self) -> Iterable["Series"]:
        bounds = [*np.flatnonzero(self.is_first), len(self.times)]
        return (
            self.rows(slice(*bounds[k : k + 2]), left_out=(), name=id or self.name)
            for k, id in enumerate(self.persons)
        )
