"""Hard drift matrices, and slow but independent answers for them."""

import mpmath
import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from ctdash import Model, Profile
from tests.reference import EFFECTS

STRESS = np.array(EFFECTS["stress_discomfort"]["drift"], dtype=float)

HARD = {
    name: np.array(drift, dtype=float)
    for name, drift in {
        "one variable": [[-0.7]],
        "zero": np.zeros((3, 3)),
        "singular": [[-1, 1, 0], [0.5, -1.5, 1], [0, 2, -2]],
        "nilpotent": np.eye(4, k=-1),
        "defective chain": np.eye(5, k=-1) - np.eye(5),
        "defective loop": [[1, -2, 0], [2, -3, 0], [1, 1, -1]],
        "stiff": [[-1e6, 2e5, 0], [3, -1, 0.5], [0, 0.2, -1e-3]],
        "very stiff": [[-1e9, 1e9, 0], [0, -1, 1], [0.3, 0, -0.5]],
        "mixed units": [[-1, 0, 0], [-500, -2.1, 0], [0, 0.001, -0.5]],
        "undamped": [[0, 7, 0], [-7, 0, 0], [1, 0, -1]],
        "unstable": [[0.5, 1, 0], [-2, 0.3, 1], [0.4, 0, 1.2]],
    }.items()
}

GRIDS = {
    "single": np.array([0.7]),
    "even": np.linspace(0, 4, 41),
    "even from later": np.linspace(0.35, 4, 23),
    "uneven": np.geomspace(1e-7, 4, 12),
    "even and one more": np.sort([*np.linspace(0, 4, 21), 1.2345]),
    "even with gaps and repeats": np.linspace(0, 4, 17)[[0, 1, 2, 2, 3, 4, 5, 8, 9, 10, 11, 12, 15, 16]],
}


def chain(p, auto=-1.0):
    return np.eye(p, k=-1) + auto * np.eye(p)


def random_drift(p, seed=0, shift=1.3):
    return np.random.default_rng(seed).normal(size=(p, p)) / np.sqrt(p) - shift * np.eye(p)


def in_other_units(drift, seed=0, decades=3):
    units = 10 ** np.random.default_rng(seed).uniform(-decades, decades, len(drift))
    return drift * units[:, None] / units, units


def mixed(drift, seed=0):
    """The same system, seen through random combinations of its variables."""
    rng, p = np.random.default_rng(seed), len(drift)
    basis = np.linalg.qr(rng.normal(size=(p, p)))[0] @ (
        np.eye(p) + rng.normal(size=(p, p)) / (3 * np.sqrt(p))
    )
    return basis @ drift @ np.linalg.inv(basis)


def exact_lagged(drift, dt):
    with mpmath.workdps(40):
        return np.array(mpmath.expm(mpmath.matrix(drift.tolist()) * float(dt)).tolist(), dtype=float)


def with_held(drift, held):
    result = drift.copy()
    result[held, :] = result[:, held] = 0
    return result


def centrality_by_definition(drift, dt, lagged):
    p, phi = len(drift), lagged(drift, dt)
    tec = [sum(phi[j, i] for j in range(p) if j != i) for i in range(p)]
    iec = []
    for m in range(p):
        indirect = np.delete(np.delete(phi - lagged(with_held(drift, [m]), dt), m, 0), m, 1)
        iec.append(indirect.sum() - indirect.trace())
    return tec, iec


def drifts(smallest=1, largest=5):
    """Round entries and many zeros, so that singular and defective matrices are common."""
    entries = st.one_of(
        st.just(0.0), st.integers(-2, 2).map(float), st.integers(-200, 200).map(lambda k: k / 100)
    )
    return st.integers(smallest, largest).flatmap(
        lambda p: arrays(float, (p, p), elements=entries, fill=st.nothing())
    )


def diary_model(p, chance, link=0.0, n=1000, **fields):
    """As a fit gives it: the draws have links, and the estimate weighs them by their chance. The first variable raises the rest."""
    rng, own = np.random.default_rng(p), np.eye(p, dtype=bool)
    links = rng.normal(0, 0.1 / np.sqrt(p), (n, p, p)) + link * (np.arange(p) == 0)
    draws = np.where(own, -0.4 * np.exp(rng.normal(0, 0.2, (n, p, p))), links)
    known = {
        "momentary": 0.5 * np.eye(p) + 0.2,
        "chance_of_links": chance,
        "time_unit": "hours",
        "level": "person",
        "profiles": [Profile(3 + k / p, minimum=1, maximum=7, valence="worse") for k in range(p)],
    }
    names = [f"Item {k + 1:02}" for k in range(p)]
    return Model(
        draws.mean(axis=0) * np.where(own, 1, chance), names, 0.8 * np.eye(p), draws, **known | fields
    )
