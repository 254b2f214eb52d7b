import html
import io
import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import ctdash
from ctdash.exports.model_file import model_json
from ctdash.model.edits import with_profile
from ctdash.web.dialogs.link import link_fragment
from ctdash.web.protocol.tab import Tab
from ctdash.web.screen import WholeView
from tests.browser.test_fit import DATA, choose_variables, needs_data
from tests.fitting.follow_up.diaries import COLUMNS, diary

DIARY = diary()


@pytest.fixture
def clinician(new_person):
    return new_person().visit("?page=fit")


def opened(user, frame, name="diary.csv"):
    return user.upload(frame.to_csv(index=False).encode(), name, "open-data")


def unfolded(user):
    return user if user.has("#input-choices[open]") else user.click("#input-choices > summary")


def click_day(user, day):
    """On the chart of the reports, a little after that day begins."""
    user.page.locator("#series").scroll_into_view_if_needed()
    hours = (pd.Timestamp(day) - pd.Timestamp(DIARY["time"][0])) / pd.Timedelta("1h") + 3
    low, high = user.page.eval_on_selector("#series .js-plotly-plot", "plot => plot.layout.xaxis.range")
    box = user.page.locator("#series .nsewdrag").bounding_box()
    place = box["x"] + box["width"] * (hours - low) / (high - low), box["y"] + 0.9 * box["height"]
    user.page.mouse.move(*place)
    # Plotly takes two clicks within 300 ms for a double one. A longer pause does no harm.
    user.page.wait_for_timeout(400)
    with user.page.expect_response("**/exchange"):
        user.page.mouse.click(*place)
    return user.settle()


def phase_lines(user):
    return user.page.eval_on_selector("#series .js-plotly-plot", "plot => (plot.layout.shapes ?? []).length")


def test_phases_are_picked_on_the_chart_and_lead_the_answer(clinician):
    user = unfolded(opened(clinician, DIARY)).choose("#add-events", "walk").choose("#phases", "by dates")
    assert "A blank cell means that it did not occur" in user.text("#input-choices")
    click_day(click_day(user, "2024-01-29"), "2024-01-10")
    assert (re.findall(r"[\d-]+", user.text("#phase-starts")), phase_lines(user)) == (
        ["2024-01-10", "2024-01-29"],
        2,
    )
    assert phase_lines(click_day(user, "2024-01-10")) == 1
    user.click("#fit")
    model = ctdash.fit(DIARY, **COLUMNS, events="walk", phase_starts="2024-01-29", standardize=True).model
    walk, phase = model.inputs
    assert user.text("#results h2") == "Did it change?"
    jump = re.search(r"stress jumped down by ([\d.]+)", user.text("#phases-answer"))[1]
    fall = re.search(r"worry is ([\d.]+) points lower", user.text("#input-0-answer"))[1]
    assert [float(jump), float(fall)] == pytest.approx([-phase.effect[0], -walk.effect[1]], abs=0.5)
    assert user.curves("input-0")["worry"]["y"][0] == pytest.approx(walk.effect[1])
    assert "may be a consequence" in user.text("#input-notes")
    user.click("#show-lingering")
    found = ctdash.lingering_over_time(DIARY, **COLUMNS, events="walk", standardize=True)
    np.testing.assert_allclose(user.curves("half_life-1")["worry"]["y"], found.half_life.value[:, 1])
    assert "overlap" in user.reload().text("#lingering-note")
    user.click("#contrast-0-more > summary").click("#contrast-0-open").press_button("Fit", "header")
    opened(user, diary(seed=1), "another patient.csv")
    assert "(in use)" not in user.text("#input-choices > summary")
    assert phase_lines(user) == 0


def test_a_refusal_stands_beside_its_cause_and_keeps_the_choices(clinician):
    user = unfolded(opened(clinician, DIARY.assign(**{"<b>stroll</b>": DIARY["walk"]})))
    user.choose("#add-events", "walk").choose("#add-events", "<b>stroll</b>")
    assert "“walk” and “<b>stroll</b>” copy one another" in user.text("#inputs-problem")
    assert "copy one another" in user.click("#fit").text("#fit-problem")
    user.click('[title="Remove <b>stroll</b>"]').choose("#phases", "by dates").enter(
        "#phase-start", "2024-02-11"
    )
    assert "has only 6 reports" in user.text("#inputs-problem")
    user.click('[title="Remove 2024-02-11"]').enter("#phase-start", "soon")
    assert ("not a clear date" in user.text("#inputs-problem"), user.has("#series")) == (True, True)
    user.choose("#phases", "by stage").upload(b"a,b\n1,2\n", "plan.csv", "open-schedule")
    assert "plan.csv cannot be used" in user.text("#form")
    planned = pd.DataFrame({"timestamp": DIARY["time"][DIARY["walk"] == "yes"], "exercise": "Walking"})
    user.click('[title="Remove walk"]').upload(
        planned.to_csv(index=False).encode(), "plan.csv", "open-schedule"
    )
    assert not user.has("#inputs-problem")
    assert "was assigned at random" in user.click("#fit").text("#input-notes")


