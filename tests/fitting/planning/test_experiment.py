import datetime
import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from icalendar import Calendar
from scipy.linalg import expm
from scipy.stats import multivariate_normal

import ctdash
from benchmarks.experiments import with_jumps
from ctdash import Design, Exercise, InputError, Model, Profile
from ctdash.analysis.scenarios.exercises import random_schedule
from ctdash.analysis.stationary import stationary_covariance
from ctdash.analysis.targets.rankings import goal_of
from ctdash.exports.schedule import schedule_calendar, schedule_csv
from ctdash.fitting.planning.answers import chance_of_winning
from ctdash.fitting.planning.experiment import benefits_to_others
from ctdash.fitting.planning.pilots import pilots
from ctdash.fitting.planning.truths import possible_truths
from ctdash.model.edits import with_name
from ctdash.wording.experiment import experiment_basis, experiment_headline, too_hopeful

HUB = Model(
    [[-0.3, 0, 0], [0.25, -0.3, 0], [-0.25, 0, -0.3]],
    ["Worry", "Tension", "Joy"],
    0.6 * np.eye(3),
    momentary=0.5 * np.eye(3) + 0.2,
    time_unit="hours",
    name="Hub",
    profiles=[Profile(50, 10, 0, 100, valence) for valence in ("worse", "worse", "better")],
)
BOTH, START = {"Worry": 20, "Joy": 20}, "2025-03-03"


@pytest.fixture(scope="module")
def plan():
    return ctdash.plan_experiment(HUB, BOTH, Design(days=40), 8, start=START)


def test_each_block_holds_each_choice_twice_and_more_days_only_extend_the_schedule():
    short, long, other = (
        random_schedule(HUB, BOTH, Design(days=days), 3, START, seed)
        for days, seed in ((9, 0), (400, 0), (9, 1))
    )
    assert (np.sort(long.assigned.reshape(-1, 6)) == [-1, -1, 0, 0, 1, 1]).all()
    assert short.assigned.tolist() == long.assigned[:27].tolist() != other.assigned.tolist()
    assert pd.crosstab(long.assigned, long.seconds % 86400).to_numpy() == pytest.approx(400 / 3, abs=30)
    assert short.changes.tolist() == [-20, 20]
    assert short.moments[0] == datetime.datetime(2025, 3, 3, 9, 10)


@pytest.mark.parametrize("model", [HUB, ctdash.convert_time(HUB, "days")])
def test_a_simulated_exercise_adds_its_exact_response(plan, model):
    plain, tried = (
        ctdash.simulate(model, Design(days=4), 3, schedule=each) for each in (None, plan.schedule)
    )
    expected = np.zeros((len(tried), 3))
    for _, (time, _, target) in plan.schedule.to_frame()[:12].iterrows():
        jump = {"Worry": [-20, 0, 0], "Joy": [0, 0, 20], "": [0, 0, 0]}[target]
        lags = (pd.to_datetime(tried["timestamp"]) - pd.Timestamp(time)) / pd.Timedelta(hours=1)
        expected += [(lag >= 0) * expm(HUB.drift * lag) @ jump for lag in lags]
    added = (tried.iloc[:, 1:] - plain.iloc[:, 1:]).dropna()
    np.testing.assert_allclose(added, expected[added.index], atol=1e-8)


def test_the_planned_benefit_is_that_of_levers(plan):
    found = benefits_to_others(
        HUB, plan.schedule, goal_of(HUB, 8, None, ()), HUB.drift, plan.schedule.jumps(HUB)
    )
    assert found == pytest.approx(ctdash.levers(with_jumps(HUB, plan.schedule), 8).others.score)


def test_the_pilots_parameters_build_the_truths():
    model = ctdash.example("one-person-bayes")
    schedule, truths = random_schedule(model, {"Tired": 1}, Design()), possible_truths(model, 6)
    way, _ = pilots(truths, schedule, Design(), 3, 60, 0)
    built = way.problem.layout.report(way.problem.layout.parts(way.vectors[::2]), way.problem.units)
    for name in ("drift", "diffusion", "momentary"):
        np.testing.assert_allclose(built[name], [getattr(truth, name) for truth in truths], atol=2e-3)
    np.testing.assert_allclose(built["input_effects"][0], schedule.jumps(model), atol=1e-12)


