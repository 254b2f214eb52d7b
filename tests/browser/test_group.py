"""Many persons: the pooled fit, differences between groups, cohorts, and pooled studies."""

import io
import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import ctdash
from ctdash.analysis.dynamics import natural_range
from ctdash.analysis.sampling import Design
from ctdash.analysis.targets.shares import target_shares
from ctdash.analysis.transition import lagged
from ctdash.exports.model_file import cohort_json, model_json
from ctdash.fitting.assessed import assessed_fit
from ctdash.fitting.options import FitOptions
from ctdash.fitting.pooling.studies import pool_models
from ctdash.readers.data import DataChoices, to_series
from ctdash.wording.group import own_share_sentence
from tests.browser.test_fit import DATA, choose_variables, needs_data, upload_frame

NAMES = ("Stress", "Worry", "Calm <i>")


def diary(seed, days=8, shift=0.0, link=0.4):
    drift = [[-0.3, 0, 0], [link, -0.4, 0], [0, -0.2, -0.5]]
    model = ctdash.Model(drift, NAMES, np.eye(3), time_unit="hours")
    frame = ctdash.simulate(model, Design(days=days), seed=seed)
    levels = np.random.default_rng(seed).normal(0, 0.5, 3) + np.array([shift, 0, 0])
    hours = (pd.to_datetime(frame.timestamp) - pd.Timestamp("2024")) / pd.Timedelta(hours=1)
    return (frame[list(NAMES)] + levels).assign(hours=hours).dropna()


def fitted(frame, cohort=None, **choices):
    series = to_series(frame, DataChoices(("hours",), NAMES, time_unit="hours", **choices))
    return assessed_fit(replace(series, name="diary"), FitOptions(standardize=True, cohort=cohort))


def cells(user, id):
    script = "rows => rows.map(row => [...row.children].map(cell => cell.textContent.replaceAll('−', '-')))"
    return user.page.eval_on_selector_all(f"#{id} tbody tr", script)


def click_lowest_point(user, id, curve):
    plot, k = user.page.locator(f"#{id} .js-plotly-plot"), curve["y"].argmin()
    script = "({_fullLayout: at}, [x, y]) => ({x: at.margin.l + at.xaxis.l2p(x), y: at.margin.t + at.yaxis.l2p(y)})"
    plot.click(position=plot.evaluate(script, [curve["x"][k], curve["y"][k]]), delay=150)
    user.settle()


@pytest.fixture
def analyst(new_person):
    return new_person().visit("?page=fit")


@pytest.fixture(scope="module")
def trial():
    """Therapy lowers Stress by 2 points. Person 12 has no arm."""
    arms = [*["control", "therapy"] * 6, None]
    diaries = [
        diary(k, shift=-2 * (k % 2)).assign(id=k, arm=arm, age=20 + k**2 % 7) for k, arm in enumerate(arms)
    ]
    return pd.concat(diaries, ignore_index=True)


@pytest.fixture(scope="module")
def by_arm(trial):
    return fitted(trial, id="id", predictors=("arm",))


def test_two_arms_go_from_the_file_to_an_answer_and_into_compare(analyst, trial, by_arm):
    upload_frame(analyst, trial).choose("#add-predictor", "arm").click("#fit").reload()
    expected = by_arm.group.contrasts[0]
    assert analyst.text("#results h2") == "arm: therapy against control"
    assert re.match(r"Stress is [\d.]+ points lower in arm = therapy", analyst.text("#contrast-0-answer"))
    levels = cells(analyst, "contrast-0-levels")
    assert [row[0] for row in levels] == list(NAMES)
    np.testing.assert_allclose([float(row[3]) for row in levels], expected.levels.difference, atol=0.05)
    low, high = map(float, levels[0][4].split(" to "))
    assert low < -2 < high < 0
    effects = {row[0]: float(row[3]) for row in cells(analyst, "contrast-0-effects")}
    assert effects["Stress → Worry"] == pytest.approx(expected.drift.difference[1, 0], abs=0.01)
    assert "1 person with no value of “arm” (12)" in analyst.text("#left-out")
    analyst.click("#contrast-0-open")
    assert "Reference (first): arm = control" in analyst.text("#models")
    assert float(cells(analyst, "level-differences")[0][3]) == pytest.approx(float(levels[0][3]), abs=0.02)


