"""The rule that rounds the numbers in a table.

A number with a 95% interval gets the decimals that show two digits of the interval's width, as it does in
a sentence. So it reads the same in every output. Numbers without one get the decimals that show three digits
of their column's typical value.
"""

import math
from typing import NamedTuple

import numpy as np

from ctdash.analysis.bands import Band
from ctdash.model import Array
from ctdash.model.numbers import chance, decimals_for, format_fixed, format_number, format_within, percent

MISSING = "–"
# A size below this, beside numbers of ordinary size, is an error of floating-point arithmetic.
_ROUNDING_ERROR = 1e-12


class Cell(NamedTuple):
    """The ends are empty where there is no interval. A `span` says it in their place: "2 h or later"."""

    value: str
    lower: str = ""
    upper: str = ""
    span: str = ""

    @property
    def interval(self) -> str:
        return f"{self.lower} to {self.upper}" if self.lower else self.span

    @property
    def text(self) -> str:
        interval = f"{self.lower}, {self.upper}" if self.lower else self.span
        return f"{self.value} [{interval}]" if interval else self.value

    @property
    def phrase(self) -> str:
        """As in a sentence, for readers who are not used to brackets."""
        return f"{self.value} ({self.interval})" if self.interval else self.value


def number_cells(values: Array, band: Band | None = None) -> list[Cell]:
    decimals = _column_decimals(values)
    if band is None:
        return [Cell(_plain(value, decimals)) for value in values.tolist()]
    rows = zip(values.tolist(), band.lower.tolist(), band.upper.tolist(), strict=True)
    return [_with_interval(value, lower, upper, decimals) for value, lower, upper in rows]


def own_digits(errors: Array) -> Band:
    """To round standard errors by. Each is itself the width of a doubt, so it shows two digits."""
    return Band(np.zeros_like(errors), errors)


def chance_cells(shares: Array) -> list[Cell]:
    return [Cell("" if math.isnan(share) else chance(share)) for share in shares.tolist()]


def share_cells(shares: Array) -> list[Cell]:
    return [Cell(MISSING if math.isnan(share) else percent(share)) for share in shares.tolist()]


def _with_interval(value: float, lower: float, upper: float, decimals: int) -> Cell:
    if math.isnan(value) or math.isnan(lower) or math.isnan(upper) or value == lower == upper == math.inf:
        return Cell(_plain(value, decimals))
    if not all(map(math.isfinite, (value, lower, upper))):
        return Cell(*(_plain(each, decimals) for each in (value, lower, upper)))
    is_exact = max(value, upper) - min(value, lower) <= _ROUNDING_ERROR * max(1, abs(value))
    if is_exact:  # As a variable that is held, which is the same in every draw.
        return Cell(format_number(round(value, 12)))
    return Cell(*(format_within(each, lower, upper) for each in (value, lower, upper)))


def _plain(value: float, decimals: int) -> str:
    if math.isnan(value):
        return MISSING
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    return format_fixed(value, decimals)


def _column_decimals(values: Array) -> int:
    """Whole numbers get none. The typical size is the median of those that matter beside the largest."""
    sizes = np.abs(values[np.isfinite(values)])
    if np.array_equal(sizes, sizes.round()):
        return 0
    sizes = sizes[sizes > max(_ROUNDING_ERROR, sizes.max() / 1000)]
    return decimals_for(float(np.median(sizes)), 3) if sizes.size else 0
