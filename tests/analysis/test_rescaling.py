from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import solve_continuous_lyapunov

import ctdash
from ctdash import InputError, Model, Press, Profile, Pulse, Scenario
from ctdash.analysis.rescaling import rescale
from ctdash.model.scales import to_scores

DRIFT = np.array([[-1, 0.2, 0.1], [0.8, -1.5, 0], [-0.3, 0.5, -2]])
DRAWS = np.random.default_rng(0).normal(DRIFT, 0.1, (50, 3, 3))
MODEL = Model(
    DRIFT,
    list("abc"),
    [[4, 1, 0], [1, 2, 0], [0, 0, 30]],
    DRAWS,
    covariance=np.cov(DRAWS.reshape(50, 9).T),
    drift_se=DRAWS.std(axis=0, ddof=1),
    time_unit="hours",
    interval_range=(6, 48),
    profiles=[Profile(3, 2), Profile(4, spread=3), Profile(5)],
    scenarios=[Scenario((Pulse("a", 1, 1, 2, 2), Press("b", -1, 0.5, 2), Press("c", 1, 4)), {"c": 2})],
)
BARE = replace(MODEL, diffusion=None)
GIVEN = replace(BARE, profiles=[Profile(1, spread=spread) for spread in (2, 3, 5)])
DTS = np.array([0.3, 1.2, 2.7, 3.3, 5])


def scores(model, dts):
    return to_scores(model, ctdash.intervene(model, dts, model.scenarios[0]).state)


def stationary(model):
    return solve_continuous_lyapunov(model.drift, -model.diffusion)


def test_another_time_unit_describes_the_same_process():
    days = ctdash.convert_time(MODEL, "Day")
    assert (days.time_unit, days.interval_range) == ("days", (0.25, 2))
    assert_allclose(days.draws, 24 * DRAWS)
    assert_allclose(stationary(days), stationary(MODEL))
    assert_allclose(scores(days, DTS / 24), scores(MODEL, DTS))


@pytest.mark.parametrize("unit", ["seconds", "days", "weeks", "months", "years"])
def test_moments_that_coincide_still_do(unit):
    for start in range(1, 25):
        steps = (
            Press("a", 1, start, 7),
            Pulse("a", 1, start - 1, 2, 8),
            Press("b", 1, 1, start),
            Press("b", 2, start + 1),
        )
        model = ctdash.convert_time(replace(MODEL, scenarios=[Scenario(steps)]), unit)
        held, pulse, earlier, later = model.scenarios[0].interventions
        assert (held.end, earlier.end) == (pulse.times[1], later.start)


@pytest.mark.parametrize("model", [ctdash.convert_time(MODEL, "days"), ctdash.standardize(MODEL)])
def test_every_kind_of_uncertainty_follows(model):
    assert_allclose(model.covariance, np.cov(model.draws.reshape(50, 9).T))
    assert_allclose(model.drift_se, model.draws.std(axis=0, ddof=1))


def test_standardised_variables_have_variance_1():
    model, sds = ctdash.standardize(MODEL), np.diag(np.sqrt(np.diag(stationary(MODEL))))
    assert_allclose(np.diag(stationary(model)), 1)
    assert_allclose(model.draws, np.linalg.inv(sds) @ DRAWS @ sds)


@pytest.mark.parametrize("model", [MODEL, GIVEN])
def test_standardising_changes_no_score_or_ranking(model):
    standard = ctdash.standardize(model)
    assert_allclose(scores(standard, DTS), scores(model, DTS))
    assert_allclose(ctdash.standardize(standard).drift, standard.drift)
    for kind, ranking in ctdash.targets(standard, 3).rankings.items():
        before = ctdash.targets(model, 3).rankings[kind]
        assert_allclose([ranking.score, ranking.probability], [before.score, before.probability])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ctdash.convert_time(Model(DRIFT), "days"), "not known"),
        (lambda: ctdash.convert_time(MODEL, ""), "Name the time unit"),
        (lambda: ctdash.convert_time(Model([[-100]], time_unit="s"), "years"), "nearer unit"),
        (lambda: ctdash.standardize(BARE), "Add its diffusion"),
        (lambda: ctdash.standardize(replace(MODEL, drift=-DRIFT)), "not stable"),
        (lambda: rescale(MODEL, [1, 0, 1]), "SD of b"),
        (lambda: rescale(MODEL, [1, 1]), "list of 3"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_the_momentary_part_follows_the_scales_and_not_the_time_unit():
    fitted = {"chance_of_links": 0.3, "no_advice": "It does not suit.", "levels_at": "on 1 May 2024"}
    model = replace(MODEL, momentary=[[4, 2, 0], [2, 9, 0], [0, 0, 1]], **fitted)
    days, halved = ctdash.convert_time(model, "days"), rescale(model, [2, 1, 0.5])
    assert_allclose(days.momentary, model.momentary)
    assert_allclose(halved.momentary, [[1, 1, 0], [1, 9, 0], [0, 0, 4]])
    assert all(getattr(each, name) == fitted[name] for each in (days, halved) for name in fitted)
