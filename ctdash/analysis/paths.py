"""Which arrows carry an effect."""

from collections.abc import Sequence

import numpy as np

from ctdash.analysis.transition import reachable
from ctdash.model import Array


def strongest_pair(drift: Array) -> tuple[int, int]:
    """The cause and the outcome of the largest effect between two variables."""
    outcome, cause = divmod(int(np.where(np.eye(len(drift)), -1, np.abs(drift)).argmax()), len(drift))
    return cause, outcome


def mediated_pair(drift: Array) -> tuple[int, int]:
    """The strongest effect that also has a path of two arrows; failing that, the strongest such path."""
    cross = np.abs(drift) * (1 - np.eye(len(drift)))
    two_steps = cross @ cross * (1 - np.eye(len(drift)))
    return strongest_pair(next((each for each in (cross * (two_steps > 0), two_steps) if each.any()), cross))


def path_cells(drift: Array, cause: int, outcome: int, held: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    """Two masks like `drift`: arrows on a path that avoids the `held` mediators, and those only on other paths."""
    free = np.ones(len(drift))
    free[list(held)] = 0
    direct = _on_a_path(drift * np.outer(free, free), cause, outcome)
    return direct, _on_a_path(drift, cause, outcome) & ~direct


def _on_a_path(drift: Array, cause: int, outcome: int) -> np.ndarray:
    paths = reachable(drift)
    return np.outer(paths[outcome], paths[:, cause]) * (1 - np.eye(len(drift))) * drift != 0


def absent_links(drift: Array) -> np.ndarray:
    """True at [outcome, cause] where two different variables have no direct effect."""
    return (drift == 0) & ~np.eye(drift.shape[-1], dtype=bool)
