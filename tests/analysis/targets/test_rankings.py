from dataclasses import replace
from itertools import combinations

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import quad_vec
from scipy.linalg import expm

import ctdash
from ctdash import Model, Profile
from ctdash.analysis.targets.benefits import mean_lagged
from ctdash.analysis.targets.rankings import KINDS, discrete_picks
from tests.analysis.cases import HARD, STRESS, chain, drifts, random_drift, with_held

PROFILES = [
    Profile(weight=2, spread=3),
    Profile(valence="better", spread=0.5),
    Profile(valence="neither", weight=7),
    Profile(weight=0.5, spread=2),
    Profile(valence="better", weight=3),
]


def brute_score(model, horizon, kind, members, directions, outcome=None):
    """By quadrature, in the model's own units."""
    drift, spreads = model.drift, np.array([profile.spread or 1 for profile in model.profiles])
    harm = np.array([{"better": -1, "neither": 0}.get(profile.valence, 1) for profile in model.profiles])
    weights = (
        [profile.weight for profile in model.profiles] if outcome is None else np.eye(model.size)[outcome]
    )
    burden, rest = weights * harm / spreads, [k for k in range(model.size) if k not in members]
    start, moving = np.zeros(model.size), drift.copy()
    start[members] = directions * spreads[members]
    if kind == "press":
        moving[members] = 0

    def gain(t):
        if kind != "hold":
            return -(burden * (expm(moving * t) @ start))[rest].sum()
        blocked = expm(drift * t) - expm(with_held(drift, members) * t)
        return sum(burden[j] * blocked[j, i] * harm[i] * spreads[i] for i in rest for j in rest if i != j)

    return quad_vec(gain, 0, horizon, epsabs=1e-12)[0] / horizon


def test_stress_discomfort():
    model = ctdash.example("stress")
    found = ctdash.targets(model, 1.5)
    assert found.pulse.score * 1.5 == pytest.approx([0.210, -0.055, 0.108, 0.365], abs=5e-4)
    assert found.hold.score * 1.5 == pytest.approx([0.282, 0.028, 0.151, -1.141], abs=5e-4)
    assert ctdash.targets(model, 1e6).press.score[[0, 3]] == pytest.approx([2.59, 8.25], abs=5e-3)
    assert (found.pulse.best, found.press.best, found.hold.best) == ("Discomfort", "Discomfort", "Stress")
    assert (found.hold.order, found.hold.reason[3]) == ((0, 2, 1, 3), "would do harm")
    assert (found.pulse.probability, found.pulse.clear, found.n_draws) == (None, None, 0)
    assert (found.pulse.pair, found.press.pair) == (("Stress", "Discomfort"), None)
    assert found.to_frame().query("best").variable.tolist() == ["Discomfort", "Discomfort", "Stress"]


@pytest.mark.parametrize("name", HARD)
def test_the_mean_is_exact_for_hard_matrices(name):
    drift, p = HARD[name], len(HARD[name])
    block = np.block([[drift * 2, np.eye(p)], [np.zeros((p, 2 * p))]])
    with mpmath.workdps(40):
        exact = np.array(mpmath.expm(mpmath.matrix(block.tolist())).tolist(), dtype=float)[:p, p:]
    np.testing.assert_allclose(mean_lagged(drift, 2.0), exact, rtol=1e-9, atol=1e-14)


@pytest.mark.parametrize("outcome", [None, 1])
@pytest.mark.parametrize("seed", range(3))
def test_scores_and_pairs_match_quadrature(seed, outcome):
    model = Model(random_drift(5, seed), profiles=PROFILES)
    for kind, ranking in ctdash.targets(model, 2, outcome).rankings.items():
        expected = [brute_score(model, 2, kind, [k], ranking.direction[k], outcome) for k in range(5)]
        assert ranking.score == pytest.approx(expected, abs=1e-10)
        if kind != "hold":
            assert ranking.direction[[0, 1, 3, 4]].tolist() == [-1, 1, -1, 1]
            assert ranking.score[2] > 0
        if ranking.pair:
            members = list(map(model.index, ranking.pair))
            joint = brute_score(model, 2, kind, members, np.array(ranking.pair_direction), outcome)
            assert ranking.pair_score == pytest.approx(joint)


def test_the_pair_is_the_best_of_all():
    model = Model(np.abs(random_drift(5, shift=0)) - 3 * np.eye(5))
    for kind, ranking in ctdash.targets(model, 2).rankings.items():
        scores = {pair: brute_score(model, 2, kind, list(pair), -1) for pair in combinations(range(5), 2)}
        assert tuple(map(model.index, ranking.pair)) == max(scores, key=scores.get)