def test_truths_allow_for_the_chance_of_links_and_keep_the_spreads():
    model = replace(ctdash.example("one-person-bayes"), chance_of_links=0.3)
    truths = possible_truths(model, 50)
    assert sum(np.count_nonzero(truth.drift) > 4 for truth in truths) == 15
    settled = [np.diag(stationary_covariance(each.drift, each.diffusion)) for each in (model, *truths)]
    assert np.median(settled[1:], axis=0) == pytest.approx(settled[0], rel=0.05)


@pytest.mark.parametrize("m", [1, 2, 3])
def test_the_chance_of_winning_matches_sampling(m):
    rng = np.random.default_rng(m)
    mean, root = rng.normal(0.5, 0.5, m), rng.normal(size=(m, m))
    drawn, leader = multivariate_normal(mean, root @ root.T).rvs(100_000, rng).reshape(-1, m), mean.argmax()
    wins = (drawn.argmax(axis=1) == leader) & (drawn[:, leader] > 0)
    assert chance_of_winning(mean, root @ root.T, leader) == pytest.approx(wins.mean(), abs=0.015)


def test_the_days_needed_are_where_the_curve_reaches_80_percent(plan):
    assert plan.chance_best.tolist() == [1, 0]
    for way in plan.ways.values():
        assert np.interp(way.days_needed, plan.days, way.right) == pytest.approx(0.8, abs=0.01)
    assert plan.experiment.days_needed < plan.observing.days_needed
    assert experiment_headline(plan).startswith("It takes about ")
    assert "“Hub”, which has no draws" in experiment_basis(plan)
    assert not too_hopeful(plan)
    assert len(plan.to_frame()) == 2 * len(plan.days)


def test_without_links_no_length_gives_a_right_answer():
    unlinked = replace(HUB, draws=[HUB.drift] * 2, chance_of_links=0)
    plan = ctdash.plan_experiment(unlinked, {"Worry": 20})
    assert (plan.experiment.right.max(), plan.experiment.days_needed) == (0, None)
    assert (
        plan.observing.wrong.max() < 0.03 < plan.experiment.wrong.min() < plan.experiment.wrong.max() < 0.25
    )
    assert "no reason to think" in experiment_headline(plan)


def test_a_weak_exercise_takes_more_than_a_year():
    plan = ctdash.plan_experiment(replace(HUB, drift=HUB.drift * (0.1 + 0.9 * np.eye(3))), {"Worry": 1})
    assert "It takes more than 365 days" in experiment_headline(plan)


@pytest.mark.parametrize("key", ["stress", "chain", "oscillator", "blank"])
def test_models_without_noise_or_units_can_be_planned(key):
    model = ctdash.example(key)
    plan = ctdash.plan_experiment(model, {model.variables[0]: 1})
    assert np.isfinite(plan.experiment.right).all()
    assert "promises too much" in too_hopeful(plan)


@pytest.mark.parametrize(
    ("model", "design"), [(replace(HUB, time_unit="seconds"), Design()), (HUB, Design(compliance=0.002))]
)
def test_a_diary_that_sees_nothing_promises_nothing(model, design):
    assert ctdash.plan_experiment(model, {"Worry": 20}, design).experiment.right[:5].max() < 0.25


def test_a_variable_that_only_follows_the_target_is_soon_seen_to():
    follower = replace(HUB, diffusion=np.diag([0.6, 0, 0]))
    assert ctdash.plan_experiment(follower, {"Worry": 20}).experiment.days_needed < 21


def test_a_pooled_fits_models_can_be_planned_for():
    pair = Model([[-0.3, 0], [0.25, -0.3]], ["a", "b"], 0.6 * np.eye(2), momentary=0.5 * np.eye(2))
    fit = ctdash.fit(ctdash.simulate(pair, Design(days=10, persons=6)), "timestamp", ["a", "b"], id="id")
    for model in (fit.model, fit.persons["1"]):
        plan = ctdash.plan_experiment(model, {"a": 2})
        assert (plan.truths, plan.model_name) == (100, model.name)
        assert plan.experiment.right[plan.planned] > plan.observing.right[plan.planned]


