import numpy as np
import pandas as pd
import pytest
from scipy.linalg import expm, solve_continuous_lyapunov

from ctdash import InputError, Model
from ctdash.analysis.sampling import Design, simulate_series
from ctdash.fitting.estimate import fit_series
from ctdash.fitting.lagged_data import lagged_correlations, var1
from ctdash.fitting.options import FitOptions
from ctdash.model.series import Series

MODEL = Model([[-0.5, 0], [2, -0.6]], ["A", "B"], np.diag([1.0, 4]), time_unit="hours")


def panel(persons=300, waves=5, traits=0.0):
    rng = np.random.default_rng(0)
    gamma, phi = solve_continuous_lyapunov(MODEL.drift, -MODEL.diffusion), expm(MODEL.drift)
    states = [rng.multivariate_normal([0, 0], gamma, persons)]
    for _ in range(waves - 1):
        states.append(
            states[-1] @ phi.T + rng.multivariate_normal([0, 0], gamma - phi @ gamma @ phi.T, persons)
        )
    values = np.stack(states, axis=1) + traits * rng.normal(size=(persons, 1, 2))
    times, person = np.tile(np.arange(waves), persons), np.repeat(np.arange(persons), waves)
    return Series(MODEL.variables, times, values.reshape(-1, 2), person, tuple(map(str, range(persons))))


def test_var1_is_least_squares_within_persons_on_complete_pairs():
    series = simulate_series(MODEL, Design(days=10, persons=3), seed=1)
    values = series.values + 10 * series.person[:, None]
    values[::7, 1] = np.nan
    series = Series(series.variables, series.times, values, series.person, series.persons)
    frame = pd.DataFrame(values)
    now = frame - frame.groupby(series.person).transform("mean")
    gaps = pd.Series(series.times).groupby(series.person).diff()
    for longest in (None, 5):
        pairs = pd.concat([now.groupby(series.person).shift(), now, gaps], axis=1).dropna().to_numpy()
        pairs = pairs[pairs[:, 4] <= (longest or np.inf)]
        covariance, found = np.cov(pairs.T), var1(series, longest=longest)
        np.testing.assert_allclose(found.lagged, covariance[2:4, :2] @ np.linalg.inv(covariance[:2, :2]))
        assert (found.n_pairs, found.interval) == (len(pairs), np.median(pairs[:, 4]))


def test_var1_points_the_right_way_in_the_units_of_the_fit():
    series = panel(1, 4000)
    np.testing.assert_allclose(var1(series).lagged, expm(MODEL.drift), atol=0.08)
    fit = fit_series(series, FitOptions(standardize=True))
    np.testing.assert_allclose(var1(series, fit).lagged, expm(fit.model.drift), atol=0.005)


def test_var1_refuses_too_few_pairs():
    with pytest.raises(InputError, match="more successive rows"):
        var1(panel(1, 3))


def test_correlations_match_the_truth_with_the_cause_in_the_columns():
    series = simulate_series(MODEL, Design(days=600), seed=2)
    found = lagged_correlations(fit_series(series, FitOptions(standardize=True)), series)
    gamma = solve_continuous_lyapunov(MODEL.drift, -MODEL.diffusion)
    for dts, values in ((found.dts, found.observed), (found.curve_dts, found.implied)):
        truth = [
            expm(MODEL.drift * dt) @ gamma / np.sqrt(np.outer(np.diag(gamma), np.diag(gamma))) for dt in dts
        ]
        np.testing.assert_allclose(values, truth, atol=0.1)
    assert len(found.to_frame()) == 4 * (len(found.dts) + len(found.curve_dts))


def test_a_panel_has_a_bin_for_each_interval_and_agrees_with_its_traits():
    series = panel(1000, traits=2.0)
    found = lagged_correlations(fit_series(series, FitOptions(start="stationary")), series)
    assert (found.dts.tolist(), found.counts.tolist()) == ([1, 2, 3, 4], [4000, 3000, 2000, 1000])
    nearest = np.abs(found.curve_dts - found.dts[:, None]).argmin(axis=1)
    np.testing.assert_allclose(found.observed, found.implied[nearest], atol=0.05)
