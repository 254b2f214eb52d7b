import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.linalg import expm, solve_continuous_lyapunov

from ctdash.fitting.estimate import fit_series
from ctdash.fitting.options import FitOptions
from ctdash.fitting.prediction import implied_covariance
from ctdash.model import InputError
from tests.fitting.joint_gaussian import over
from tests.fitting.made_up import CHANGE_SCORES, as_series, change_score_panel, diaries
from tests.fitting.reference_data import DATA, diary, panel

REFERENCE = json.loads((Path(__file__).parents[1] / "reference" / "fits.json").read_text())
needs_data = pytest.mark.skipif(not DATA.exists(), reason="the data sets are not part of the repository")


@needs_data
@pytest.mark.parametrize(
    ("name", "data", "options"),
    [
        ("one_person", diary, FitOptions(standardize=True)),
        ("panel", panel, FitOptions(traits=False)),
        ("panel_with_traits", panel, FitOptions()),
    ],
)
def test_reference_fits(name, data, options):
    fit, expected = fit_series(data(), options), REFERENCE[name]
    assert fit.converged and fit.identified and not fit.several_optima
    assert fit.options.start == expected.get("start", "stationary")
    found = vars(fit.model) | vars(fit) | {"drift_covariance_row_major": fit.model.covariance}
    for key in expected.keys() & found.keys() - {"variables", "time_unit"}:
        np.testing.assert_allclose(found[key], expected[key], atol=1e-3, rtol=0, err_msg=key)


@needs_data
def test_the_diary_with_measurement_error_reaches_its_best_optimum():
    fit = fit_series(diary(), FitOptions(standardize=True, measurement_error=True), quick=True)
    assert fit.converged and fit.minus2ll < 14169.7


@pytest.mark.parametrize("options", [FitOptions(), FitOptions(measurement_error=True, trend=True)])
def test_units_do_not_matter(options):
    series, units = diaries(0, 2, 1, 500, error=0.5), np.array([1e3, 1e-2])
    other = replace(series, times=series.times * 3600 + 1.7e9, values=series.values * units + [1e6, -5])
    fit, rescaled = fit_series(series, options, quick=True), fit_series(other, options, quick=True)
    ratios = np.outer(units, 1 / units) / 3600
    np.testing.assert_allclose(rescaled.model.drift / ratios, fit.model.drift, atol=1e-4)
    np.testing.assert_allclose(rescaled.model.drift_se / ratios, fit.model.drift_se, rtol=1e-3)
    np.testing.assert_allclose((rescaled.means - [1e6, -5]) / units, fit.means, atol=1e-4)
    assert rescaled.minus2ll == pytest.approx(fit.minus2ll + 1000 * np.log(units).sum(), abs=1e-4)


def test_a_standardised_fit_keeps_the_raw_scale_in_its_profiles():
    series = diaries(0, 2, 1, 200)
    raw, fit = fit_series(series), fit_series(series, FitOptions(standardize=True))
    np.testing.assert_allclose([profile.mean for profile in fit.model.profiles], raw.means, atol=1e-5)
    np.testing.assert_allclose(
        [profile.sd for profile in fit.model.profiles], series.values.std(axis=0, ddof=1)
    )
    assert raw.model.profiles[0].sd is None and raw.model.level == "person"
    assert pickle.loads(pickle.dumps(fit)).to_frame().equals(fit.to_frame())


def test_a_fixed_effect_runs_from_cause_to_outcome():
    fit = fit_series(diaries(0, 2, 1, 200), FitOptions(zeros=(("V1", "V2"),)))
    assert fit.model.drift[1, 0] == fit.model.drift_se[1, 0] == 0 and fit.n_parameters == 8
    row = fit.to_frame().set_index("parameter").loc["drift: V2 → V1"]
    assert (row["estimate"], row["se"]) == (fit.model.drift[0, 1], fit.model.drift_se[0, 1])


@pytest.mark.parametrize(("persons", "why"), [(4, "too few persons"), (40, "BIC")])
def test_diaries_start_stationary(persons, why):
    fit = fit_series(diaries(0, 2, persons, 30))
    assert fit.options.start == "stationary" and fit.options.traits and why in fit.start_note
    assert fit.converged and fit.identified and fit.model.level == "group"


@pytest.mark.parametrize(("rate", "dual"), [(-0.09, True), (0.15, True), (0.0, True), (0.1, False)])
def test_change_models_are_recovered(rate, dual):
    rng = np.random.default_rng(2)
    ages = 2 + rng.uniform(0.5, 3, (300, 5)).cumsum(axis=1)
    phi, h = np.exp(rate * (ages - 2)), np.expm1(rate * (ages - 2)) / rate if rate else ages - 2
    values = phi * rng.normal(3, 1, (300, 1)) + dual * h * rng.normal(6, 1, (300, 1))
    options = FitOptions(traits=dual, intercept=dual, origin=2, dynamic_error=False, measurement_error=True)
    fit = fit_series(as_series(ages, rng.normal(values, 0.7)[..., None]), options)
    truth = [rate, 6, 1, 3, 1, 0, 0.49] if dual else [rate, 3, 1, 0.49]
    assert fit.converged and implied_covariance(fit, [1]) is None
    assert (np.abs(fit.parameters.estimates - truth) < 3.5 * fit.parameters.standard_errors).all()


