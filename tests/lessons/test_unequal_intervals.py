import numpy as np
import pytest
from numpy.testing import assert_allclose

from ctdash import InputError, Model, change_parameters, convert_parameters, draw_panel, fit_four_ways

DECAY = Model([[-0.4]], diffusion=[[1]])
PAIR = Model([[-0.4, 0.1], [0.2, -0.6]], diffusion=[[1, 0.5], [0.5, 2]])


def panel(**changes):
    return draw_panel(DECAY, start_mean=2, start_covariance=2, **changes)


def test_the_expected_estimates():
    frame = fit_four_ways(panel(persons=40_000)).to_frame()
    # Half a unit of the last digit, and three standard errors.
    assert (np.abs(frame["effect"] - [-0.48, -0.25, -0.33, -0.40]) < 0.005 + 3 * frame["se"]).all()


def test_the_published_sample_lies_within_simulation_error():
    frames = [fit_four_ways(panel(seed=seed)).to_frame() for seed in range(30)]
    published = {
        "effect": [-0.46, -0.24, -0.31, -0.37],
        "error_covariance": [0.97, 0.92, 0.67, 0.95],
        "minus2ll": [15792.73, 15545.21, 15366.23, 15366.23],
    }
    for name, values in published.items():
        found = np.array([frame[name] for frame in frames])
        assert (np.abs(found.mean(axis=0) - values) < 3 * found.std(axis=0, ddof=1) + 0.005).all()


def test_ignoring_time_and_definition_variables_are_plain_regressions():
    series = panel(individual=True)
    values, dts = series.values.reshape(500, 11), series.intervals
    before, change = values[:, :-1].ravel(), np.diff(values).ravel()
    fits = fit_four_ways(series).fits
    for way, predictor in (("ignoring time", before), ("definition variables", before * dts)):
        slope = predictor @ change / (predictor @ predictor)
        variance = np.mean((change - slope * predictor) ** 2)
        minus2ll = 5000 * np.log(2 * np.pi * np.e * variance) + 500 * np.log(
            2 * np.pi * np.e * values[:, 0].var()
        )
        model = fits[way].model
        assert_allclose([model.drift.item(), model.diffusion.item()], [slope, variance], atol=2e-4)
        assert fits[way].minus2ll == pytest.approx(minus2ll, abs=1e-3)


@pytest.mark.parametrize("model", [DECAY, PAIR])
def test_phantom_variables_are_continuous_time_on_whole_intervals(model):
    found = fit_four_ways(draw_panel(model))
    phantom, continuous = found.fits["phantom variables"], found.fits["continuous time"]
    assert phantom.minus2ll == pytest.approx(continuous.minus2ll, abs=1e-3)
    fitted = change_parameters(continuous.model.drift, error_covariance=continuous.model.diffusion)
    converted = convert_parameters(fitted, "change score", 1)
    assert_allclose(phantom.model.drift, converted.effects, atol=1e-3)
    assert_allclose(phantom.model.diffusion, converted.error_covariance, atol=1e-3)
    assert_allclose(
        found.lagged("phantom variables", [1, 4]), found.lagged("continuous time", [1, 4]), atol=1e-3
    )


def test_on_intervals_of_one_all_four_fit_alike():
    assert np.ptp(fit_four_ways(panel(intervals=[1] * 10)).to_frame()["minus2ll"]) < 1e-3


def test_with_individual_intervals_only_continuous_time_is_right():
    series = draw_panel(PAIR, individual=True, start_mean=[2, 1], start_covariance=[[1, 0.5], [0.5, 2]])
    assert len(np.unique(series.intervals)) == 5000
    assert 1 <= series.intervals.min() < series.intervals.max() <= 4
    *others, continuous = fit_four_ways(series).fits.values()
    assert (np.abs(continuous.model.drift - PAIR.drift) < 3 * continuous.model.drift_se).all()
    assert all(other.converged and other.minus2ll > continuous.minus2ll for other in others)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"intervals": [1, 0]}, "longer than 0"),
        ({"intervals": []}, "at least one"),
        ({"persons": 2.5}, "whole number"),
        ({"persons": 10**9}, "At most"),
        ({"intervals": [1, 5000]}, "larger unit"),
    ],
)
def test_refusals(changes, message):
    with pytest.raises(InputError, match=message):
        fit_four_ways(panel(**changes))
