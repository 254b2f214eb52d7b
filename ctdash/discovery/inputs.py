"""What the search for links takes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ctdash.model import Array, InputError


@dataclass(frozen=True)
class SearchOptions:
    """None turns a cap, or the control of false discoveries, off.

    Attributes:
        level: of each independence test.
        fdr: the expected share of false links, by Benjamini-Hochberg over all pairs of variables.
        max_conditioning: the largest conditioning set.
        max_members: conditioning sets are drawn from this many of the first members admitted.
        both_ends: keep only links that both of their ends found.
    """

    level: float = 0.01
    fdr: float | None = 0.05
    max_conditioning: int | None = 3
    max_members: int | None = 12
    both_ends: bool = False

    def __post_init__(self) -> None:
        for name, share in (("test level", self.level), ("false discovery rate", self.fdr)):
            if share is not None and not 0 < share < 1:
                raise InputError(f"The {name} must lie between 0 and 1, not {share:g}.")
        for name, cap in (("conditioning sets", self.max_conditioning), ("members", self.max_members)):
            if cap is not None and (cap < 0 or cap != int(cap)):
                raise InputError(f"The cap on {name} must be a whole number, 0 or more.")


@dataclass(frozen=True, eq=False)
class WideData:
    """Usable columns, sorted by name so that no result depends on their order in the file.

    Attributes:
        values: [row, variable], NaN where missing. A categorical variable holds the codes 0, 1, ….
        categorical: [variable]. The others, ordinal ones included, are numbers.
    """

    names: tuple[str, ...]
    values: Array
    categorical: NDArray[np.bool_]
