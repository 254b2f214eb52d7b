import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import block_diag, expm, solve_continuous_lyapunov

import ctdash
from ctdash import InputError, Press, Pulse, Scenario
from ctdash.exports.model_file import model_json
from ctdash.fitting.follow_up.recipes import with_inputs_of
from ctdash.model import edits
from ctdash.model.saved.file import from_file_document
from ctdash.readers.data import DataChoices
from tests.fitting.follow_up.diaries import COLUMNS, diary

DIARY, OLD = diary(), 168


def hours(frame):
    return ((pd.to_datetime(frame["time"]) - pd.Timestamp("2024-01-01")) / pd.Timedelta("1h")).to_numpy()


def saved(model):
    return from_file_document(json.loads(model_json(model)))


@pytest.fixture(scope="module")
def earlier():
    return saved(ctdash.fit(DIARY[:OLD], **COLUMNS, events="walk", standardize=True).model)


@pytest.fixture(scope="module")
def refit(earlier):
    return ctdash.refit(earlier, DIARY)


def test_the_latest_state_is_its_mean_given_all_reports():
    frame = DIARY[:120].copy()
    frame.loc[119, "worry"] = np.nan
    model = ctdash.fit(frame, **COLUMNS, method="ml", measurement_error=True, standardize=True).model
    settled, times = solve_continuous_lyapunov(model.drift, -model.diffusion), hours(frame)

    def between(a, b):
        return expm(model.drift * (a - b)) @ settled if a >= b else between(b, a).T

    lasting = np.block([[between(a, b) for b in times] for a in times])
    means, sds = np.array([(each.mean, each.sd) for each in model.profiles]).T
    values = ((frame[["stress", "worry"]].to_numpy() - means) / sds).ravel()[:-1]
    reports = (lasting + block_diag(*[model.momentary] * 120))[:-1, :-1]
    np.testing.assert_allclose(model.latest, lasting[-2:, :-1] @ np.linalg.solve(reports, values), atol=1e-7)


def test_the_latest_state_counts_from_the_latest_level_and_leaves_out_the_rhythm():
    frame = diary(change=-40)
    frame["worry"] += 30 * np.cos(2 * np.pi * (hours(frame) - 20) / 24)
    plain = ctdash.fit(diary(change=0), **COLUMNS, events="walk").model.latest
    np.testing.assert_allclose(
        ctdash.fit(frame, **COLUMNS, events="walk", phase="stage").model.latest, plain, atol=5
    )


def test_a_refit_is_the_same_fit_of_the_longer_export(refit):
    direct = ctdash.fit(DIARY, **COLUMNS, events="walk", standardize=True).model
    np.testing.assert_array_equal(refit.model.drift, direct.drift)
    assert (refit.fit.model, refit.model.recipe, refit.notes) == (refit.model, direct.recipe, ())
    assert refit.changes[0] == "There are 84 new reports, up to 11 February 2024, which makes 252 in all."
    assert (
        f"stress from {refit.earlier.profiles[0].mean:.1f} to {direct.profiles[0].mean:.0f} "
        in refit.changes[1]
    )
    assert not any("p =" in sentence for sentence in refit.changes)


def test_a_comparison_with_its_refit_warns_of_the_shared_reports(earlier, refit):
    assert "they share reports" in " ".join(ctdash.contrast("Refit", earlier, refit.model).notes)


def test_the_users_work_stays_whatever_the_units(earlier):
    steps = Pulse("stress", -1, 12, 3, 24), Press("worry", -0.5, 6, 48), Pulse("walk", 1, 3)
    model = replace(earlier, scenarios=[Scenario(steps, (("worry", 1),), "Plan")], name="Ann")
    model = edits.with_profile(model, 1, valence="better", weight=2, changeable=False, position=(0.1, 0.2))
    model = edits.with_name(edits.with_name(model, 0, "Pressure"), 1, "stress")
    new = ctdash.refit(saved(ctdash.standardize(ctdash.convert_time(model, "days"))), DIARY).model
    assert (new.name, new.variables, new.recipe.sources) == (
        "Ann",
        ("Pressure", "stress"),
        ("stress", "worry"),
    )
    kept = new.profiles[1]
    assert (kept.valence, kept.weight, kept.changeable, kept.position) == ("better", 2, False, (0.1, 0.2))
    pulse, press, walk = new.scenarios[0].interventions
    assert (pulse.variable, pulse.start, pulse.every, press.duration, walk.size) == (
        "Pressure",
        12,
        24,
        48,
        1,
    )
    assert pulse.size * new.profiles[0].sd == pytest.approx(-DIARY["stress"][:OLD].std())
    old = earlier.profiles[1]
    assert kept.mean + press.size * kept.sd == pytest.approx(old.mean - 0.5 * old.sd)
    assert kept.mean + new.scenarios[0].present[0][1] * kept.sd == pytest.approx(old.mean + old.sd)