def test_the_group_its_persons_and_their_targets(analyst, trial, by_arm):
    upload_frame(analyst, trial).choose("#add-predictor", "arm").click("#fit")
    group, model = by_arm.group, by_arm.model
    assert "Stress raises Worry" in analyst.text("#links")
    networks = {
        "fitted-network": model.drift,
        "together": by_arm.findings.together.value,
        "between": group.between.value,
    }
    for id, weights in networks.items():
        line = analyst.arrows(id)["Stress", "Worry"]
        assert line["weight"] == pytest.approx(weights[1, 0], abs=0.01)
        assert bool(line.get("undirected")) == (id != "fitted-network")
    sds = {row[0]: float(row[2]) for row in cells(analyst, "variation")}
    assert sds["Stress → Worry"] == pytest.approx(group.variation.drift.value[1, 0], abs=0.01)

    curves = analyst.choose("#curve-to", NAMES[2]).curves("member-curves")
    assert len(curves) == 13
    own = curves["Person 3"]
    np.testing.assert_allclose(own["y"], lagged(group.drifts[3], own["x"])[:, 2, 0], atol=0.01)
    lowest = min(curves.keys() - {"Typical"}, key=lambda name: curves[name]["y"].min())
    click_lowest_point(analyst, "member-curves", curves[lowest])
    assert lowest in analyst.text(".curves-of-members .legend")
    assert b"<svg" in analyst.download(lambda: analyst.press_button("SVG", "#member-curves"))

    assert not analyst.has("#shares-answer")
    analyst.choose(f'[aria-label="Higher {NAMES[2]} is"]', "better").click("#count-targets")
    assert float(analyst.page.get_attribute("#shares-horizon", "placeholder")) == natural_range(model)
    analyst.enter("#shares-horizon", "1 day")
    shares = target_shares(NAMES, group.draws, group.spreads, 24, NAMES[2:]).shares
    np.testing.assert_allclose(
        [float(row[2].split()[-1][:-1]) for row in cells(analyst, "shares")], 100 * shares, atol=2
    )
    assert analyst.text("#shares-answer").startswith("Stress is most often")

    table = pd.read_csv(io.BytesIO(analyst.download(lambda: analyst.click("#save-persons"))))
    assert table.person.nunique() == 12
    analyst.choose("#person", f"5 ({group.rows[5]} reports)").click("#open-person")
    np.testing.assert_allclose(analyst.grid(), by_arm.persons[5].drift, atol=0.01)
    analyst.press_button("Intervene", "header")
    assert not analyst.has("#confirm")
    assert analyst.page.input_value(f'[aria-label="Higher {NAMES[2]} is"]') == "better"


