import numpy as np
import pytest
from scipy.linalg import expm, solve_continuous_lyapunov

from ctdash.analysis.conversions import looks_lagged
from ctdash.examples import EXAMPLES, example
from ctdash.model import InputError


def test_the_menu():
    assert list(EXAMPLES) == [
        "stress",
        "one-person",
        "one-person-bayes",
        "aspirin",
        "chain",
        "oscillator",
        "blank",
    ]


@pytest.mark.parametrize("key", EXAMPLES)
def test_each_is_stable_and_says_what_it_is(key):
    model = example(key)
    assert model.name == EXAMPLES[key] and model.origin.endswith(".")
    assert np.linalg.eigvals(model.drift).real.max() < 0
    assert not looks_lagged(model.drift)


def test_stress():
    model = example("stress")
    assert model.drift.tolist() == [[-6, 1.25, 0, 5], [5.5, -2.5, 0, 0], [0, 5.9, -6, 0], [0, -7.3, 2.5, -6]]
    assert model.variables == ("Stress", "Anxiety", "Self-Consciousness", "Discomfort")
    assert model.time_unit == "hours" and "Ryan and Hamaker" in model.origin


def test_one_person():
    model = example("one-person")
    assert model.drift[model.index("Irritated"), model.index("Self-doubt")] == pytest.approx(-0.31, abs=0.005)
    np.testing.assert_allclose(np.sqrt(np.diag(model.covariance)), model.drift_se.ravel(), atol=1e-4)
    standardised = solve_continuous_lyapunov(model.drift, -model.diffusion)
    np.testing.assert_allclose(np.diag(standardised), 1, atol=0.05)
    assert "Kossakowski" in model.origin and "CC BY 4.0" in model.origin
    assert "measurement error" in model.caveats[0]


def test_aspirin():
    model = example("aspirin")
    phi = expm(3 * model.drift)
    np.testing.assert_allclose([phi[1, 0], phi[2, 0], phi[2, 1]], [-21.80, -0.0947, 0.000138], rtol=3e-3)
    assert model.drift[2, 0] == 0 and model.time_unit == "years"


def test_the_made_up_models():
    assert (example("chain").drift == np.eye(4, k=-1) - np.eye(4)).all()
    assert np.linalg.eigvals(example("oscillator").drift).imag.all()
    assert (example("blank").drift == -np.eye(3)).all()


def test_an_unknown_key():
    with pytest.raises(InputError, match="Choose from: stress"):
        example("strees")