def test_progress_can_cancel():
    def cancel(share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ctdash.plan_experiment(HUB, BOTH, progress=cancel)


def test_from_the_schedules_file_to_the_answer(tmp_path):
    design = Design(days=120)
    schedule = random_schedule(HUB, [Exercise("worry", 20, "=Breathe; slowly"), Exercise("Joy", 20)], design)
    ctdash.save_schedule(schedule, tmp_path / "s.csv")
    diary = ctdash.simulate(HUB, design, schedule=schedule)
    fitted = ctdash.fit(diary, "timestamp", HUB.variables, schedule=tmp_path / "s.csv").model
    assert ctdash.levers(fitted, 8, better="Joy").others.advised.endswith("=Breathe; slowly")


def test_the_calendar_has_each_exercise_and_keeps_text_as_text():
    name = "Atme, ruhig; \\ 🙂\r\nEND:VEVENT " + "ä" * 60
    schedule = random_schedule(HUB, [Exercise("Worry", 5, name)], Design(days=4), start=START)
    content, rows = schedule_calendar(schedule), pd.read_csv(io.BytesIO(schedule_csv(schedule))).dropna()
    events = Calendar.from_ical(content).walk("VEVENT")
    assert [event.start.isoformat() for event in events] == rows["timestamp"].tolist()
    assert {str(event["summary"]) for event in events} == {" ".join(name.split())}
    assert len({event["uid"] for event in events}) == 6
    assert max(map(len, content.split(b"\r\n"))) <= 75


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"candidates": {}}, "Choose 1 to 3"),
        ({"candidates": ["Worry"]}, "with its expected change"),
        ({"candidates": {"Sleep": 1}}, "no variable “Sleep”"),
        ({"candidates": {"Worry": -5}}, "above 0"),
        ({"candidates": {"Worry": 500}}, "spans only 100"),
        ({"candidates": {"Worry": 5, "worry": 5}}, "chosen twice"),
        ({"candidates": [Exercise("Worry", 5, "joy")]}, "is taken"),
        ({"candidates": [Exercise("Worry", 5, "none")]}, "stands for rest"),
        ({"outcome": "Worry"}, "No variable other than Worry"),
        ({"design": Design(days=1)}, "Add days"),
        ({"design": Design(persons=2)}, "one person"),
        ({"model": replace(HUB, diffusion=np.diag([0, 1, 1]))}, "Worry never varies"),
        ({"slots": 0}, "slots a day"),
        ({"start": "31/3/2025"}, "year-month-day"),
        ({"model": replace(HUB, drift=-HUB.drift)}, "not stable"),
    ],
)
def test_bad_input_names_its_cause(arguments, words):
    with pytest.raises(InputError, match=words):
        ctdash.plan_experiment(**{"model": HUB, "candidates": BOTH} | arguments)


def test_an_exercise_keeps_its_target_through_renaming_and_refits():
    design, both = Design(days=20), [Exercise("Worry", 20, "Breathe"), Exercise("Joy", 20, "Play")]
    diary = ctdash.simulate(HUB, design, schedule=random_schedule(HUB, both, design, start=START))
    earlier = with_name(ctdash.fit(diary[:60], "timestamp", HUB.variables).model, "Worry", "Fear")
    schedule = random_schedule(earlier, [Exercise("Fear", 20, "Breathe"), both[1]], design, start=START)
    later = ctdash.refit(earlier, diary, schedule=schedule.to_frame()).model
    again = ctdash.refit(with_name(later, "Fear", "Dread"), diary).model
    for model, name in ((later, "Fear"), (again, "Dread")):
        assert {each.name: each.target for each in model.levers} == {"Breathe": name, "Play": "Joy"}
        assert set(ctdash.levers(model, 8).others.names) == {"Breathe", "Play"}
