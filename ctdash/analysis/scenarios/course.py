"""Where curves peak and fade, read from their values and slopes on a grid."""

import numpy as np

from ctdash.model import Array

# Values that differ by less than this share of their size differ by rounding alone.
ROUNDING = 1e-12


class Course:
    """Curves [dt, curve], with an estimate of the crest within each step where the slope changes sign.

    `smooth` marks the steps in which no event falls.
    """

    def __init__(self, grid: Array, values: Array, slopes: Array, smooth: np.ndarray) -> None:
        self.grid = grid
        self.values = values
        self.slopes = slopes
        self.smooth = smooth
        signs = np.sign(slopes)
        steps, curves = np.nonzero((signs[:-1] * signs[1:] < 0) & smooth[:, None])
        before, after, width = (steps, curves), (steps + 1, curves), np.diff(grid)[steps]
        share = slopes[before] / (slopes[before] - slopes[after])
        # The cubic through both ends, with their slopes.
        rise = values[after] - values[before]
        bend = (1 - share) * (width * slopes[before] - rise) - share * (width * slopes[after] - rise)
        self.crests, self.crest_times = np.zeros(values.shape), np.zeros(values.shape)
        self.crests[before] = np.abs(values[before] + share * (rise + (1 - share) * bend))
        self.crest_times[before] = grid[steps] + share * width

    def rough_peaks(self) -> tuple[Array, Array]:
        """Each curve's largest value, with its sign, and the time of that."""
        sizes = np.maximum(np.abs(self.values), self.crests)
        at = first_largest(sizes), np.arange(sizes.shape[1])
        times = np.where(self.crests[at] > np.abs(self.values[at]), self.crest_times[at], self.grid[at[0]])
        return np.sign(self.values[at]) * sizes[at], times

    def last_crossings(self, levels: Array) -> tuple[Array, np.ndarray, Array, Array]:
        """About when each curve falls to its level for good: inf if it does not, and 0 if the level is 0.

        Also the curves that do so between two grid points and not by a jump, and the times that bracket those.
        """
        sizes, last = np.abs(self.values), len(self.grid) - 1
        rows = last - (np.maximum(sizes, self.crests) > levels)[::-1].argmax(axis=0)
        times = np.where(levels == 0, 0.0, np.append(self.grid[1:], np.inf)[rows])
        fading = np.flatnonzero(np.append(self.smooth, False)[rows])
        here, level, high = (rows[fading], fading), levels[fading], times[fading]
        from_crest = self.crests[here] > level
        low = np.where(from_crest, self.crest_times[here], self.grid[here[0]])
        above, below = np.where(from_crest, self.crests[here], sizes[here]), sizes[here[0] + 1, fading]
        times[fading] = low + (high - low) * (above - level) / (above - below)
        return times, fading, low, high


def as_curves(stack: Array) -> Array:
    """(draw, dt, ...) → [dt, curve], with the curves of each draw side by side."""
    return stack.swapaxes(0, 1).reshape(stack.shape[1], -1)


def first_largest(sizes: Array) -> np.ndarray:
    return (sizes >= sizes.max(axis=0) * (1 - ROUNDING)).argmax(axis=0)
