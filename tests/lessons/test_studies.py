import numpy as np
import pytest
from scipy.linalg import expm

import ctdash

STRESS = ctdash.example("stress")


def test_studies_keep_their_order_and_disagree():
    found = ctdash.interval_studies(STRESS, [1, 0.5, 1.5, 1])
    assert found.lagged == pytest.approx(np.array([expm(STRESS.drift * dt) for dt in (1, 0.5, 1.5, 1)]))
    assert found.lagged[:3, 3, 1] == pytest.approx([0.077, -0.151, -0.012], abs=5e-4)
    assert found.most_central[:3] == (("Anxiety",), ("Discomfort",), ("Self-Consciousness",))
    assert found.disputed[3, 1] and not found.disputed.diagonal().any()
    rows = found.to_frame().query("`from` == 'Anxiety' and to == 'Discomfort'")
    assert rows.lagged.tolist() == found.lagged[:, 3, 1].tolist()


def test_nobody_is_central_without_arrows():
    found = ctdash.interval_studies(ctdash.Model(-np.eye(2)), 1)
    assert found.most_central == ((),) and not found.disputed.any()


@pytest.mark.parametrize("intervals", [[], [0], [-1], [np.nan], [np.inf], [[1]], "soon"])
def test_bad_intervals_are_refused(intervals):
    with pytest.raises(ctdash.InputError):
        ctdash.interval_studies(STRESS, intervals)
