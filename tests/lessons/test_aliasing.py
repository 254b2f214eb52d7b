import numpy as np
import pytest
from scipy.linalg import expm, logm

import ctdash

STRESS = ctdash.example("stress")
CYCLE = np.array([[-1, 2], [-2, -1]])
DEFECTIVE = np.block([[CYCLE, np.zeros((2, 2))], [np.eye(2), CYCLE]])
RANDOM = np.random.default_rng(0).normal(0, 0.4, (12, 12))


def test_the_logarithm_at_one_hour_is_an_alias():
    found = ctdash.alias(STRESS, 1)
    assert found.model.drift == pytest.approx(logm(expm(STRESS.drift)))
    row = found.to_frame().set_index(["from", "to"]).loc["Stress", "Anxiety"]
    assert row.round(2).tolist() == [5.5, 0.12]
    assert ctdash.aliasing_limit(STRESS) == pytest.approx(0.728, abs=5e-4)


@pytest.mark.parametrize("drift", [STRESS.drift, CYCLE, DEFECTIVE, RANDOM])
@pytest.mark.parametrize("turns", [-2, -1, 1, 2])
def test_aliases_agree_only_at_multiples(drift, turns):
    found = ctdash.alias(ctdash.Model(drift), 0.7, turns)
    assert expm(found.model.drift * 0.7) == pytest.approx(expm(drift * 0.7), abs=1e-9)
    between = np.abs(expm(found.model.drift * 0.8) - expm(drift * 0.8)).max()
    assert between > 0.01
    assert found.gaps([0.7, 0.8, 1.4]).tolist() == [0, pytest.approx(between), 0]


def test_no_arrow_appears_where_no_path_leads():
    assert not ctdash.alias(ctdash.Model(DEFECTIVE), 1).model.drift[:2, 2:].any()


def test_refusals():
    with pytest.raises(ctdash.InputError, match="no cycle"):
        ctdash.alias(ctdash.example("chain"), 1)
    for turns in (0.5, 10**6, "one"):
        with pytest.raises(ctdash.InputError, match="whole number"):
            ctdash.alias(STRESS, 1, turns)
