from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import expm, solve_continuous_lyapunov

from ctdash import Design, InputError, Model, Profile, TooLargeError, convert_time, simulate
from ctdash.analysis.sampling import sample_at, simulate_series

DRIFT = np.array([[-0.5, 0.0], [0.8, -1.0]])
DIFFUSION = np.array([[1.0, 0.3], [0.3, 0.5]])
MODEL = Model(DRIFT, ["A", "B"], DIFFUSION, time_unit="hours")
GAMMA = solve_continuous_lyapunov(DRIFT, -DIFFUSION)


def waves(model, times, n=40_000, **start):
    rng = np.random.default_rng(1)
    states = sample_at(model, np.tile(times, n), np.arange(n).repeat(len(times)), rng, **start)
    return states.reshape(n, len(times), model.size)


def test_all_waves_have_the_exact_joint_covariance():
    times = [3, 3.1, 4.5, 500]
    exact = np.block(
        [
            [expm(DRIFT * (t - s)) @ GAMMA if t >= s else GAMMA @ expm(DRIFT * (s - t)).T for s in times]
            for t in times
        ]
    )
    states = waves(MODEL, times).reshape(-1, 8)
    assert_allclose(np.cov(states.T), exact, atol=0.025)
    assert_allclose(states.mean(axis=0), 0, atol=0.02)


def test_a_given_start_and_intercept_move_to_the_equilibrium():
    mean, covariance, intercept = (
        np.array([2.0, -1.0]),
        np.array([[2.0, 2.0], [2.0, 2.0]]),
        np.array([1, 0.5]),
    )
    states = waves(MODEL, [0, 1.5], start_mean=mean, start_covariance=covariance, intercept=intercept)
    phi, level = expm(1.5 * DRIFT), -np.linalg.solve(DRIFT, intercept)
    assert_allclose(states[:, 0, 0] - states[:, 0, 1], 3, atol=1e-6)
    assert_allclose(states[:, 1].mean(axis=0), level + phi @ (mean - level), atol=0.03)
    assert_allclose(np.cov(states[:, 1].T), GAMMA + phi @ (covariance - GAMMA) @ phi.T, atol=0.04)
    assert_allclose(waves(MODEL, [0], intercept=intercept).mean(axis=(0, 1)), level, atol=0.03)


def test_without_noise_a_long_series_follows_its_curve_across_chunks():
    circle = Model([[0, 1], [-1, 0]], diffusion=np.zeros((2, 2)))
    times = np.sort(np.random.default_rng(0).uniform(0, 50, 70_000))
    states = waves(circle, times, 1, start_mean=[0, 1], start_covariance=np.zeros((2, 2)))
    assert_allclose(states[0, :, 0], np.sin(times - times[0]), atol=1e-9)


def test_each_person_can_have_a_start_and_a_slope():
    flat = Model([[0.0]], diffusion=[[0.0]])
    states = waves(flat, [1, 3], 2, start_mean=[[1], [5]], start_covariance=[[0]], intercept=[[2], [-1]])
    assert_allclose(states[..., 0], [[1, 5], [5, 3]])


def test_a_singular_diffusion_keeps_its_constraint():
    twins = Model(-np.eye(3), diffusion=[[1, 2, 0], [2, 4, 0], [0, 0, 0]])
    states = waves(twins, [0, 1, 1, 2], 100)
    assert_allclose(states[..., 1], 2 * states[..., 0], atol=1e-6)
    assert_array_equal(states[..., 2], 0)
    assert_array_equal(states[:, 1], states[:, 2])


def test_the_seed_decides_the_data():
    assert simulate(MODEL, seed=3).equals(simulate(MODEL, seed=3))
    assert not simulate(MODEL, seed=3).equals(simulate(MODEL, seed=4))


def test_prompts_keep_to_their_slots_and_are_skipped_whole():
    frame = simulate(
        MODEL, Design(days=200, prompts=4, first_hour=9, last_hour=17, compliance=0.7, persons=2)
    )
    assert list(frame) == ["id", "timestamp", "A", "B"]
    stamps = pd.to_datetime(frame.timestamp, format="ISO8601")
    hours = ((stamps - stamps.dt.normalize()) / pd.Timedelta(hours=1)).to_numpy().reshape(400, 4)
    assert 0.49 < np.abs(hours - [10, 12, 14, 16]).max() <= 0.5
    assert frame.A.isna().equals(frame.B.isna())
    assert frame.A.notna().mean() == pytest.approx(0.7, abs=0.04)


def test_the_series_is_the_answered_part_of_the_export_in_any_time_unit():
    design = Design(days=3)
    frame, series = simulate(MODEL, design, 5).dropna(), simulate_series(MODEL, design, 5)
    stamps = pd.to_datetime(frame.timestamp, format="ISO8601")
    assert_allclose(series.times, (stamps - stamps.min()) / pd.Timedelta(hours=1))
    assert_array_equal(series.values, frame[["A", "B"]])
    in_days = simulate_series(convert_time(MODEL, "days"), design, 5)
    assert in_days.time_unit == "days"
    assert_allclose(in_days.times * 24, series.times)
    assert_allclose(in_days.values, series.values, atol=1e-9)


