import mpmath
import numpy as np
import pytest
from scipy.linalg import expm

from ctdash.analysis.conversions import aliasing_caveats, drift_from_lagged, looks_lagged
from ctdash.model import InputError

STRESS = np.array([[-6, 1.25, 0, 5], [5.5, -2.5, 0, 0], [0, 5.9, -6, 0], [0, -7.3, 2.5, -6]])
MIX = np.array([[1, 0.3], [-0.7, 2]])


def mixed(matrix):
    """The same eigenvalues, blurred by rounding."""
    return MIX @ matrix @ np.linalg.inv(MIX)


@pytest.mark.parametrize(
    ("drift", "dt"),
    [
        pytest.param(STRESS, 0.5, id="oscillating"),
        pytest.param(STRESS, 0.72, id="almost aliased"),
        pytest.param(STRESS, 1e-3, id="short interval"),
        pytest.param([[-0.4]], 2, id="one variable"),
        pytest.param(np.zeros((2, 2)), 1, id="constant"),
        pytest.param(np.eye(6, k=-1) - np.eye(6), 1, id="defective"),
        pytest.param([[-0.5, 0.5], [0.5, -0.5]], 1, id="singular"),
        pytest.param([[-60, 0], [1, -0.1]], 1, id="stiff"),
        pytest.param([[0.3, 0], [1, -1]], 1, id="unstable"),
        pytest.param([[-1, 0, 0], [-500, -2.1, 0], [0, 0.001, -0.5]], 3, id="aspirin"),
        pytest.param([[-1, 1e8], [2e-9, -1]], 1, id="far-apart units"),
        pytest.param([[-1, 0], [1e-15, -2]], 1, id="a tiny effect"),
    ],
)
def test_the_drift_comes_back_with_exact_zeros(drift, dt):
    with mpmath.workdps(50):
        phi = np.array(mpmath.expm(mpmath.matrix(np.array(drift).tolist()) * dt).tolist(), dtype=float)
    np.testing.assert_allclose(drift_from_lagged(phi, dt), drift, rtol=1e-9, atol=0)


@pytest.mark.parametrize("p", [3, 10, 30, 100])
def test_sparse_random_networks(p):
    rng = np.random.default_rng(p)
    drift = rng.normal(0, 0.5, (p, p)) * (rng.random((p, p)) < 2 / p) - np.eye(p)
    np.testing.assert_allclose(drift_from_lagged(expm(drift), 1), drift, rtol=1e-8, atol=0)


def test_aliasing_gives_the_slowest_solution_and_a_caveat():
    phi = expm(STRESS)
    drift = drift_from_lagged(phi, 1)
    assert drift[1, 0] == pytest.approx(0.12, abs=0.005)
    np.testing.assert_allclose(expm(drift), phi, atol=1e-13)
    (caveat,) = aliasing_caveats(phi, 1, "hours")
    assert "not unique" in caveat and "shorter than 2 h" in caveat


@pytest.mark.parametrize("phi", [[[0.5, 0.1], [0.2, 0.4]], mixed([[0.5, 1], [0, 0.5]])])
def test_real_eigenvalues_need_no_caveat(phi):
    assert aliasing_caveats(np.array(phi), 1) == ()


@pytest.mark.parametrize(
    ("phi", "message"),
    [
        ([[0.1, 0.5], [0.4, 0.2]], "No real drift matrix exists.* −0.3,"),
        (np.diag([-0.2, -0.3]), "No real drift matrix exists"),
        (-0.5 * np.eye(3), "No real drift matrix exists"),
        (-0.5 * np.eye(2), "repeated negative eigenvalue −0.5"),
        (mixed([[-0.5, 1], [0, -0.5]]), "repeated negative eigenvalue −0.5"),
        ([[0]], "eigenvalue 0"),
        ([[0.1, 0.2], [0.3, 0.6]], "eigenvalue 0"),
        (mixed([[0, 1], [0, 0]]), "eigenvalue 0"),
        ([[0.5, 0.1]], "square"),
        ([[np.nan]], "row 1, column 1"),
    ],
)
def test_refusals(phi, message):
    with pytest.raises(InputError, match=message):
        drift_from_lagged(phi, 1)


@pytest.mark.parametrize("dt", [0, -1, np.nan, np.inf, "soon", True, [1, 2], None])
def test_a_bad_interval(dt):
    with pytest.raises(InputError, match="interval"):
        drift_from_lagged([[0.5]], dt)


@pytest.mark.parametrize(
    ("matrix", "expected"),
    [
        (expm(STRESS / 2), True),
        (np.eye(2), True),
        ([[1.1]], True),
        ([[0.5, 3], [3, 0.5]], True),
        (STRESS, False),
        ([[1.2]], False),
        ([[-0.4, 0.1], [0.2, -0.5]], False),
        ([[1, -2], [2, -3]], False),
        (np.zeros((2, 2)), False),
        ([[-0.3, 0.1, 0.2], [0.1, -0.2, 0.1], [0.3, 0.1, -0.4]], False),
        (mixed([[0, 1], [0, 0]]), False),
        ([[0, -1], [1, 0]], False),
    ],
)
def test_looks_lagged(matrix, expected):
    assert looks_lagged(np.array(matrix, dtype=float)) is expected
