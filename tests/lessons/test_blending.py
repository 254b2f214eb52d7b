import numpy as np
import pytest
from scipy.integrate import quad_vec
from scipy.linalg import expm, solve_continuous_lyapunov

import ctdash

STRESS = ctdash.example("stress")


@pytest.mark.parametrize("drift", [STRESS.drift, [[0, 0], [1, 0]], [[-1, 0], [1, -1]], [[0.5]]])
@pytest.mark.parametrize("spread", [1e-6, 0.4, 1])
def test_the_blend_is_the_integral(drift, spread):
    low, high = 0.75 * (1 - spread), 0.75 * (1 + spread)
    integral = quad_vec(lambda dt: expm(np.array(drift) * dt), low, high)[0]
    assert ctdash.blend(ctdash.Model(drift), 0.75, spread).estimate == pytest.approx(integral / (high - low))


def test_a_regression_on_a_long_series_finds_the_blend():
    rng, gamma = np.random.default_rng(0), solve_continuous_lyapunov(STRESS.drift, -np.eye(4))
    phis = [expm(STRESS.drift * dt) for dt in (0.06, 0.54)]
    roots = [np.linalg.cholesky(gamma - phi @ gamma @ phi.T) for phi in phis]
    states = [np.zeros(4)]
    for k, noise in zip(rng.integers(2, size=60_000), rng.normal(size=(60_000, 4)), strict=True):
        states.append(phis[k] @ states[-1] + roots[k] @ noise)
    fitted = np.linalg.lstsq(np.array(states[:-1]), np.array(states[1:]))[0].T
    found = ctdash.blend(STRESS, 0.3, 0.8, "ends")
    assert fitted == pytest.approx(found.estimate, abs=0.02)
    assert np.abs(fitted - found.at_mean).max() > 0.15
    assert expm(found.suggested_drift * 0.3) == pytest.approx(found.estimate)


def test_equal_intervals_give_the_truth():
    assert ctdash.blend(STRESS, 0.3, 0).suggested_drift == pytest.approx(STRESS.drift)


def test_the_blend_can_reverse_a_sign():
    frame = ctdash.blend(STRESS, 0.75, 1).to_frame().set_index(["from", "to"]).round(2)
    assert frame.loc[("Anxiety", "Discomfort"), ["at_mean", "estimate"]].tolist() == [0.07, -0.10]


def test_a_blend_may_have_no_drift():
    found = ctdash.blend(ctdash.Model([[0, np.pi], [-np.pi, 0]]), 1, 0.25)
    assert found.suggested_drift is None and "negative eigenvalue" in found.problem
    assert found.to_frame().suggested_drift.isna().all()


@pytest.mark.parametrize("arguments", [(0, 0.5), (1, -0.1), (1, 2), (1, np.nan), (1, 0.5, "normal")])
def test_bad_intervals_are_refused(arguments):
    with pytest.raises(ctdash.InputError, match="interval"):
        ctdash.blend(STRESS, *arguments)
