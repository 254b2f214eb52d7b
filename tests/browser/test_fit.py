import io
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ctdash
from ctdash.analysis.sampling import Design
from ctdash.model.numbers import format_within
from tests.browser.test_intervene import DIARY, bands_of

DATA = Path(__file__).parents[3] / "shared" / "data"
CASES = Path(__file__).parents[1] / "readers" / "data" / "diaries"
FISHER_ITEMS = [
    "worried",
    "down",
    "irritable",
    "fatigue",
    "positive",
    "energetic",
    "enthusiastic",
    "content",
    "restless",
    "guilty",
    "afraid",
    "anhedonia",
    "angry",
    "hopeless",
    "tension",
    "concentrate",
    "ruminate",
    "avoid_act",
    "reassure",
    "procrast",
    "avoid_people",
]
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


def by_maximum_likelihood(user):
    return user.click("#fit-options summary").choose("#fit-method", "maximum likelihood")


def table_rows(user, id):
    return [row.split("\t") for row in re.sub(r"\n\t", "\t", user.text(f"#{id} tbody")).splitlines() if row]


@needs_data
@pytest.mark.parametrize(("patient", "count"), [("001", 5), ("010", 5), ("013", 5), ("001", 21)])
def test_a_raw_patient_goes_from_the_file_to_a_printed_report(analyst, patient, count):
    path, names = DATA / "raw" / f"fisher_P{patient}.RData", FISHER_ITEMS[:count]
    choose_variables(analyst.upload(path, id="open-data"), names)
    analyst.click("#fit")
    assert analyst.page.locator("#courses .js-plotly-plot").count() == count
    assert "Do not rely" not in analyst.text("#verdict")
    chance = re.search(r"(under |over )?\d+%", analyst.text("#links"))[0]
    analyst.click("#use-fit-intervene").click("#confirm")
    assert "no target" in analyst.text("#answer")
    report = analyst.download(lambda: analyst.click("#report")).decode()
    assert all(text in report for text in (*names, chance, "no target", "Momentary"))


def test_the_page_shows_what_a_diary_shows_and_keeps_it_over_a_reload(analyst):
    path, names = CASES / "diary_improving.csv", ["worry", "tension", "cheerful"]
    expected = ctdash.fit(path, "timestamp", names, standardize=True)
    analyst.upload(path, id="open-data").click("#fit").reload()
    assert "worry fell" in analyst.text("#findings-lead")
    level = expected.findings.level
    shown = format_within(level.value[0], level.lower[0], level.upper[0])
    assert table_rows(analyst, "findings")[0][1].startswith(f"{shown} (")
    course = analyst.curves("course-0")
    np.testing.assert_allclose(course["worry"]["y"], expected.findings.course.value[:, 0], atol=0.01)
    assert course["worry, reported"]["y"].tolist() == pd.read_csv(path).worry.tolist()
    assert "21 Apr" in analyst.page.text_content("#course-0")
    line = analyst.arrows("together")["worry", "tension"]
    assert (line["undirected"], line["weight"]) == (
        True,
        pytest.approx(expected.findings.together.value[1, 0], abs=0.001),
    )
    assert f"{expected.chance_of_links:.0%}" in analyst.text("#links")
    assert "better than an ordinary VAR(1)" in analyst.text("#forecasts")
    assert analyst.arrows("fitted-network")["worry", "tension"]["weight"] > 0.1
    analyst.click("#use-fit-intervene").press_button("Try a scenario").press_button("+ New")
    assert "latest level, on 10 May 2024" in analyst.text("main")


def test_pure_noise_is_usable_but_names_no_target_by_either_method(analyst):
    analyst.upload(CASES / "diary_pure_noise.csv", id="open-data").click("#fit")
    assert "Looks sound" in analyst.text("#verdict")
    assert "say little" in analyst.text("#links") and "would probably not help" in analyst.text("#links")
    assert "no target" in analyst.click("#use-fit-intervene").click("#confirm").text("#answer")
    by_maximum_likelihood(analyst.press_button("Fit", "header")).click("#fit").click("#use-fit")
    assert "no target" in analyst.press_button("Intervene", "header").click("#confirm").text("#answer")


def test_on_a_narrow_screen_the_result_comes_into_view_and_fits(analyst):
    analyst.page.set_viewport_size({"width": 390, "height": 800})
    frame = pd.read_csv(CASES / "diary_clean.csv").rename(columns=lambda name: f"{name} {'right now ' * 6}")
    upload_frame(analyst, frame).click("#fit")
    assert 0 <= analyst.page.locator("#findings-lead").bounding_box()["y"] < 300
    assert analyst.page.evaluate("document.documentElement.scrollWidth") == 390
    assert analyst.page.evaluate("findings.scrollWidth <= findings.clientWidth")
    label = "getComputedStyle(findings.querySelector('tbody td'), '::before').content"
    assert analyst.page.evaluate(label) == '"Latest level"'