def test_a_planned_dose_stays_and_is_named_once_it_is_reached():
    frame = DIARY.assign(dose=np.select([DIARY.index < 70, DIARY.index < OLD], [150, 100], 50))
    model = ctdash.fit(frame[:OLD], **COLUMNS, conditions="dose").model
    plans = [
        Scenario((Press("dose", dose - model.inputs[0].latest),), name=f"To {dose}") for dose in (50, 25)
    ]
    found = ctdash.refit(replace(model, scenarios=plans), frame)
    doses = [found.model.inputs[0].latest + each.interventions[0].size for each in found.model.scenarios]
    assert doses == [50, 25]
    assert found.changes[-1].startswith("The scenario “To 50” keeps “dose” at 50. It is there now")


def test_a_file_without_the_earlier_reports_is_not_said_to_share_them(earlier, refit):
    found = ctdash.refit(earlier, DIARY[OLD:], same_diary=True)
    assert "none of the 168 earlier reports" in found.notes[0]
    assert ("share" in found.caveat, "share" in refit.caveat, "in all" in found.changes[0]) == (
        False,
        True,
        False,
    )


def test_added_inputs_go_on_top_of_the_recipe():
    before = DataChoices(events=("walk", "pill"), phase="stage", categorical=("stage",))
    added = DataChoices(conditions=("Pill",), phase_starts=("2024-01-29",))
    assert with_inputs_of(before, added) == replace(added, events=("walk",))
    assert with_inputs_of(before, DataChoices()) == before


def test_edits_keep_the_recipe_and_the_latest_state_right(earlier):
    smaller = edits.without_variable(earlier, "stress")
    assert (smaller.recipe.sources, smaller.latest.tolist()) == (("worry",), [earlier.latest[1]])
    assert ctdash.refit(smaller, DIARY.drop(columns="stress")).model.variables == ("worry",)
    larger = edits.with_variable_added(earlier)
    assert (larger.recipe, larger.latest) == (None, None)
    points = [
        [each.sd for each in model.profiles] * model.latest
        for model in (earlier, ctdash.standardize(earlier))
    ]
    np.testing.assert_allclose(*points)


def test_an_end_date_is_lifted_and_merged_items_stay():
    frame = DIARY.assign(calm=(100 - DIARY["stress"]).clip(0, 100).round())
    choices = {"merge": {"Tense": ["stress", "-calm"]}, "scales": {"stress": (-50, 150), "calm": (-50, 150)}}
    model = ctdash.fit(frame, "time", ["worry"], until="2024-01-28", **choices).model
    found = ctdash.refit(saved(model), frame)
    assert (found.new_rows, found.model.variables) == (84, ("worry", "Tense"))
    assert "ended at 2024-01-28" in found.notes[0]


def test_the_expectation_follows_the_latest_state_and_the_reported_events(earlier, refit):
    found, times = refit.expected(), hours(DIARY)
    means, sds = np.array([(each.mean, each.sd) for each in earlier.profiles]).T
    state, expected = earlier.latest, []
    for row in range(OLD, len(DIARY)):
        state = expm(earlier.drift * (times[row] - times[row - 1])) @ state
        state = state + (DIARY["walk"][row] == "yes") * earlier.inputs[0].effect / sds
        expected.append(means + sds * state)
    np.testing.assert_allclose(found.mean, expected, atol=1e-6)
    settled = solve_continuous_lyapunov(earlier.drift, -earlier.diffusion) + earlier.momentary
    np.testing.assert_allclose(
        found.sd[-1] ** 2, settled.diagonal() * sds**2 + earlier.level_draws.var(axis=0)
    )
    inside = np.abs(DIARY[["stress", "worry"]][OLD:].to_numpy() - expected) <= 1.959964 * found.sd
    np.testing.assert_allclose(found.inside, inside.mean(axis=0))
    assert f"{inside.mean():.0%} of the scores" in found.sentences[0]
    assert "often differ" in found.sentences[0]
    assert len(found.to_frame()) == 168


