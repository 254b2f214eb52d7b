import itertools

import numpy as np
import pytest
from scipy.linalg import expm

from ctdash import InputError, Model, effects, lagged_effects
from ctdash.analysis.effects import path_cells, strongest_pair
from tests.analysis.cases import GRIDS, HARD, STRESS, chain, exact_lagged, random_drift, with_held


@pytest.mark.parametrize("held", [[], [0], [2, 4], [0, 2, 4]])
@pytest.mark.parametrize("grid", GRIDS)
def test_any_set_of_mediators(held, grid):
    drift, dts = random_drift(5), GRIDS[grid]
    found = effects(Model(drift), dts, 3, 1, held)
    total, direct = (expm(a * dts[:, None, None])[:, 1, 3] for a in (drift, with_held(drift, held)))
    np.testing.assert_allclose(
        [found.total, found.direct, found.indirect], [total, direct, total - direct], atol=1e-12
    )


@pytest.mark.parametrize("name", HARD)
def test_hard_matrices_match_mpmath(name):
    drift = HARD[name]
    for cause, outcome in itertools.product({0, len(drift) - 1}, repeat=2):
        found = effects(Model(drift), 1.5, cause, outcome)
        others = [k for k in range(len(drift)) if k not in (cause, outcome)]
        direct = exact_lagged(with_held(drift, others), 1.5)[outcome, cause]
        assert found.direct[0] == pytest.approx(direct, rel=1e-10, abs=1e-12)


def test_absent_parts_are_exactly_zero():
    model = Model(chain(4))
    assert not effects(model, GRIDS["even"], 0, 2).direct.any()
    assert not effects(model, GRIDS["even"], 0, 1).indirect.any()
    assert not effects(model, GRIDS["even"], 2, 0).total.any()


def test_mediators_are_named_once_and_in_order():
    model = Model(STRESS, ["S", "Anx", "C", "D"])
    assert effects(model, 1, "s", "d").mediators == ("Anx", "C")
    assert effects(model, 1, "S", "D", ["C", "anx", 2]).mediators == ("Anx", "C")
    assert effects(model, 1, "S", "D", "Anx").mediators == ("Anx",)
    assert effects(model, 1, "S", "D", np.int64(1)).mediators == ("Anx",)
    with pytest.raises(InputError, match="D is the cause or the outcome"):
        effects(model, 1, "S", "D", ["D"])


def test_frames_point_from_cause_to_outcome():
    model = Model(chain(2), ["first", "second"])
    lagged = lagged_effects(model, 1).to_frame().set_index(["from", "to"])["lagged"]
    assert lagged["first", "second"] == pytest.approx(np.exp(-1))
    assert lagged["second", "first"] == 0
    row = effects(model, 1, "first", "second").to_frame().iloc[0]
    assert (row["from"], row["to"], row["total"]) == ("first", "second", pytest.approx(np.exp(-1)))


def test_arrows_are_direct_mediated_or_beside_the_path():
    drift = -np.eye(5)
    for cause, outcome in [(0, 1), (1, 2), (0, 2), (2, 3), (4, 0)]:
        drift[outcome, cause] = 0.5 + cause
    direct, indirect = path_cells(drift, 0, 2, [1])
    assert np.argwhere(direct.T).tolist() == [[0, 2]]
    assert np.argwhere(indirect.T).tolist() == [[0, 1], [1, 2]]
    assert strongest_pair(drift) == (4, 0)
