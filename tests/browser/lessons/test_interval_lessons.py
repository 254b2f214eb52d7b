import numpy as np
import pytest
from scipy.linalg import expm

import ctdash

DRIFT = ctdash.example("stress").drift


@pytest.fixture
def student(new_person):
    return lambda lesson: new_person().visit(f"?page=learn&lesson={lesson}")


def test_studies_disagree(student):
    user = student("time-interval")
    assert [user.text(f"#central-{study}") for study in "abc"] == ["Discomfort", "Discomfort", "Anxiety"]
    assert "Anxiety → Discomfort −0.49 −0.15 0.077" in " ".join(user.text("#sizes").split())
    user.slide("#control-c", 1.5)
    assert user.text("#central-c") == "Self-Consciousness"
    assert "Anxiety → Discomfort −0.49 −0.15 −0.012" in " ".join(user.text("#sizes").split())


def test_a_blend_reverses_a_sign(student):
    user = student("blend").slide("#control-spread", 0)
    assert user.number("#blended") == user.number("#at-mean") == -0.44
    assert user.number("#suggested-drift") == -7.3
    assert user.arrows("suggested-network").keys() == user.arrows("true-network").keys()
    user.slide("#control-mean", 0.75).slide("#control-spread", 100)
    assert (user.number("#at-mean"), user.number("#blended")) == (0.067, -0.10)


def test_holding_the_mediators_shows_the_direct_effect(student):
    user = (
        student("direct-effects").choose("#control-arrow", "Stress → Anxiety").slide("#control-interval", 1)
    )
    assert [user.number(f"#value-{part}") for part in ("pulse", "direct", "traced")] == [-0.062, 0.29, 0]
    pressed = DRIFT * [[0], [1], [1], [1]]
    assert user.number("#value-press") == pytest.approx(expm(pressed)[1, 0], rel=0.05)
    assert ("Stress", "Discomfort") in user.arrows("filled-in").keys() - user.arrows("mechanism").keys()


def test_uneven_intervals_tell_an_alias_from_the_truth(student):
    user = student("aliasing")
    assert user.text("#gap") == "are the same"
    alias = ctdash.alias(ctdash.example("stress"), 1).model.drift
    gap = max(np.abs(expm(alias * dt) - expm(DRIFT * dt)).max() for dt in (0.5, 1.5))
    assert user.slide("#control-uneven", 50).text("#gap") == f"differ by up to {gap:.2g}"
    assert "negative eigenvalue −0.1" in user.text("#no-drift")
    assert "eigenvalue 0" in user.slide("#control-cross", 0.4).text("#no-drift")
    assert "−0.916" in user.slide("#control-cross", 0).text("#its-drift")