def test_a_person_who_never_answers_is_not_in_the_series():
    design = Design(days=1, prompts=1, compliance=0.5, persons=20)
    answered = simulate(MODEL, design).dropna().id
    assert simulate_series(MODEL, design).persons == tuple(map(str, answered))


def test_given_times_are_all_answered_in_scale_scores():
    scored = replace(MODEL, profiles=[Profile(mean=4, sd=2, minimum=3, maximum=5), Profile(mean=10)])
    plain, frame = (simulate(model, Design(persons=2), times=[0, 1, 2.5]) for model in (MODEL, scored))
    assert frame.time.tolist() == [0, 1, 2.5] * 2
    assert_allclose(frame[["A", "B"]], [4, 10] + [2, 1] * plain[["A", "B"]], equal_nan=False)
    assert ["no momentary part" in note for note in plain.attrs["notes"]] == [True]
    assert "lie beyond" in frame.attrs["notes"][-1]


def test_what_the_model_lacks_is_assumed_and_said():
    bare = Model(-0.5 * np.eye(2), profiles=[Profile(spread=3), Profile()])
    assert_allclose(np.cov(waves(bare, [0])[:, 0].T), np.diag([9, 1]), rtol=0.03, atol=0.05)
    series = simulate_series(bare, Design())
    assert series.time_unit == "hours"
    assert "no diffusion" in series.notes[0] and "per hour" in series.notes[1]
    assert simulate(bare).attrs["notes"] == list(series.notes)


def test_the_momentary_part_adds_to_the_covariance_and_does_not_carry_over():
    momentary = np.array([[1.0, -0.4], [-0.4, 0.5]])
    frame = simulate(replace(MODEL, momentary=momentary), Design(persons=40_000), times=[0, 0.5])
    carried = expm(0.5 * DRIFT) @ GAMMA
    exact = np.block([[GAMMA + momentary, carried.T], [carried, GAMMA + momentary]])
    assert_allclose(np.cov(frame[["A", "B"]].to_numpy().reshape(-1, 4).T), exact, atol=0.04)
    low = 0.5 / (0.5 + GAMMA[1, 1])
    assert f"{low:.0%} to 50%" in frame.attrs["notes"][0]


@pytest.mark.parametrize("own", [None, [[9, 8], [8, 9]]])
def test_a_stated_share_is_independent_and_replaces_the_models_own(own):
    model, design = replace(MODEL, momentary=own), Design(days=3000)
    clean, noisy = (simulate_series(model, replace(design, momentary=share)) for share in (0, 0.6))
    assert_array_equal(clean.values, simulate_series(MODEL, design).values)
    assert_allclose(np.cov((noisy.values - clean.values).T), np.diag(1.5 * np.diag(GAMMA)), atol=0.05)
    assert "60%" in noisy.notes[0] and ("replaces" in noisy.notes[0]) == (own is not None)
    assert "about 40%" in clean.notes[0]


@pytest.mark.parametrize("share", [-0.1, 0.96, 40])
def test_a_momentary_share_leaves_some_lasting_variance(share):
    with pytest.raises(InputError, match=r"between 0 and 0\.95"):
        Design(momentary=share)


def test_variables_keep_names_that_the_export_also_uses():
    frame = simulate(replace(MODEL, variables=["id", "Time"]), Design(persons=2), times=[0])
    assert list(frame) == ["id_", "time_", "id", "Time"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"days": 0}, "number of days"),
        ({"days": 2.5}, "whole number"),
        ({"days": "many"}, "number of days"),
        ({"prompts": 900}, "one prompt a minute"),
        ({"persons": -1}, "number of persons"),
        ({"first_hour": 23}, "after the first"),
        ({"last_hour": 25}, "between 0 and 24"),
        ({"jitter": float("nan")}, "jitter"),
        ({"compliance": 80}, "between 0 and 1"),
        ({"compliance": 0}, "no prompt is answered"),
    ],
)
def test_bad_designs_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        Design(**change)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"model": Model([[0.1]])}, "not stable"),
        ({"design": Design(days=10_000, persons=100_000)}, "At most 500,000 rows"),
        ({"seed": -1}, "seed"),
        ({"times": []}, "at least one time"),
        ({"times": [2, 1]}, "increasing order"),
        ({"times": [0, np.nan]}, "position 2"),
    ],
)
def test_bad_requests_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        simulate(**{"model": MODEL} | arguments)


def test_growth_past_the_largest_number_is_refused():
    with pytest.raises(TooLargeError):
        waves(Model([[1.0]]), np.arange(1000), 1, start_mean=[1], start_covariance=[[1]])
