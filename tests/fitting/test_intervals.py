"""The 95% intervals in `Fit.to_frame()`."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.stats import multivariate_normal, norm

import ctdash
from ctdash.analysis.bands import drift_intervals
from tests.fitting.made_up import diaries

NAMES = ["V1", "V2"]
Z = norm.ppf(0.975)


def fitted(persons, rows, **options):
    series = diaries(0, 2, persons, rows)
    frame = pd.DataFrame(series.values, columns=NAMES).assign(hour=series.times, id=series.person)
    return ctdash.fit(frame, "hour", NAMES, id="id", **options)


@pytest.mark.parametrize(
    ("persons", "options"),
    [(1, {}), (6, {}), (6, {"shared": True}), (1, {"method": "ml"}), (6, {"method": "ml"})],
    ids=["one person", "pooled", "shared", "likelihood", "clustered likelihood"],
)
def test_the_drift_has_the_intervals_that_are_shown_elsewhere(persons, options):
    fit = fitted(persons, 180 // persons, **options)
    frame = fit.to_frame().set_index("parameter")
    assert list(frame) == ["estimate", "se", "lower", "upper"]
    assert (frame.lower < frame.upper).all()
    band = drift_intervals(fit.model)
    for outcome, cause in np.ndindex(2, 2):
        row = frame.loc[f"drift: {NAMES[cause]} → {NAMES[outcome]}"]
        assert [row.lower, row.upper] == pytest.approx(
            [band.lower[outcome, cause], band.upper[outcome, cause]]
        )


def test_a_mean_has_the_interval_of_the_level_in_the_findings():
    fit = fitted(1, 180)
    means = fit.to_frame().set_index("parameter").loc[["mean: V1", "mean: V2"]]
    np.testing.assert_allclose(means.lower, fit.findings.level.lower)
    np.testing.assert_allclose(means.upper, fit.findings.level.upper)


def test_a_likelihood_interval_is_normal_and_for_a_variance_that_of_its_sd():
    frame = fitted(1, 180, method="ml").to_frame().set_index("parameter")
    for name, row in frame.iterrows():
        if name in ("diffusion: V1, V1", "diffusion: V2, V2"):
            sd = np.sqrt(row.estimate)
            expected = (sd + np.array([-Z, Z]) * row.se / (2 * sd)) ** 2
        else:
            expected = row.estimate + np.array([-Z, Z]) * row.se
        assert [row.lower, row.upper] == pytest.approx(expected, rel=1e-6), name


def test_a_variance_estimated_at_zero_is_not_taken_to_be_known():
    series = diaries(0, 1, 1, 150)
    times, values = series.times, series.values[:, 0]
    frame = pd.DataFrame({"hour": times, "V1": values})
    fit = ctdash.fit(frame, "hour", "V1", method="ml", measurement_error=True)
    row = fit.to_frame().set_index("parameter").loc["measurement variance: V1"]
    assert row.estimate < 1e-5 and row.lower == 0

    def minus2ll(parameters):
        rate, variance, mean = parameters
        covariance = variance * np.exp(-rate * np.abs(times - times[:, None])) + row.upper * np.eye(
            len(times)
        )
        return -2 * multivariate_normal.logpdf(values - mean, cov=covariance)

    profile = minimize(minus2ll, [0.5, 1, 3], bounds=[(0.01, 5), (0.01, 5), (None, None)])
    assert profile.fun - fit.minus2ll == pytest.approx(Z**2, rel=0.25)
