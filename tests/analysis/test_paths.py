import numpy as np

from ctdash.analysis.paths import path_cells, strongest_pair


def test_arrows_are_direct_mediated_or_beside_the_path():
    drift = -np.eye(5)
    for cause, outcome in [(0, 1), (1, 2), (0, 2), (2, 3), (4, 0)]:
        drift[outcome, cause] = 0.5 + cause
    direct, indirect = path_cells(drift, 0, 2, [1])
    assert np.argwhere(direct.T).tolist() == [[0, 2]]
    assert np.argwhere(indirect.T).tolist() == [[0, 1], [1, 2]]
    assert strongest_pair(drift) == (4, 0)
