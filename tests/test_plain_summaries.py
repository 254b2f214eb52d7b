"""Levels, changes and counts against plain summaries: for everyone in the public data, and for awkward made-up studies."""

from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter

import ctdash
from ctdash.readers.data import propose, read_data
from tests.fitting.plain_summary import assert_person_agrees, assert_study_agrees
from tests.fitting.reference_data import DATA

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="The public data sets are absent.")
RAW_STUDIES = {
    "raw/bringmann.txt": {"variables": ("opgewkt_", "angstig_", "somber__"), "beep_hours": 1.5},
    "raw/rowland.csv": {"variables": ("emo1_m", "emo7_m", "emo8_m"), "beep_hours": 2},
    "raw/mpath_example.csv": {},
    "anomauth_long.csv": {},
}
RAW_DIARIES = ("ESMdata.csv", *(f"raw/fisher_P{number}.RData" for number in ("001", "010", "013")))


def fitted_as_proposed(name, **changes):
    reports = read_data(DATA / name)
    choices = replace(propose(reports), **changes)
    return ctdash.fit(reports, **asdict(choices)), reports, choices


@needs_data
@pytest.mark.parametrize("name", RAW_STUDIES)
def test_everyone_in_a_raw_study(name):
    fit, reports, choices = fitted_as_proposed(name, **RAW_STUDIES[name])
    assert_study_agrees(fit, reports, choices.id)


@needs_data
@pytest.mark.parametrize("name", RAW_DIARIES)
def test_a_raw_diary(name):
    fit, reports, choices = fitted_as_proposed(name)
    assert fit.n_persons == 1
    assert_person_agrees(fit.model, reports, reports[list(choices.variables)].std())


@needs_data
@pytest.mark.parametrize("study", ["bringmann", "fisher", "rowland"])
def test_everyone_pooled_and_alone(study):
    reports = pd.read_csv(DATA / "diaries" / f"{study}.csv")
    arguments = reports, "hours", list(reports.columns[3:]), "id"
    assert_study_agrees(ctdash.fit(*arguments, time_unit="hours"), reports, "id")
    alone = ctdash.fit_each(*arguments, time_unit="hours")
    assert len(alone.fits) == reports.id.nunique()
    for (_, own), fit in zip(reports.groupby("id"), alone.fits.values(), strict=True):
        assert_person_agrees(fit.model, own, own.std())


ITEMS, ROWS = ["a", "b"], 40


def awkward_study(seed, skew, floor, constant, rise):
    """Person 0 is far above the rest, and person 1 rises. The last `constant` persons never leave 0 in one item."""
    rng, diaries = np.random.default_rng(seed), []
    for person in range(12):
        scores = lfilter([0.8], [1, -0.6], rng.standard_normal((ROWS, 2)), axis=0) + rng.normal(0, 0.5, 2)
        scores += 4 * (person == 0) + rise * (person == 1) * np.linspace(0, 1, ROWS)[:, None]
        scores = (np.round(10 * np.expm1(skew * scores) / skew) - floor).clip(0, 100)
        if person >= 12 - constant:
            scores[:, 1] = 0
        hours = np.cumsum(rng.uniform(2, 4, ROWS))
        diaries.append(pd.DataFrame(scores, columns=ITEMS).assign(id=person, hours=hours))
    return pd.concat(diaries, ignore_index=True)


@settings(max_examples=12, phases=[Phase.generate])
@given(
    seed=st.integers(0, 999),
    skew=st.sampled_from([0.01, 0.2, 0.4]),
    floor=st.sampled_from([-40, -5, 0, 5]),
    constant=st.integers(0, 4),
    rise=st.sampled_from([0, 5]),
)
def test_skewed_floored_and_constant_answers(seed, skew, floor, constant, rise):
    reports = awkward_study(seed, skew, floor, constant, rise)
    assert_study_agrees(ctdash.fit(reports, "hours", ITEMS, "id"), reports, "id")
    cohort = ctdash.fit(reports[reports.id > 1], "hours", ITEMS, "id").group.cohort
    for person in (0, 1):
        own = reports[reports.id == person]
        assert_person_agrees(ctdash.fit(own, "hours", ITEMS, cohort=cohort).model, own, own.std())
