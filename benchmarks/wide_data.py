"""Wide data with a known causal network."""

import numpy as np
import pandas as pd

Arcs = set[tuple[str, str]]


def synthetic(size: int, rows: int, seed: int, most_parents: int = 3) -> tuple[pd.DataFrame, Arcs]:
    """Linear Gaussian: 0 to 3 parents a node, coefficients ±0.3 to 0.7, unit noise, shuffled names."""
    rng = np.random.default_rng(seed)
    names = [f"v{k:04}" for k in rng.permutation(size)]
    values = rng.standard_normal((size, rows))
    arcs = set()
    for child in range(size):
        for parent in rng.choice(child, min(child, rng.integers(most_parents + 1)), replace=False):
            values[child] += rng.choice([-1, 1]) * rng.uniform(0.3, 0.7) * values[parent]
            arcs.add((names[parent], names[child]))
    return pd.DataFrame(values.T, columns=names, copy=False), arcs


def with_gaps(size: int, rows: int, seed: int) -> tuple[pd.DataFrame, Arcs]:
    frame, arcs = synthetic(size, rows, seed)
    return frame.mask(np.random.default_rng([seed, 1]).random(frame.shape) < 0.1), arcs


def mixed(size: int, rows: int, seed: int) -> tuple[pd.DataFrame, Arcs]:
    """The same, but a third of the nodes are cut into 2 to 4 categories, each with an effect of its own."""
    rng = np.random.default_rng(seed)
    names = [f"v{k:04}" for k in rng.permutation(size)]
    effects = rng.standard_normal((size, rows))
    columns, arcs = {}, set()
    for child in range(size):
        for parent in rng.choice(child, min(child, rng.integers(4)), replace=False):
            effects[child] += rng.choice([-1, 1]) * rng.uniform(0.3, 0.7) * effects[parent]
            arcs.add((names[parent], names[child]))
        columns[names[child]] = effects[child]
        if rng.random() < 1 / 3:
            levels = rng.integers(2, 5)
            codes = pd.qcut(effects[child], levels, labels=False)
            columns[names[child]] = np.array(list("abcd"))[codes]
            shuffled = rng.permutation(levels)[codes]
            effects[child] = (shuffled - shuffled.mean()) / shuffled.std()
    return pd.DataFrame(columns), arcs


def one_factor(size: int, rows: int, seed: int) -> tuple[pd.DataFrame, Arcs]:
    rng = np.random.default_rng(seed)
    values = rng.standard_normal((rows, 1)) + rng.standard_normal((rows, size))
    return pd.DataFrame(values).add_prefix("item"), set()
