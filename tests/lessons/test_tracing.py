import numpy as np
import pytest
from scipy.linalg import expm

import ctdash

STRESS, DTS = ctdash.example("stress"), np.linspace(0, 1, 5)


def test_holding_gives_the_direct_effect_and_feedback_parts_the_methods():
    found = ctdash.traced_effects(STRESS, DTS, "Stress", "Anxiety")
    assert found.held == pytest.approx([expm(STRESS.drift[:2, :2] * dt)[1, 0] for dt in DTS])
    last = found.to_frame().iloc[-1]
    assert [last.total, last.direct, last.indirect] == pytest.approx([-0.06, 0.29, -0.35], abs=0.005)
    assert not found.traced.any()


def test_tracing_cuts_both_direct_arrows():
    cut = STRESS.drift.copy()
    cut[0, 1] = cut[1, 0] = 0
    found = ctdash.traced_effects(STRESS, DTS, "Anxiety", "Stress")
    assert found.traced == pytest.approx([expm(cut * dt)[0, 1] for dt in DTS])


def test_the_methods_agree_without_feedback():
    model = ctdash.Model(np.tril(np.random.default_rng(0).normal(size=(5, 5))))
    found = ctdash.traced_effects(model, DTS, 1, 4)
    assert found.traced.any() and found.traced == pytest.approx(found.split.indirect)


def test_the_two_ends_must_differ():
    with pytest.raises(ctdash.InputError, match="same variable"):
        ctdash.traced_effects(STRESS, DTS, 0, "Stress")