def test_doubtful_links_name_no_target(analyst):
    noise = np.random.default_rng(5).normal(size=(240, 2))
    frame = pd.DataFrame(noise, columns=["a", "b"]).assign(id=np.arange(240) % 6, hours=np.arange(240) // 6)
    assert "no target" in upload_frame(analyst, frame).click("#fit").text("#shares-answer")
    assert "cannot tell the persons apart" in analyst.text("#differ")
    assert not analyst.has("#count-targets")


def test_predictors_leave_with_the_pooled_model_and_come_back(analyst, trial):
    upload_frame(analyst, trial).choose("#add-predictor", "age").choose(
        "#fit-mode", "one model that all persons share"
    )
    assert not analyst.has("#add-predictor") and not analyst.has("#open-cohort")
    assert "All persons share one drift" in analyst.click("#fit").text("#results")
    analyst.choose("#fit-mode", "the group, and each person in it").click("#fit")
    assert analyst.text("#results h2").startswith("age: one SD above")
    assert "a category needs 3" in analyst.choose('[aria-label="Use age"]', "as groups").click("#fit").text(
        "#fit-problem"
    )
    assert (
        analyst.click('[title="Remove age"]').click("#fit").text("#results h2")
        == "What these 13 persons show"
    )


def test_a_pooled_fit_shows_its_progress_and_can_be_cancelled(analyst, trial, gate):
    with gate():
        upload_frame(analyst, trial).page.click("#fit")
        assert analyst.until("document.querySelector('progress')?.value") < 0.9
        assert not analyst.click("#cancel").has("progress")
    assert not analyst.has("#differ")


def test_the_arms_changes_lead_a_split_whose_periods_each_count_from_zero(analyst):
    frame = pd.concat(
        diary(k + 20 * later, days=5, shift=-3 * later * (k % 2)).assign(id=k, arm=k % 2, phase=phase)
        for k in range(10)
        for later, phase in enumerate(["pre", "post"])
    )
    frame["hours"] = 2.0 * frame.groupby(["id", "phase"]).cumcount()
    upload_frame(analyst, frame).click("#ask-split").choose("#baseline", "pre").choose(
        "#add-predictor", "arm"
    )
    assert (
        analyst.click("#fit").text("#results h2")
        == "The change from phase = pre to phase = post: arm = 1 against arm = 0"
    )
    assert float(cells(analyst, "contrast-0-levels")[0][3]) == pytest.approx(-3, abs=1)
    analyst.click("#contrast-0-open-1")
    assert "Current (second): arm = 1, phase = post" in analyst.text("#models")
    assert "Reference (first): arm = 1, phase = pre" in analyst.text("#models")


def test_a_cohort_is_saved_and_gives_a_new_patient_a_head_start(analyst, trial, by_arm):
    upload_frame(analyst, trial).choose("#add-predictor", "arm").click("#fit")
    saved = analyst.download(lambda: analyst.click("#save-cohort"))
    assert json.loads(saved)["persons"] == 12
    patient, cohort = diary(99, days=4), by_arm.group.cohort
    upload_frame(analyst, patient).upload(b"a,b\n1,2\n", "other.csv", "open-cohort")
    assert "not a cohort file" in analyst.text("#cohort-error")
    choose_variables(analyst.upload(cohort_json(cohort).encode(), "cohort.json", "open-cohort"), NAMES[:2])
    assert "but this fit has Stress, Worry." in analyst.text("#cohort-problem")
    analyst.click("#cohort-items").reload().click("#fit")
    assert analyst.text("#results p") == own_share_sentence(fitted(patient, cohort).own_share)
    assert not analyst.click("#remove-cohort").click("#fit").has("#own-share")


def test_saved_models_are_pooled_and_opened(user):
    models = [fitted(diary(k, days=30, link=link)).model for k, link in enumerate((0.2, 0.4, 0.6))]
    files = {f"study {k}.json": model_json(model) for k, model in enumerate(models)} | {
        "bare.csv": "-1,0\n1,-1\n"
    }
    user.click("#compare").click("#pool-studies")
    given = [
        {"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in files.items()
    ]
    user.page.set_input_files("#add-studies-file", given)
    user.page.wait_for_selector("#studies .caveat")
    assert "Check it first" in user.reload().text("#studies")
    assert "Stress raises Worry" in user.text("#pooled-answer")
    np.testing.assert_allclose(user.grid("pooled-grid"), pool_models(models).model.drift, atol=0.01)
    assert set(user.curves("member-curves")) == {"Typical", *list(files)[:3]}
    assert "share no variable" in user.choose("#examples", ctdash.example("one-person-bayes").name).click(
        "#add-current-study"
    ).text("#pool-problem")
    user.click("#studies .step button >> nth=-1")
    user.click('[title="Remove study 2.json"]').click("#open-pooled")
    np.testing.assert_allclose(user.grid(), pool_models(models[:2]).model.drift, atol=0.01)


@needs_data
def test_rowlands_arms_go_from_the_raw_file_to_an_answer(analyst):
    choose_variables(
        analyst.upload(DATA / "raw" / "rowland.csv", id="open-data"), ["emo1_m", "emo2_m", "emo3_m"]
    )
    analyst.enter("#ask-beep-hours", "1.5").choose("#add-predictor", "group").click("#fit")
    assert analyst.text("#results h2") == "group: 2 against 1"
    assert "No level clearly differs" in analyst.text("#contrast-0-answer")
    raw = (
        pd.read_csv(DATA / "raw" / "rowland.csv")
        .groupby(["group", "subjno"])
        .emo1_m.mean()
        .groupby("group")
        .mean()
    )
    np.testing.assert_allclose([*map(float, cells(analyst, "contrast-0-levels")[0][1:3])], raw, atol=2)
    assert "The persons differ in their usual levels" in analyst.text("#differ")


@needs_data
def test_bringmanns_trial_goes_from_the_raw_file_to_an_answer(analyst):
    choose_variables(
        analyst.upload(DATA / "raw" / "bringmann.txt", id="open-data"), ["opgewkt_", "pieker", "somber__"]
    )
    analyst.enter("#ask-beep-hours", "1.5").click("#ask-split")
    assert "the 119 persons" in analyst.text("#who-is-compared")
    analyst.choose("#add-predictor", "informat04").choose("#add-predictor", "neur").click("#fit")
    assert re.findall(r"(\d+) (?:persons )?in", analyst.text("#contrast-0-persons")) == ["62", "57"]
    assert (
        analyst.text("#results h2")
        == "The change from st_period = 0 to st_period = 1: informat04 = 1 against informat04 = 0"
    )
    assert re.search(
        r"opgewkt_ rose by 0\.[456]\d* points in informat04 = 1", analyst.text("#contrast-0-answer")
    )
    assert re.search(r"somber__ is [\d.]+ points? higher in neur = 48", analyst.text("#results"))
