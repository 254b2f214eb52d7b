import io

import numpy as np
import pandas as pd
import pytest

import ctdash
from ctdash import Design, Exercise
from ctdash.model.numbers import chance
from ctdash.wording.experiment import experiment_headline

DIARY = ctdash.example("one-person-bayes")


@pytest.fixture
def planner(new_person):
    return new_person().visit("?page=fit").press_button("Plan an experiment")


def saved(user, selector):
    return user.download(lambda: user.click(selector))


def test_the_page_shows_and_saves_the_plan(planner):
    planner.choose("#examples", DIARY.name).enter("#points-0", "1").click("#add-exercise")
    planner.choose("#target-1", "Restless").enter("#points-1", "1.5").enter("#exercise-1", "<b>Walk</b>")
    planner.enter("#first_day", "2025-03-03").enter("#design-days", "28").click("#plan-experiment")
    tried = [Exercise("Self-doubt", 1), Exercise("Restless", 1.5, "<b>Walk</b>")]
    plan = ctdash.plan_experiment(DIARY, tried, Design(days=28), start="2025-03-03")
    assert planner.text("#experiment-answer") == experiment_headline(plan)
    assert f"100 draws of the model “{DIARY.name}”" in planner.text("#experiment-basis")
    assert "“<b>Walk</b>” (Restless −1.5)" in planner.text("#schedule-sentence")
    for key, name in (("experiment", "With the experiment"), ("observing", "By observing alone")):
        assert planner.text(f"#right-{key}") == chance(plan.ways[key].right[plan.planned])
        assert planner.curves("chances")[f"{name}: right"]["y"] == pytest.approx(
            100 * plan.ways[key].right, abs=1
        )
    schedule = pd.read_csv(io.BytesIO(saved(planner, "#save-schedule")), keep_default_na=False)
    assert schedule.to_dict() == plan.schedule.to_frame().to_dict()
    assert saved(planner, "#save-calendar").count(b"BEGIN:VEVENT") == 56
    planner.enter("#first_day", "2025-04-01")
    assert "From 1 April 2025" in planner.text("#results")
    planner.click("#remove-exercise-0")
    assert not planner.has("#experiment-answer")
    assert planner.page.input_value("#points-0") == "1.5"


def test_errors_stand_beside_their_cause(planner):
    planner.enter("#points-0", "-3")
    assert "must be above 0" in planner.text("#form .card:first-child")
    planner.enter("#first_day", "soon")
    assert "year-month-day" in planner.text("#form .card:last-child")


def test_a_plan_can_be_cancelled(planner, gate):
    with gate():
        planner.choose("#examples", DIARY.name).page.click("#plan-experiment")
        assert not planner.click("#cancel").has("progress")
    assert not planner.has("#experiment-answer")


def test_a_simulated_experiment_goes_from_the_file_to_a_printed_answer(planner, tmp_path):
    names = ["Worry", "Tension", "Gloom"]
    drift = [[-0.3, 0, 0], [0.25, -0.3, 0], [0.25, 0, -0.3]]
    truth = ctdash.Model(drift, names, 60 * np.eye(3), momentary=60 * np.eye(3), time_unit="hours")
    ctdash.save_model(truth, tmp_path / "truth.json")
    planner.upload(tmp_path / "truth.json").click("#accept").page.get_by_text("Fit", exact=True).first.click()
    planner.settle().enter("#points-0", "25").enter("#exercise-0", "Worry time").click("#add-exercise")
    planner.enter("#points-1", "25").enter("#design-days", "90").click("#plan-experiment")
    assert planner.text("#experiment-answer").startswith("It takes about")
    schedule, diary = saved(planner, "#save-schedule"), saved(planner, "#save-diary")

    planner.press_button("Fit your data").upload(diary, "diary.csv", "open-data").click(
        "#input-choices summary"
    )
    planner.upload(schedule, "schedule.csv", "open-schedule").click("#fit").click("#use-fit-intervene")
    if planner.has("#confirm"):
        planner.click("#confirm")
    answer = "Of the exercises, “Worry time” helps the other variables most"
    assert answer in planner.text("main")
    assert answer in saved(planner, "#report").decode()