def test_a_condition_moves_the_expectation_gradually():
    frame = diary(change=0).assign(dose=np.arange(252) // 30 % 2 * 10)
    frame["stress"] -= frame["dose"]
    model = ctdash.fit(frame[:OLD], **COLUMNS, conditions="dose").model
    times, dose, state, expected = hours(frame), model.inputs[0], model.latest, []
    for row in range(OLD, len(frame)):
        goal = dose.effect * (frame["dose"][row - 1] - dose.latest)
        state = goal + expm(model.drift * (times[row] - times[row - 1])) @ (state - goal)
        expected.append([each.mean for each in model.profiles] + state)
    np.testing.assert_allclose(ctdash.refit(model, frame).expected().mean, expected, atol=1e-6)


def test_a_held_variable_varies_only_by_its_momentary_part(earlier, refit):
    found, profile = refit.expected(Scenario((Press("stress", -1.5),), name="Calm")), earlier.profiles[0]
    np.testing.assert_allclose(found.mean[:, 0], profile.mean - 1.5 * profile.sd)
    np.testing.assert_allclose(found.sd[:, 0], profile.sd * earlier.momentary[0, 0] ** 0.5)
    with pytest.raises(InputError, match="no scenario “Calm”"):
        refit.expected("Calm")


def test_without_a_change_about_95_percent_fall_in_the_band():
    shares = []
    for seed in range(8):
        frame = diary(seed=seed, change=0)
        model = ctdash.fit(frame[:OLD], **COLUMNS, events="walk").model
        shares.append(ctdash.refit(model, frame).expected().share_inside)
    assert 0.91 < np.mean(shares) < 0.98


def test_other_files_are_named_for_what_they_are(earlier):
    with pytest.raises(InputError, match="lacks the columns “worry”, “walk”"):
        ctdash.refit(earlier, DIARY.drop(columns=["worry", "walk"]))
    with pytest.raises(InputError, match="does not say how it was fitted"):
        ctdash.refit(ctdash.example("stress"), DIARY)
    assert "this one 68 up to then" in ctdash.refit(earlier, DIARY[100:], same_diary=True).notes[1]
    same = ctdash.refit(earlier, DIARY[:OLD])
    assert same.changes[:2] == ("This file has no new reports.", "The levels are about the same.")
    with pytest.raises(InputError, match="no new reports"):
        same.expected()


@pytest.mark.parametrize("choices", [{"colour": 1}, {"beep_hours": "soon"}, {"merge": 3}])
def test_a_damaged_recipe_is_named(earlier, choices):
    recipe = replace(earlier.recipe, choices=earlier.recipe.choices | choices)
    with pytest.raises(InputError, match=f"damaged, at “{next(iter(choices))}”"):
        ctdash.refit(replace(earlier, recipe=recipe), DIARY)


def test_a_pooled_person_is_refitted_with_the_group():
    frame = pd.concat([diary(14, seed).assign(id=f"p{seed}") for seed in range(5)])
    fit = ctdash.fit(frame[frame.index < 60], **COLUMNS, id="id")
    person = saved(fit.persons["p3"])
    assert (fit.model.latest, person.latest.shape, person.recipe.rows) == (None, (2,), 60)
    found = ctdash.refit(person, frame)
    np.testing.assert_array_equal(found.model.drift, found.fit.persons["p3"].drift)
    np.testing.assert_array_equal(found.expected().series.values, diary(14, 3)[["stress", "worry"]][60:])
    with pytest.raises(InputError, match="person “p3”, who has no usable rows"):
        ctdash.refit(person, frame[frame["id"] != "p3"])
    assert "no longer borrows" in ctdash.refit(person, frame[frame["id"] == "p3"]).notes[-1]
    group = ctdash.refit(fit.model, frame)
    assert group.new_rows == 120
    with pytest.raises(InputError, match="A group has no latest reports"):
        group.expected()
    helped = ctdash.fit(diary(14, 9)[:60], **COLUMNS, cohort=fit.group.cohort).model
    assert ctdash.refit(saved(helped), diary(14, 9)).fit.options.cohort == fit.group.cohort
    alone = ctdash.fit_each(frame[frame.index < 60], **COLUMNS, id="id").fits["p1"].model
    assert ctdash.refit(alone, frame).new_rows == 24