def test_a_grid_without_room_for_intervals_has_them_in_its_tooltips(analyst):
    truth = ctdash.Model(-np.eye(5), list("abcde"), np.eye(5), time_unit="hours")
    waves = ctdash.simulate_waves(truth, np.arange(80.0), persons=1)
    upload_frame(analyst, pd.DataFrame(waves.values, columns=truth.variables).assign(hours=waves.times))
    assert "Point at a cell to see its interval." in analyst.click("#fit").text(".card:has(#fitted-grid)")
    cell = '#fitted-grid [data-cell="0,0"]'
    assert analyst.page.get_attribute(cell, "title").startswith(f"a → a: {analyst.text(cell)} (95%: ")


def fitted_minus2ll(analyst):
    return float(analyst.click("#fit").text("#criteria").split()[1])


def test_options_of_maximum_likelihood_go_with_it(analyst):
    by_maximum_likelihood(analyst.upload(CASES / "diary_clean.csv", id="open-data"))
    assert analyst.click('[aria-label^="A usual level"]').click("#fit").has("#criteria")
    assert analyst.choose("#fit-method", "with priors, for real diaries").click("#fit").has("#findings")


@needs_data
def test_maximum_likelihood_gives_the_papers_model_but_no_advice(analyst):
    expected = REFERENCE["one_person"]
    cells = choose_variables(analyst.upload(DATA / "ESMdata.csv", id="open-data"), expected["variables"])
    assert "of 1,476 rows are used" in analyst.text("#rows-used")
    assert fitted_minus2ll(by_maximum_likelihood(analyst)) == pytest.approx(14426.87, abs=0.006)
    # Wide intervals leave one decimal.
    np.testing.assert_allclose(analyst.grid("fitted-grid")[cells], expected["drift"], atol=0.06)
    assert analyst.arrows("fitted-network")["pat_restl", "mood_irritat"]["weight"] == pytest.approx(
        1.32, abs=0.01
    )
    assert analyst.arrows("var-network")["pat_restl", "mood_irritat"]["weight"] > 0
    analyst.click("#use-fit-intervene").click("#confirm")
    assert "no target" in analyst.text("#answer")
    assert "momentary part" in analyst.text("#answer")
    assert b"pat_restl" in analyst.download(lambda: analyst.click("#report"))


@needs_data
def test_a_wide_panel_has_traits_unless_they_are_turned_off(analyst):
    analyst.upload(DATA / "anomauth_wide.csv", id="open-data").click(
        '[aria-label="Standardise the variables"]'
    )
    assert fitted_minus2ll(by_maximum_likelihood(analyst)) == pytest.approx(22717.55, abs=0.06)
    analyst.click('[aria-label^="Persons differ"]')
    assert analyst.has("#earlier-fit")
    assert fitted_minus2ll(analyst) == pytest.approx(23415.93, abs=0.006)


def test_the_example_splits_by_phase_and_opens_in_compare(analyst):
    assert "Simulated" in analyst.click("#example-data").text("#form")
    analyst.choose("#fit-mode", "one model for each value of…").choose("#split", "phase").click("#fit")
    assert "Stress raises Worry less strongly" in analyst.text("#contrast-0-answer")
    analyst.click("#contrast-0-open")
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


def test_planning_a_study_can_be_cancelled_and_run(analyst, gate):
    analyst.choose("#examples", DIARY.name).press_button("Plan a study").enter("#design-days", "20")
    data = pd.read_csv(io.BytesIO(analyst.download(lambda: analyst.click("#save-simulation"))))
    assert len(data) == 20 * 8
    with gate():
        analyst.page.click("#plan")
        assert not analyst.click("#cancel").has("progress")
    analyst.enter("#refits", "6").enter("#design-momentary", "30").click("#plan")
    expected = ctdash.plan_study(DIARY, Design(days=20, momentary=0.3), 6, 8)
    assert analyst.text("#hit-pulse") == f"{expected.clear_rate['pulse']:.0%}"
    assert f"It leads in {expected.hit_rate['pulse']:.0%}" in analyst.text("#results")
    assert "30% of each variable" in analyst.text("#results")
    _, truth, _, found = (
        analyst.page.locator("#plan-effects tr", has_text="Restless → Irritated").inner_text().split("\t")
    )
    assert float(truth) == pytest.approx(DIARY.drift[2, 3], abs=0.005)
    assert found == f"{expected.power[2, 3]:.0%}"
