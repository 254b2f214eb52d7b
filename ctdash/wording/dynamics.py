"""A model's stability and time scales, in words."""

import numpy as np

from ctdash.analysis.dynamics import Dynamics
from ctdash.model.time_units import format_duration


def dynamics_sentence(found: Dynamics, unit: str | None) -> str:
    def span(values: np.ndarray) -> str:
        low, high = (format_duration(end, unit, 2) for end in (values.min(), values.max()))
        (number, low_unit), high_unit = low.split(" ", 1), high.split(" ", 1)[1]
        same_unit = low_unit.removesuffix("s") == high_unit.removesuffix("s")
        return low if low == high else f"{number if same_unit else low} to {high}"

    if found.kind == "stable":
        sentence = f"Disturbances fade, with a half-life of {span(found.half_lives)}."
    elif found.kind == "neutral":
        sentence = "Some disturbances never fade, so there is no usual level to return to."
    else:
        sentence = f"Some disturbances grow, doubling every {format_duration(found.doubling_time, unit, 2)}."
    # A swing that has all but faded by its first turn cannot be seen.
    periods = found.periods[found.periods < 8 * found.half_lives]
    return f"{sentence} They swing up and down every {span(periods)}." if periods.size else sentence
