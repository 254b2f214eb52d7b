from dataclasses import replace

import numpy as np
import pytest
from scipy import linalg, stats

from ctdash import InputError, Model, every_kth_wave, linear_increments, simulate_waves
from ctdash.model.series import Series

CHAIN = Model([[-0.5, 0, 0], [-0.8, -0.4, 0], [0, 0.7, -0.6]], ["a", "b", "c"], np.eye(3), time_unit="days")


def panel(cube, times=None):
    """From [person, wave, variable]; a row of NaN is a missed wave."""
    persons, waves, p = cube.shape
    seen = ~np.isnan(cube).all(axis=2)
    person, wave = np.nonzero(seen)
    times = np.arange(waves) if times is None else np.asarray(times)
    return Series(tuple("abcdef"[:p]), times[wave], cube[seen], person, tuple(map(str, range(persons))))


def walks(persons=60, waves=6, p=3):
    return np.random.default_rng(1).normal(size=(persons, waves, p)).cumsum(axis=1)


def least_squares(change, *predictors):
    x = np.column_stack([*predictors, np.ones(len(change))])
    complete = ~np.isnan(np.hstack([x, change])).any(axis=1)
    x, y = x[complete], change[complete]
    b, squares = np.linalg.lstsq(x, y)[:2]
    errors = np.sqrt(np.outer(squares / (len(x) - x.shape[1]), np.diag(np.linalg.inv(x.T @ x))))
    return b.T[:, : y.shape[1]], errors[:, : y.shape[1]], len(x)


@pytest.mark.parametrize("baseline", [True, False])
@pytest.mark.parametrize("missing", [0, 0.05])
def test_each_step_is_plain_least_squares(baseline, missing):
    cube, rng = walks(), np.random.default_rng(2)
    cube[rng.random(cube.shape) < missing] = np.nan
    cube[rng.random(cube.shape[:2]) < 2 * missing] = np.nan
    found = linear_increments(panel(cube, [0, 1, 2, 4, 7, 8]), baseline)
    steps = [
        least_squares(cube[:, t + 1] - cube[:, t], cube[:, t], *[cube[:, 0]] * (baseline and t > 0))
        for t in range(5)
    ]
    coefficients, errors, persons = map(np.array, zip(*steps, strict=True))
    np.testing.assert_allclose(found.coefficients, coefficients, atol=1e-12)
    np.testing.assert_allclose(found.standard_errors, errors)
    np.testing.assert_array_equal(found.persons, persons)
    np.testing.assert_allclose(found.cumulative, coefficients.cumsum(axis=0), atol=1e-12)
    np.testing.assert_allclose(found.cumulative_errors**2, (errors**2).cumsum(axis=0))
    np.testing.assert_allclose(
        found.upper[0], coefficients[0] + stats.t.ppf(0.975, persons[0] - 4) * errors[0]
    )
    row = found.to_frame().query("time == 4 and outcome == 'c' and predictor == 'a'")
    assert row.coefficient.item() == pytest.approx(coefficients[2, 2, 0])


@pytest.mark.parametrize("k", [1, 2, 4])
def test_a_large_panel_gives_the_population_values(k):
    found = linear_increments(every_kth_wave(simulate_waves(CHAIN, np.arange(9) / 2, 5000), k))
    exact = np.arange(1, 8 // k + 1)[:, None, None] * (linalg.expm(CHAIN.drift * k / 2) - np.eye(3))
    np.testing.assert_allclose(found.implied_by(CHAIN), exact, atol=1e-12)
    assert (np.abs(found.cumulative - exact) < 4 * found.cumulative_errors).all()
    assert found.cumulative_errors.max() < 0.06
    assert found.signs[[1, 2, 2], [0, 1, 0]].tolist() == [-1, 1, -1]


def test_bands_cover_95_percent_in_small_panels():
    fits = [linear_increments(simulate_waves(CHAIN, range(6), 15, seed)) for seed in range(300)]
    exact = fits[0].implied_by(CHAIN)[-1]
    covered = [(fit.lower[-1] < exact) & (exact < fit.upper[-1]) for fit in fits]
    assert np.mean(covered) == pytest.approx(0.95, abs=0.015)


def test_units_and_origins_do_not_matter():
    units = np.array([1e-6, 1, 1e6])
    plain, scaled = (linear_increments(panel(cube)) for cube in (walks(), (walks() + 1000) * units))
    np.testing.assert_allclose(scaled.upper, plain.upper * units[:, None] / units, rtol=1e-7)


def test_a_treatment_that_never_changes_is_a_predictor_once():
    cube = walks()
    cube[:, :, 0] = np.arange(60)[:, None] % 2
    found = linear_increments(panel(cube))
    expected = least_squares(cube[:, 3] - cube[:, 2], cube[:, 2], cube[:, 0, 1:])[0]
    np.testing.assert_allclose(found.coefficients[2], expected, atol=1e-12)
    assert not found.upper[:, 0].any() and not found.signs[0].any()


def test_steps_that_cannot_be_fitted_add_nothing():
    cube = walks()
    cube[:, 0], cube[3:, 3] = 0.1, np.nan
    found = linear_increments(panel(cube))
    assert found.fitted.tolist() == [False, True, False, False, True]
    assert found.persons.tolist() == [60, 60, 3, 3, 60]
    np.testing.assert_allclose(found.cumulative[-1], found.coefficients[[1, 4]].sum(axis=0))
    np.testing.assert_allclose(
        found.implied_by(CHAIN)[-1], 2 * (linalg.expm(CHAIN.drift) - np.eye(3)), atol=1e-12
    )


def test_thinning_counts_the_panels_waves_and_not_a_persons():
    cube = walks(2, 7)
    cube[1, :2] = np.nan
    thinned = every_kth_wave(panel(cube), 3)
    assert thinned.times.tolist() == [0, 3, 6, 3, 6]
    np.testing.assert_array_equal(thinned.values[3:], cube[1, 3::3])
    assert thinned.left_out == (("a wave that was not kept", 7),)


def test_times_that_differ_by_rounding_are_one_wave():
    series = panel(walks(waves=2), [0, 0.3])
    times = series.times.copy()
    times[1] = 0.1 + 0.2
    assert linear_increments(replace(series, times=times)).persons.tolist() == [60]


def own_times(series):
    return replace(series, times=series.times + series.person / 1000)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: linear_increments(panel(walks(1))), "person column"),
        (lambda: linear_increments(panel(walks(waves=1))), "one wave"),
        (lambda: linear_increments(panel(walks(4))), "takes 5 persons"),
        (lambda: linear_increments(own_times(panel(walks()))), "persons share"),
        (lambda: linear_increments(own_times(panel(walks(400)))), "2,400 different times"),
        (lambda: linear_increments(panel(walks()[:, :, [0, 1, 1]])), "singular"),
        (lambda: linear_increments(panel(walks(p=2))).implied_by(CHAIN), "variables"),
        (lambda: every_kth_wave(panel(walks()), 6), "only the first"),
        (lambda: every_kth_wave(panel(walks()), 1.5), "whole number"),
        (lambda: simulate_waves(CHAIN, [0, 1], 0), "whole number"),
    ],
)
def test_refusals_say_why(call, words):
    with pytest.raises(InputError, match=words):
        call()
