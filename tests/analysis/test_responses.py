import numpy as np
import pytest
from scipy.integrate import solve_ivp

from ctdash import InputError, Model, TooLargeError, press_response, pulse_response
from ctdash.analysis.responses import held_drift, press_equilibrium
from tests.analysis.cases import GRIDS, HARD, STRESS, chain, exact_lagged, random_drift


@pytest.mark.parametrize("grid", ["even", "uneven", "even and one more"])
@pytest.mark.parametrize(
    ("respond", "free"), [(pulse_response, [1, 1, 1, 1]), (press_response, [1, 0, 1, 1])]
)
def test_trajectories_solve_the_differential_equation(respond, free, grid):
    dts = GRIDS[grid]
    solved = solve_ivp(
        lambda _, y: free * (STRESS @ y), (0, 4), [0, -2, 0, 0], "DOP853", dts, rtol=1e-12, atol=1e-13
    )
    np.testing.assert_allclose(respond(Model(STRESS), dts, "Y2", -2).state, solved.y.T, atol=1e-9)


@pytest.mark.parametrize("name", HARD)
def test_hard_matrices_match_mpmath(name):
    drift = HARD[name]
    pressed = np.vstack([np.zeros(len(drift)), drift[1:]])
    for respond, matrix in ((pulse_response, drift), (press_response, pressed)):
        state = respond(Model(drift), GRIDS["even"], 0).state[-1]
        np.testing.assert_allclose(state, exact_lagged(matrix, 4)[:, 0], rtol=1e-10, atol=1e-12)


@pytest.mark.parametrize("p", [1, 2, 10, 100])
def test_a_press_ends_at_its_equilibrium(p):
    response = press_response(Model(random_drift(p, shift=2)), [0, 1, 200], p - 1, 0.3)
    assert response.stable is True
    assert (response.state[:, -1] == 0.3).all()
    np.testing.assert_allclose(response.equilibrium, response.state[-1], atol=1e-12)


def test_known_equilibria():
    sums = [press_response(Model(STRESS), 1, k, -1).equilibrium.sum() + 1 for k in (3, 0)]
    assert sums == pytest.approx([-8.25, -2.59], abs=0.005)


def test_stability_under_a_press_is_that_of_the_other_variables():
    stable, unstable = Model([[1, -2], [2, -3]]), Model([[1, 0], [1, -1]])
    destabilised = press_response(stable, 1, 1)
    assert (destabilised.stable, destabilised.equilibrium) == (False, None)
    assert pulse_response(stable, 1, 1).equilibrium.tolist() == [0, 0]
    assert press_response(unstable, 1, 0).equilibrium.tolist() == [1, 1]
    assert pulse_response(unstable, 1, 0).equilibrium is None
    assert press_response(Model(HARD["nilpotent"]), 1, 0).equilibrium is None


def test_variables_upstream_stay_exactly_at_rest():
    drift = random_drift(6, shift=3)
    drift[:3, 3:] = 0
    drift[3:, :3] *= 100
    response = press_response(Model(drift), GRIDS["even"], 4)
    assert not response.state[:, :3].any()
    assert not response.equilibrium[:3].any()


def test_several_variables_held_in_a_stack():
    stack = np.array([random_drift(5, seed, shift=3) for seed in range(4)])
    equilibrium = press_equilibrium(stack, [3, 0], [2, -1])
    assert (equilibrium[:, [3, 0]] == [2, -1]).all()
    np.testing.assert_allclose(held_drift(stack, [3, 0]) @ equilibrium[..., None], 0, atol=1e-14)


def test_an_equilibrium_that_overflows_is_refused():
    with pytest.raises(TooLargeError, match="equilibrium"):
        press_response(Model(1e9 * np.eye(60, k=-1) - np.eye(60)), 0, 0)


@pytest.mark.parametrize("size", [np.nan, np.inf, "big", [1, 2]])
def test_a_bad_size_is_refused(size):
    with pytest.raises(InputError, match=r"The size of the pulse on Y1 (is|must)"):
        pulse_response(Model(STRESS), 1, 0, size)


def test_the_frame_labels_each_state():
    frame = pulse_response(Model(chain(2), ["a", "b"]), [0, 2], "a").to_frame()
    assert frame.set_index(["dt", "variable"]).loc[(2, "b"), "state"] == pytest.approx(2 * np.exp(-2))
