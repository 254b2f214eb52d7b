"""A meta-analysis of models, against the textbook answers."""

from dataclasses import replace

import numpy as np
import pytest

import ctdash
from benchmarks import truths
from ctdash.analysis.bands import percentiles
from ctdash.exports.sharing import shareable

TRUTH = np.array([[-0.5, 0.0], [0.3, -0.4]])


def study(rng, se, spread=0.0, name="Study"):
    drift = TRUTH + rng.normal(0, np.hypot(se, spread), (2, 2))
    return ctdash.Model(drift, ["A", "B"], covariance=se**2 * np.eye(4), time_unit="hours", name=name)


def test_precise_studies_count_for_more():
    rng, errors = np.random.default_rng(0), np.array([0.03] * 10 + [0.5] * 10)
    models = [study(rng, se) for se in errors]
    found = ctdash.pool(models)
    weighted = np.average([model.drift for model in models], axis=0, weights=errors**-2)
    np.testing.assert_allclose(found.model.drift, weighted, atol=0.005)
    assert np.abs(found.studies[-1].drift - TRUTH).max() < 0.06
    assert max(found.variation.chances.values()) < 0.5
    assert found.to_frame().set_index(["from", "to"]).drift["A", "B"] == pytest.approx(0.3, abs=0.03)


@pytest.mark.parametrize("count", [3, 12])
def test_intervals_cover_the_typical_study_and_the_spread(count):
    rng, typical, spread = np.random.default_rng(1), [], []
    for _ in range(40):
        found = ctdash.pool([study(rng, rng.uniform(0.02, 0.1), 0.1) for _ in range(count)])
        band, sds = percentiles(found.model.draws), found.variation.drift
        typical.append((band.lower < TRUTH) & (band.upper > TRUTH))
        spread.append((sds.lower < 0.1) & (sds.upper > 0.1))
    assert min(np.mean(typical), np.mean(spread)) > 0.9


def test_order_time_unit_and_draws_do_not_matter():
    rng = np.random.default_rng(2)
    first, second = study(rng, 0.05), replace(study(rng, 0.05), covariance=np.diag([1, 2, 3, 4]) / 1000)
    draws = rng.multivariate_normal(second.drift.ravel(), second.covariance, 20_000).reshape(-1, 2, 2)
    flipped = {"drift": second.drift[::-1, ::-1] * 24, "variables": ["b", "a"], "time_unit": "days"}
    for known in ({"draws": draws[:, ::-1, ::-1] * 24}, {"covariance": second.covariance[::-1, ::-1] * 576}):
        found = ctdash.pool([first, ctdash.Model(**flipped, **known)])
        np.testing.assert_allclose(found.model.drift, ctdash.pool([first, second]).model.drift, atol=0.002)


def test_a_doubted_model_is_named():
    rng = np.random.default_rng(3)
    found = ctdash.pool(
        [study(rng, 0.1), replace(study(rng, 0.1, name="Pilot"), no_advice="It does not suit.")]
    )
    assert "“Pilot”" in found.model.caveats[0]


@pytest.mark.parametrize("chance", [None, 0.999])
def test_studies_with_opposite_links_show_links_and_do_not_agree(chance):
    first = replace(study(np.random.default_rng(0), 0.02), chance_of_links=chance)
    found = ctdash.pool([first, replace(first, drift=first.drift * [[1, -1], [-1, 1]])])
    assert found.model.chance_of_links > 0.99
    assert found.chance_of_shared_links < 0.5
    assert "points to no target" in found.model.no_advice


@pytest.mark.parametrize("chance", [None, 0.45])
def test_many_studies_without_links_show_none(chance):
    rng = np.random.default_rng(0)
    drifts = -0.5 * np.eye(2) + rng.normal(0, 0.05, (18, 2, 2))
    models = [ctdash.Model(each, covariance=0.05**2 * np.eye(4), chance_of_links=chance) for each in drifts]
    assert ctdash.pool(models).model.chance_of_links < 0.5


def test_the_studies_cautions_stay_with_the_pooled_model():
    rng = np.random.default_rng(0)
    models = [replace(study(rng, 0.1, name=name), caveats=["There is a floor."]) for name in "XY"]
    assert ctdash.pool(models).model.caveats == ("Of “X” and “Y”: There is a floor.",)


@pytest.mark.parametrize("standardize", [True, False])
def test_an_item_on_another_scale_gives_the_same_result(standardize):
    def fitted(seed, low, high):
        made = truths.patient(seed, 40, "strong", p=2)
        diary = made.diary.assign(**{"Item 1": low + (high - low) * (0.5 + made.diary["Item 1"] / 12)})
        scales = {"Item 1": (low, high)}
        return ctdash.fit(diary, "hours", made.variables, standardize=standardize, scales=scales).model

    first = fitted(0, 1, 5)
    same, other = (ctdash.pool([first, fitted(1, *ends)]).model for ends in ((1, 5), (0, 100)))
    np.testing.assert_allclose(other.drift, same.drift, rtol=0.02)


def test_a_pooled_model_is_not_pooled_with_its_own_studies(tmp_path):
    rng = np.random.default_rng(0)
    first, second, third = (study(rng, 0.1) for _ in range(3))
    ctdash.save_model(ctdash.pool([first, second]).model, tmp_path / "pooled.json")
    pooled = ctdash.read_model(tmp_path / "pooled.json")
    for overlapping in ([pooled, second], [first, shareable(ctdash.pool([third, pooled]).model)]):
        with pytest.raises(ctdash.InputError, match="some of the same data"):
            ctdash.pool(overlapping)


def test_separate_arms_are_pooled_and_two_periods_of_the_same_persons_are_not():
    made = truths.study(0, 6, 8, p=2)
    diaries = made.diaries.assign(half=made.diaries.id % 2, late=made.diaries.hours > 48)

    def parts(by):
        found = ctdash.fit_split(diaries, "hours", made.variables, "id", by=by, shared=True)
        return [fit.model for fit in found.fits.values()]

    assert len(ctdash.pool(parts("half")).studies) == 2
    with pytest.raises(ctdash.InputError, match="some of the same data"):
        ctdash.pool(parts("late"))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"covariance": None}, "has no draws or covariance"),
        ({"variables": ["A", "C"]}, "pool only models of the same ones"),
        ({"time_unit": None}, "time unit"),
        ({"pairing": "one"}, "some of the same data"),
    ],
)
def test_refusals(changes, message):
    rng = np.random.default_rng(3)
    with pytest.raises(ctdash.InputError, match=message):
        ctdash.pool([replace(study(rng, 0.1), pairing="one"), replace(study(rng, 0.1), **changes)])


def test_studies_that_speak_against_links_do_so_together():
    models = [
        ctdash.Model(-rate * np.eye(2), covariance=0.05**2 * np.eye(4), chance_of_links=chance)
        for rate, chance in ((0.5, 0.02), (0.6, 0.07))
    ]
    found = ctdash.pool(models)
    assert found.model.chance_of_links == pytest.approx(max(found.chance_of_shared_links, 0.013), abs=0.002)
