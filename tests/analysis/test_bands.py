from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import expm

import ctdash
from ctdash.analysis import bands as module
from ctdash.analysis.bands import bands, drift_draws, drift_intervals, percentiles, unstable_share
from ctdash.analysis.centrality import tec_and_iec
from ctdash.analysis.transition import lagged
from tests.analysis.cases import GRIDS, STRESS, centrality_by_definition, with_held

DRAWS = np.random.default_rng(0).normal(STRESS, 0.5, (23, 4, 4))
MODEL = ctdash.Model(STRESS, draws=DRAWS)


def assert_band(band, values):
    expected = np.percentile(values, [2.5, 97.5], axis=0)
    np.testing.assert_allclose([band.lower, band.upper], expected, rtol=1e-9, atol=1e-11)


@pytest.mark.parametrize("n", [2, 3, 40, 41, 81, 1000])
def test_percentiles_are_numpys(n):
    values = np.random.default_rng(n).normal(size=(n, 3, 70)).round(2)
    assert_band(percentiles(values), values)


@pytest.mark.parametrize("kept", [2**24, 2000])
@pytest.mark.parametrize("grid", ["single", "even from later", "uneven"])
def test_bands_match_an_expm_loop(grid, kept, monkeypatch):
    monkeypatch.setattr(module, "_KEPT_NUMBERS", kept)
    dts = GRIDS[grid]
    phi = np.array([[expm(draw * dt) for dt in dts] for draw in DRAWS])
    direct = np.array([[expm(with_held(draw, [2]) * dt)[3, 1] for dt in dts] for draw in DRAWS])
    central = np.array(
        [[centrality_by_definition(draw, dt, lambda a, t: expm(a * t)) for dt in dts] for draw in DRAWS]
    )
    found, path = ctdash.centrality_bands(MODEL, dts), ctdash.effect_bands(MODEL, dts, 1, 3, [2])
    assert_band(ctdash.lagged_bands(MODEL, dts), phi)
    assert_band(found.tec, central[:, :, 0])
    assert_band(found.iec, central[:, :, 1])
    assert_band(path.total, phi[..., 3, 1])
    assert_band(path.direct, direct)
    assert_band(path.indirect, phi[..., 3, 1] - direct)


def test_frames_keep_the_direction():
    row = ctdash.lagged_bands(MODEL, 0.5).to_frame().set_index(["from", "to"]).loc["Y2", "Y4"]
    path = ctdash.effect_bands(MODEL, 0.5, "Y2", "Y4").to_frame().iloc[0]
    assert row.lagged_upper == pytest.approx(path.total_upper)
    central = ctdash.centrality_bands(MODEL, [0.5, 1])
    assert central.to_frame().iec_lower[6] == central.iec.lower[1, 2]


def test_draws_follow_the_covariance_and_keep_fixed_entries_exact():
    covariance = np.array([[4, 0, -2e-6, 0], [0, 0, 0, 0], [-2e-6, 0, 1e-12, 0], [0, 0, 0, 1]])
    model = ctdash.Model([[-1, 0], [2, -3]], covariance=covariance)
    draws = drift_draws(model, 20_000)
    assert not draws[:, 0, 1].any()
    assert draws.std(axis=0).ravel() == pytest.approx([2, 0, 1e-6, 1], rel=0.03)
    assert np.corrcoef(draws[:, 0, 0], draws[:, 1, 0])[0, 1] == pytest.approx(-1)
    assert np.array_equal(drift_draws(model), drift_draws(model))
    assert not np.array_equal(drift_draws(model), drift_draws(model, seed=1))
    assert drift_intervals(model).holds_zero.tolist() == [[True, True], [False, False]]


def test_standard_errors_give_intervals_but_no_bands():
    model = ctdash.Model([[-1.0]], drift_se=[[0.5]])
    assert drift_draws(model) is None
    assert drift_intervals(model).upper[0, 0] == pytest.approx(-0.020018, abs=1e-6)
    assert drift_intervals(replace(model, drift_se=None)) is None
    assert_band(drift_intervals(MODEL), DRAWS)
    with pytest.raises(ctdash.InputError, match=r"draws.*covariance"):
        ctdash.centrality_bands(model, 1)


def test_a_wild_draw_counts_until_it_overflows_and_then_as_extreme():
    rates = np.array([*np.linspace(-2, -1, 99), 300])
    dts, draws = np.linspace(0, 4, 17), rates[:, None, None]
    curves = np.exp(np.minimum(rates[:, None] * dts, 600))
    found = ctdash.lagged_bands(ctdash.Model([[-1]], draws=draws), dts)[:, 0, 0]
    assert_band(found[:10], curves[:, :10])
    assert found.upper == pytest.approx(np.percentile(curves, 97.5, axis=0))
    curves[-1] *= -1
    assert found.lower[10:] == pytest.approx(np.percentile(curves[:, 10:], 2.5, axis=0))
    assert bands(lambda drift: lagged(drift, dts), draws).upper[:, 0, 0][10:] == pytest.approx(
        found.upper[10:]
    )
    assert unstable_share(draws) == 0.01
    with pytest.raises(ctdash.TooLargeError, match="shorter"):
        bands(lambda drift: lagged(drift, dts), draws[-5:])


def test_restless_leads_by_tec_in_about_89_percent_of_draws():
    model = ctdash.example("one-person")
    tec, _ = tec_and_iec(drift_draws(model), np.array([0.7]))
    assert np.mean(tec[:, 0].argmax(axis=1) == model.index("Restless")) == pytest.approx(0.89, abs=0.025)