def test_change_score_models_in_their_own_terms():
    series, options = change_score_panel(0), FitOptions(traits=False, intercept=False, start="free")
    fits = [fit_series(series, options, transition=way) for way in (*CHANGE_SCORES, None)]
    np.testing.assert_allclose(
        [fit.model.drift[0, 0] for fit in fits], [-0.48, -0.25, -0.33, -0.4], atol=0.03
    )
    phantom, continuous = fits[2:]
    assert phantom.minus2ll == pytest.approx(continuous.minus2ll, abs=1e-4)
    slope = np.exp(continuous.model.drift)
    np.testing.assert_allclose(phantom.model.drift_se, slope * continuous.model.drift_se, rtol=1e-3)


def test_the_exact_transition_as_a_replacement_gives_the_same_fit():
    def exact(drift, diffusion, dts):
        return tuple(map(np.array, zip(*(over(drift, diffusion, dt) for dt in dts), strict=True)))

    values = diaries(0, 2, 80, 6).values.reshape(80, 6, 2) * [1, 20]
    series, options = as_series(np.tile([0, 10, 30, 40, 70, 80], (80, 1)), values), FitOptions(False, "free")
    fit, replaced = fit_series(series, options), fit_series(series, options, transition=exact)
    assert replaced.minus2ll == pytest.approx(fit.minus2ll, abs=1e-4)
    np.testing.assert_allclose(replaced.intercept, fit.intercept, rtol=1e-2)
    np.testing.assert_allclose(replaced.model.drift_se, fit.model.drift_se, rtol=1e-2)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("p", [1, 2])
@pytest.mark.parametrize(
    "options", [FitOptions(start="free"), FitOptions(traits=False, start="free", measurement_error=True)]
)
def test_two_waves_identify_neither_traits_nor_measurement_error(options, p, seed):
    values = diaries(seed, p, 300, 2).values.reshape(300, 2, p)
    fit = fit_series(as_series(np.tile([0, 1], (300, 1)), values), options, quick=True)
    assert not fit.identified and fit.model.drift_se is None and fit.model.covariance is None
    assert fit.to_frame()[["se", "lower", "upper"]].isna().all(axis=None)


def test_implied_covariance_has_later_values_in_its_rows():
    fit = fit_series(diaries(0, 2, 1, 400, error=0.5), FitOptions(measurement_error=True), quick=True)
    settled = solve_continuous_lyapunov(fit.model.drift, -fit.model.diffusion)
    expected = [settled + np.diag(fit.measurement_variances), expm(2 * fit.model.drift) @ settled]
    np.testing.assert_allclose(implied_covariance(fit, [0, 2]), expected)


def test_progress_rises_to_one_and_can_cancel():
    series, shares = diaries(0, 2, 1, 100), []
    fit_series(series, progress=shares.append)
    assert len(shares) > 10 and shares == sorted(shares) and shares[0] > 0 and shares[-1] == 1

    def cancel(share):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        fit_series(series, progress=cancel)


@pytest.mark.parametrize(
    ("persons", "options", "message"),
    [
        (1, {"traits": True}, "between persons"),
        (3, {"start": "free"}, "at least 6 persons"),
        (1, {"start": "loose"}, "not “loose”"),
        (9, {"dynamic_error": False}, "needs measurement error"),
        (9, {"origin": 0, "start": "stationary"}, "needs a free start"),
        (9, {"origin": 50}, "after the earliest"),
        (9, {"origin": np.nan}, "time origin"),
        (1, {"zeros": (("V1", "V9"),)}, "no variable “V9”"),
        (1, {"zeros": (("V1", "V1"), ("V2", "V2"))}, "No stable model"),
    ],
)
def test_impossible_models_are_refused(persons, options, message):
    with pytest.raises(InputError, match=message):
        fit_series(diaries(0, 2, persons, 30), FitOptions(**options))


@pytest.mark.parametrize(
    ("third", "message"),
    [
        (lambda values, person: 0.1 + 0 * person, "“V3” is constant: it is always 0.1"),
        (lambda values, person: person, "“V3” is constant within each person"),
        (lambda values, person: 7 - 2 * values[:, 0], "^“V1” and “V3” are collinear"),
        (lambda values, person: values[:, :2].sum(axis=1) + person, "“V1”, “V2” and “V3” are collinear"),
        (lambda values, person: np.nan * person, "“V3” has too few"),
    ],
)
def test_unusable_items_are_named(third, message):
    series = diaries(0, 3, 3, 30)
    with pytest.raises(InputError, match=message):
        fit_series(replace(series, values=np.c_[series.values[:, :2], third(series.values, series.person)]))


@pytest.mark.parametrize(
    ("shape", "message"),
    [((3, 1, 6), "Too few rows: 6"), ((2, 30, 1), "only one row"), ((21, 1, 50), "at most 20")],
)
def test_too_little_or_too_much_data(shape, message):
    with pytest.raises(InputError, match=message):
        fit_series(diaries(0, *shape))


def test_an_item_that_counts_the_time_is_named():
    series = diaries(0, 2, 1, 50)
    with pytest.raises(InputError, match="“V2” only counts the time"):
        fit_series(replace(series, values=np.c_[series.values[:, 0], series.times / 24]))


@pytest.mark.parametrize("p", [1, 2])
def test_dynamics_too_fast_to_see_are_not_identified(p):
    noise = np.random.default_rng(0).normal(size=(1, 201, p))
    # Differences of white noise correlate negatively, and the nearest that a decay comes to that is 0.
    values = np.concatenate([np.diff(noise[..., :1], axis=1), noise[..., 1:].cumsum(axis=1)[:, 1:]], axis=2)
    assert not fit_series(as_series(np.arange(200.0)[None], values)).identified