def test_a_saved_model_is_refitted_in_one_click(clinician, new_person):
    user = unfolded(opened(clinician, DIARY[:168])).choose("#add-events", "walk").click("#fit")
    user.click("#use-fit").enter("#drift-grid .name >> nth=0", "Pressure").press_button("Intervene", "header")
    user.click("#confirm").click("#try-press").click("#present > summary").click("#from-latest")
    assert user.text("#present > summary") == "Starts from the latest reports"
    file = user.press_button("Save…").download(lambda: user.click("#save-model"))
    old = json.loads(file)
    assert list(old["scenarios"][0]["present"].values()) == old["latest"]

    user = new_person().visit().upload(file, "ann.json").click("#accept").press_button("Fit", "header")
    opened(user, DIARY.drop(columns="worry"))
    assert "lacks the column “worry”" in user.text("#refit-problem")
    assert "84 new reports" in opened(user, DIARY).text("#refit-offer")
    user.click("#refit").page.wait_for_selector("#refit-changes")
    assert "Pressure from" in user.settle().text("#refit-changes")
    table = pd.read_csv(io.BytesIO(user.download(lambda: user.click("#save-expected"))))
    assert (
        f"{table['value'].between(table['expected_lower'], table['expected_upper']).mean():.0%} of the scores"
        in user.text("#expected-answer")
    )
    np.testing.assert_allclose(user.curves("expected-0")["Pressure, reported"]["y"], DIARY["stress"][168:])
    user.choose("#expected", old["scenarios"][0]["name"])
    profile, press = old["profiles"][0], old["scenarios"][0]["interventions"][0]
    held = profile["mean"] + profile["sd"] * press["size"]
    assert user.curves("expected-0")["Pressure, expected"]["y"][0] == pytest.approx(held)

    answer = user.text("#expected-answer")
    assert user.click("#use-fit").names() == ["Pressure", "worry"]
    new = json.loads(user.press_button("Save…").download(lambda: user.click("#save-model")))
    assert (new["recipe"]["rows"], new["profiles"][0]["valence"], len(new["scenarios"])) == (252, "worse", 1)
    assert list(new["scenarios"][0]["present"].values()) == new["latest"] != old["latest"]
    user.page.keyboard.press("Escape")
    assert user.settle().press_button("Fit", "header").reload().text("#expected-answer") == answer
    assert "42 new reports" in opened(user, pd.concat([DIARY, diary(49)[252:]])).text("#refit-offer")
    assert "294 in all" in user.click("#refit").text("#refit-reports")


@pytest.mark.parametrize(("button", "first_row"), [("#refit", 0), ("#fit", 0), ("#same-diary", 168)])
def test_an_experiment_keeps_its_schedule_and_the_goals_by_either_button(new_person, button, first_row):
    model = with_profile(ctdash.fit(DIARY[:168], **COLUMNS).model, 0, valence="better")
    file = model_json(with_profile(model, 1, valence="worse")).encode()
    user = new_person().visit().upload(file, "ann.json").click("#accept").press_button("Fit", "header")
    times = DIARY["time"][168:][DIARY["walk"][168:] == "yes"]
    planned = pd.DataFrame({"timestamp": times, "exercise": "Walking", "target": "worry"})
    unfolded(opened(user, DIARY[first_row:])).upload(
        planned.to_csv(index=False).encode(), "plan.csv", "open-schedule"
    )
    user.click(button).page.wait_for_selector("#experiment-answer")
    assert user.settle().text("#results h2") == "Which exercise helps the others most?"
    assert "Walking" in user.text("#experiment-answer")
    assert user.text("#experiment-goal") == "Higher counts as better for stress."
    assert "goals and scenarios" in user.text("#refit-kept")
    assert user.click("#use-fit-intervene").page.input_value('[aria-label="Higher stress is"]') == "better"


def test_a_pooled_person_is_followed_up_with_the_group(clinician):
    frame = pd.concat([diary(14, seed).assign(id=f"p{seed}") for seed in range(5)])
    user = unfolded(opened(clinician, frame[frame.index < 60])).choose("#add-events", "walk").click("#fit")
    assert "for the typical person" in user.text("#results h2")
    user.click("#open-person").press_button("Fit", "header")
    assert "24 new reports of person p0" in opened(user, frame).text("#refit-offer")
    user.click("#refit")
    np.testing.assert_allclose(user.curves("expected-1")["worry, reported"]["y"], diary(14, 0)["worry"][60:])
    assert user.click("#use-fit").page.input_value(".model-name") == "Person p0 in diary"


def test_a_model_to_share_holds_the_patients_name_only_once_it_is_ticked(user):
    def shared():
        return user.download(lambda: user.click("#save-shared")).decode()

    model = replace(ctdash.fit(DIARY[:60], **COLUMNS, method="ml").model, name="Ann")
    user.upload(model_json(model).encode(), "ann.json").click("#accept").click("#save")
    assert not re.search("Ann|recipe|2024-", unnamed := shared())
    assert json.loads(unnamed)["drift"] == model.drift.tolist()
    user.click("#keep-names")
    assert json.loads(shared())["name"] == "Ann"


def test_a_link_leaves_the_recipe_out(new_person):
    model = ctdash.fit(DIARY[:60], **COLUMNS, method="ml").model
    user = new_person().visit("#" + link_fragment(Tab(model, None, WholeView())))
    shared = json.loads(user.press_button("Save…").download(lambda: user.click("#save-model")))
    assert ("recipe" in shared, shared["drift"]) == (False, model.drift.tolist())


@needs_data
@pytest.mark.parametrize(
    ("control", "column", "words"),
    [
        ("#add-conditions", "concentrat", "“concentrat” higher by 150"),
        ("#phases", "by phase", "In phase = 5, pat_worry is 0.45 points higher"),
    ],
)
def test_a_real_diary_goes_from_the_file_to_a_plain_answer_in_the_report(clinician, control, column, words):
    user = clinician.upload(DATA / "ESMdata.csv", id="open-data")
    user.choose("#time-column", "date").choose("#time-column-2", "resptime_s")
    choose_variables(user, ["mood_down", "pat_worry"])
    unfolded(user).choose(control, column).click("#fit")
    answer = user.text("#phases-answer p" if control == "#phases" else "#input-0-answer")
    assert words in answer
    user.click("#use-fit-intervene").click("#confirm")
    assert answer.split(". ")[0] in html.unescape(user.download(lambda: user.click("#report")).decode())
