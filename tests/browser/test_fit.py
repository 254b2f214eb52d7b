import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ctdash
from ctdash.analysis.sampling import Design
from tests.browser.test_intervene import DIARY, bands_of

DATA = Path(__file__).parents[3] / "shared" / "data"
REFERENCE = json.loads((Path(__file__).parents[1] / "reference" / "fits.json").read_text())
PAIR = ctdash.Model([[-1, 0], [0.8, -1]], ["a", "b"], np.eye(2), time_unit="hours")
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public data sets are not beside the checkout")


@pytest.fixture
def analyst(new_person):
    return new_person().visit("?page=fit")


def choose_variables(user, names):
    for name in set(user.text("#chosen-variables").split(", ")) - set(names):
        user.click(f'#variables [aria-label="{name}"]')
    for name in names:
        if not user.page.is_checked(box := f'#variables [aria-label="{name}"]'):
            user.click(box)
    order = user.text("#chosen-variables").split(", ")
    return np.ix_(*[[order.index(name) for name in names]] * 2)


def upload_frame(user, frame):
    return user.upload(frame.to_csv(index=False).encode(), "diary.csv", "open-data")


@needs_data
def test_from_a_raw_diary_export_to_a_printed_report(analyst):
    expected = REFERENCE["one_person"]
    cells = choose_variables(analyst.upload(DATA / "ESMdata.csv", id="open-data"), expected["variables"])
    assert "of 1,476 rows are used" in analyst.text("#rows-used")
    assert "−2LL 14,426.87" in analyst.click("#fit").text("#criteria")
    np.testing.assert_allclose(analyst.grid("fitted-grid")[cells], expected["drift"], atol=0.01)
    assert analyst.arrows("fitted-network")["pat_restl", "mood_irritat"]["weight"] == pytest.approx(
        1.32, abs=0.01
    )
    assert analyst.arrows("var-network")["pat_restl", "mood_irritat"]["weight"] > 0
    analyst.click("#use-fit-intervene").click("#confirm")
    assert "pat_restl" in analyst.text("#pulse-answer")
    assert "measurement error" in analyst.text("#answer").lower()
    assert b"pat_restl" in analyst.download(lambda: analyst.click("#report"))


@needs_data
def test_a_wide_panel_has_traits_unless_they_are_turned_off(analyst):
    analyst.upload(DATA / "anomauth_wide.csv", id="open-data").click(
        '[aria-label="Standardise the variables"]'
    )
    assert "−2LL 22,717.5" in analyst.click("#fit").text("#criteria")
    analyst.click("#fit-options summary").click('[aria-label^="Persons differ"]')
    assert not analyst.has("#criteria")
    assert "−2LL 23,415.93" in analyst.click("#fit").text("#criteria")


def test_the_example_splits_by_phase_and_opens_in_compare(analyst):
    assert "Simulated" in analyst.click("#example-data").text("#form")
    analyst.choose("#fit-mode", "one model for each value of…").choose("#split", "phase").click("#fit")
    analyst.click("#compare-fits")
    assert {"before", "after"} <= set(analyst.text("#models").replace(":", " ").split())
    assert "95%" in analyst.text("#differences")


def test_one_model_for_each_person(analyst):
    frame = ctdash.simulate(PAIR, Design(days=40, persons=3))
    upload_frame(analyst, frame).choose("#fit-mode", "one model for each person").click("#fit")
    person = str(frame.id.unique()[1])
    analyst.page.get_by_title(f"Open {person}", exact=True).click()
    alone = ctdash.fit(frame[frame.id.astype(str) == person], frame.columns[1], ["a", "b"], standardize=True)
    np.testing.assert_allclose(analyst.settle().grid(), alone.model.drift, atol=0.01)
    assert len(bands_of(analyst, "centrality-curves")) == 2


def test_an_effect_can_be_fixed_at_zero(analyst):
    upload_frame(analyst, ctdash.simulate(PAIR, Design(days=60))).click("#fit-options summary")
    analyst.choose("#zeros", "b → a").click("#fit")
    assert ("b", "a") not in analyst.arrows("fitted-network")
    assert analyst.arrows("fitted-network")["a", "b"]["weight"] > 0.3


def test_dates_that_fit_both_ways_are_asked_about(analyst):
    frame = ctdash.simulate(PAIR, times=np.arange(60.0))
    frame["time"] = [f"{day:02}/03/2024 {hour}:00" for day in range(1, 11) for hour in range(10, 16)]
    assert "day or the month first" in upload_frame(analyst, frame).text("#data-problem")
    assert "60 of 60" in analyst.choose("#ask-dates", "day first (31/12)").text("#rows-used")


def test_bad_data_is_named_and_the_upload_and_choices_are_kept(analyst):
    frame = ctdash.simulate(PAIR, Design(days=20)).assign(twin=lambda rows: 2 * rows.a)
    choose_variables(upload_frame(analyst, frame), ["a", "b", "twin"])
    assert "twin" in analyst.click("#fit").text("#fit-problem")
    choose_variables(analyst.reload(), ["a", "b"])
    assert analyst.click("#fit").has("#verdict")


def test_a_day_and_beep_file_asks_for_its_schedule_and_a_corrected_file_keeps_it(analyst):
    frame = ctdash.simulate(PAIR, times=np.arange(60.0))[["a", "b"]]
    frame = frame.assign(day=np.arange(60) // 6 + 1, beep=np.arange(60) % 6 + 1, still=3)
    upload_frame(analyst, frame).enter("#ask-beep-hours", "1,5")
    assert "never vary: still" in analyst.text("#form")
    assert "the median is 1.5 h" in upload_frame(analyst, frame[1:]).text("#results")


def test_planning_a_study_can_be_cancelled_and_run(analyst):
    analyst.choose("#examples", DIARY.name).press_button("Plan a study").enter("#design-days", "20")
    data = pd.read_csv(io.BytesIO(analyst.download(lambda: analyst.click("#save-simulation"))))
    assert len(data) == 20 * 8
    analyst.enter("#refits", "1000").page.click("#plan")
    analyst.click("#cancel")
    assert not analyst.has("progress")
    analyst.enter("#refits", "10").click("#plan")
    expected = ctdash.plan_study(DIARY, Design(days=20), 10, 8)
    assert analyst.text("#hit-pulse") == f"{expected.hit_rate['pulse']:.0%}"
