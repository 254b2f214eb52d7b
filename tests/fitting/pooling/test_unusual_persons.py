"""Persons who are far from the rest, who never vary in an item, or who never answer it."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ctdash
from benchmarks.truths import study
from ctdash.analysis.dynamics import is_stable
from ctdash.cli import main
from ctdash.wording.comparison import persons_sentences
from ctdash.wording.group import steady_sentences
from ctdash.wording.variables import findings_columns
from tests.fitting.plain_summary import assert_person_agrees, assert_study_agrees

STUDIES = Path(__file__).parent / "studies"
HIGH, CONSTANT, OF_ONE = (
    pd.read_csv(STUDIES / f"study_{name}.csv")
    for name in ("few_high", "three_constant", "item_of_one_person")
)


def fitted(reports, **options):
    return ctdash.fit(reports, "time", reports.columns[2:], "id", **options)


@pytest.fixture(scope="module")
def with_constant():
    return fitted(CONSTANT)


def test_the_few_who_are_far_worse_off_keep_their_levels():
    fit = fitted(HIGH)
    assert_study_agrees(fit, HIGH, "id")
    assert fit.group.levels[:3].min() > 3.2


def test_a_cohort_of_the_well_leaves_a_distressed_patient_her_level():
    cohort = fitted(HIGH[HIGH.id > 3]).group.cohort
    for _, own in HIGH[HIGH.id <= 3].groupby("id"):
        fit = fitted(own, cohort=cohort)
        assert_person_agrees(fit.model, own, own.std(numeric_only=True))
        assert fit.own_share["levels"] == 1


def test_those_who_never_vary_count_for_the_level_but_not_for_the_links(with_constant):
    assert_study_agrees(with_constant, CONSTANT, "id")
    others = fitted(CONSTANT[CONSTANT.id > "PAT103"]).model
    assert (abs(with_constant.model.drift - others.drift) < others.drift_se).all()
    (note,) = steady_sentences(with_constant.group)
    assert "“tired” never or hardly varied in 3 persons (PAT101, PAT102 and PAT103)" in note


@pytest.mark.parametrize("standardize", [False, True])
def test_an_item_that_never_varies_is_held_still(with_constant, standardize):
    own = CONSTANT[CONSTANT.id == "PAT101"]
    helped = fitted(own, cohort=with_constant.group.cohort, standardize=standardize)
    assert helped.verdict.suits == "good"
    for model in (with_constant.persons["PAT101"], helped.model):
        tired = model.profiles[2]
        assert (tired.mean, tired.changeable, tired.estimates.answers) == (0, False, "steady")
        assert findings_columns(model)["Lingers"][2] == "did not vary"
        assert not model.draws[:, 2, :2].any()
        assert not model.draws[:, :2, 2].any()
        assert is_stable(model.draws).all()
        assert any("hardly varied in tired" in caveat for caveat in model.caveats)


def test_a_cohort_refuses_a_diary_in_which_nothing_varies(with_constant):
    flat = CONSTANT[CONSTANT.id == "PAT101"].assign(worry=3, tension=4)
    with pytest.raises(ctdash.InputError, match="same answers every time"):
        fitted(flat, cohort=with_constant.group.cohort)


def test_no_level_is_shown_for_an_item_that_a_person_never_answered(capsys):
    arguments = ["--time", "time", "--variables", "worry,tension,tired", "--id", "id", "--json"]
    assert main(["fit", str(STUDIES / "study_item_of_one_person.csv"), *arguments]) == 0
    group = json.loads(capsys.readouterr().out)["group"]
    assert [person["levels"][2] is None for person in group["persons"].values()] == [False, *[True] * 7]
    assert "“tired” was never answered by 7 persons" in group["notes"][0]


@pytest.mark.parametrize(("answers_of_the_others", "has_cohort"), [(0, False), (3, False), (60, True)])
def test_a_cohort_needs_five_persons_by_weight_for_each_item(answers_of_the_others, has_cohort):
    answered = (OF_ONE.id == "PAT101") | (OF_ONE.groupby("id").cumcount() < answers_of_the_others)
    reports = OF_ONE.assign(
        tired=np.where(answered, np.random.default_rng(0).normal(50, 9, len(OF_ONE)), np.nan)
    )
    cohort = fitted(reports).group.cohort
    assert (cohort is not None) == has_cohort


def test_phases_take_persons_who_never_answered_an_item():
    reports = OF_ONE[OF_ONE.id != "PAT102"].assign(id=lambda rows: rows.id.replace("PAT101", "PAT199"))
    half = np.where(reports.groupby("id").cumcount() < 30, "before", "after")
    fit = ctdash.fit(reports.assign(half=half), "time", ["worry", "tired"], "id", phase="half")
    (phase,) = fit.model.inputs
    assert phase.means[1].reference == pytest.approx(reports.tired[half == "before"].mean())


def test_a_cohort_does_not_hold_the_name_of_the_data_file():
    cohort = ctdash.fit(
        STUDIES / "study_item_of_one_person.csv", "time", ["worry", "tension"], "id"
    ).group.cohort
    assert "study" not in json.dumps(cohort.to_document())


def test_contrasts_count_the_persons_who_were_used():
    reports = study(1, 12, 12, p=2).diaries
    items = [name for name in reports if name not in ("id", "hours", "arm", "period")]
    second_half = reports.hours > reports.groupby("id").hours.transform("median")
    reports = reports.assign(arm=np.where(reports.id < 5, "a", "b"), period=second_half.astype(int))
    stayed = reports[(reports.id > 0) | (reports.period == 0)]
    fits = ctdash.fit_split(stayed, "hours", items, "id", by="period", predictors="arm")
    assert [each.persons for each in fits.contrasts] == [(11,), (4, 7)]
    assert persons_sentences(fits.contrasts[1]) == ["This rests on 4 persons in arm = a and 7 in arm = b."]