@given(drifts(2, 5), st.integers(0, 1000), st.booleans())
def test_units_and_scoring_direction_do_not_matter(drift, seed, from_diffusion):
    p, rng = len(drift), np.random.default_rng(seed)
    drift = drift - from_diffusion * 11 * np.eye(p)
    units = 10 ** rng.uniform(-2, 2, p) * rng.choice([-1, 1], p)
    neither = rng.random(p) < 0.2

    def ranked(scale):
        valences = np.where(neither, "neither", np.where(scale > 0, "worse", "better")).tolist()
        profiles = [Profile(valence=v, spread=abs(s)) for v, s in zip(valences, scale, strict=True)]
        diffusion = np.diag(scale**2) if from_diffusion else None
        return ctdash.targets(
            Model(drift * (scale[:, None] / scale), diffusion=diffusion, profiles=profiles), 1.5
        )

    before, after = ranked(np.ones(p)), ranked(units)
    assert after.spread_source == ("model" if from_diffusion else "user")
    for kind in KINDS:
        one, other = before.rankings[kind], after.rankings[kind]
        assert other.score == pytest.approx(one.score, rel=1e-7, abs=1e-10)
        assert (other.best, other.order, other.reason, other.pair) == (
            one.best,
            one.order,
            one.reason,
            one.pair,
        )


@given(drifts(2, 5))
def test_nothing_destabilising_is_recommended(drift):
    model = Model(drift - np.eye(len(drift)))
    found = ctdash.targets(model, 1)
    for ranking in (found.press, found.hold):
        for names in filter(None, [ranking.best and [ranking.best], ranking.pair]):
            rest = [k for k, name in enumerate(model.variables) if name not in names]
            assert np.linalg.eigvals(model.drift[np.ix_(rest, rest)]).real.max() < 0


def test_a_destabilising_press_is_ruled_out_even_if_it_overflows():
    model = Model([[1, -2], [2, -3]])
    for horizon in (1, 1000):
        press = ctdash.targets(model, horizon, better="Y1").press
        assert (press.reason, press.best) == (("would do harm", "makes the system unstable"), None)
    assert np.isnan(press.score[1])


def test_in_an_unstable_model_only_a_press_that_settles_it_counts():
    model = Model([[0.5, 1], [1, -1]])
    found = ctdash.targets(model, 1)
    assert (found.press.best, found.press.reason[1]) == ("Y1", "leaves the system unstable")
    with pytest.raises(ctdash.TooLargeError):
        ctdash.targets(model, 1e4)


def test_reasons_in_a_chain():
    model = Model(chain(4), profiles=[Profile(), Profile(changeable=False), Profile(), Profile()])
    found = ctdash.targets(model, 2, "Y3")
    assert found.press.reason == ("", "cannot be changed", "is the outcome itself", "no effect")
    assert (found.hold.best, found.hold.score[[0, 2, 3]].tolist()) == (None, [0, 0, 0])
    assert found.pulse.own_change[0] == pytest.approx((np.exp(-2) - 1) / 2)


def test_probabilities_count_each_draws_own_winner():
    draws = np.random.default_rng(1).normal(STRESS, 2.5, (60, 4, 4))
    found = ctdash.targets(Model(STRESS, draws=draws), 1.5)
    singly = [ctdash.targets(Model(draw), 1.5) for draw in draws]
    assert 0 < found.unstable_share == np.mean([not each.stable for each in singly])
    for kind, ranking in found.rankings.items():
        winners = [each.rankings[kind].best for each in singly]
        assert ranking.probability == pytest.approx([winners.count(name) / 60 for name in found.variables])
        scores = [each.rankings[kind].score for each in singly]
        assert ranking.score_band.lower == pytest.approx(np.percentile(scores, 2.5, axis=0))
        assert ranking.clear is (winners.count(ranking.best) >= 48)
    assert found.to_frame().probability[4] == found.press.probability[0]


def test_a_tie_is_not_clear():
    model = Model([[-1, 0.3], [0.3, -1]])
    assert ctdash.targets(model, 1).pulse.tied == ("Y1", "Y2")
    pulse = ctdash.targets(replace(model, draws=[model.drift] * 2), 1).pulse
    assert (pulse.clear, pulse.probability.tolist()) == (False, [0.5, 0.5])


def test_discrete_picks():
    picks = discrete_picks(Model(chain(3)), [0, 0.5])
    assert (picks["ei1"], picks["betweenness"]) == ([(), ("Y1",)], [(), ("Y2",)])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [((0,), "above 0"), ((np.nan,), "horizon"), ((1, "Z"), "no variable"), ((1, "Y3"), "worse or better")],
)
def test_bad_input(arguments, words):
    with pytest.raises(ctdash.InputError, match=words):
        ctdash.targets(Model(chain(5), profiles=PROFILES), *arguments)
