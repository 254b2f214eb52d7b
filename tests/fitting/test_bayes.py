"""The default method as users call it, on diaries whose truth is known."""

import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import expm

import ctdash
from benchmarks.truths import as_diary, patient, states
from ctdash.model.edits import with_name
from ctdash.wording.targets import headline
from ctdash.wording.variables import findings_columns

DATA = Path(__file__).parents[3] / "shared" / "data"
CASES = Path(__file__).parents[1] / "readers" / "data" / "diaries"
ITEMS = ["worry", "tension", "cheerful"]
MONTH = patient(0, 30, "strong", "rhythm", p=3)
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="needs data that is not in the repository")


def fitted(diary, **options):
    return ctdash.fit(diary, "hours", diary.columns[1:], **{"time_unit": "hours"} | options)


def case(name, **options):
    return ctdash.fit(CASES / f"diary_{name}.csv", "timestamp", ITEMS, **options)


def advice(fit):
    return [ranking.advised for ranking in ctdash.targets(fit.model, 12).rankings.values()]


@pytest.fixture(scope="module")
def month():
    return fitted(MONTH.diary)


def test_a_long_noisy_diary_gives_back_its_link_in_the_right_direction():
    rng, hours = np.random.default_rng(0), patient(0, 200).diary.hours.to_numpy()
    drift, momentary = np.array([[-0.15, 0], [0.2, -0.25]]), np.array([[1.5, 0.9], [0.9, 1.5]])
    noise = rng.multivariate_normal([0, 0], momentary, len(hours))
    fit = fitted(as_diary(hours, states(rng, drift, np.eye(2), hours) + noise))
    assert (fit.method, fit.verdict.level, advice(fit)[0]) == ("bayes", "good", "Item 1")
    assert fit.chance_of_links > 0.99
    assert (np.abs(fit.model.drift - drift) < 2.5 * fit.model.drift_se).all()
    np.testing.assert_allclose(fit.model.momentary, momentary, atol=0.45)
    assert fit.held_out.standing(fit.held_out.rivals.index("an ordinary VAR(1)")) == "better than"
    assert fit.findings.together.lower[0, 1] > 0.3


@pytest.mark.parametrize("distortion", [None, "rhythm", "trend", "step", "wandering"])
def test_shared_noise_rhythms_and_trends_make_no_links(distortion):
    fit = fitted(patient(1, 120, "none", distortion).diary)
    assert fit.chance_of_links < 0.5
    assert (fit.verdict.suits, fit.verdict.says_little, advice(fit)) == ("good", True, [None] * 3)


def test_bands_cover_the_truth_of_short_diaries():
    covered = []
    for seed in range(12):
        made = patient(seed, 30, ("dense", "sparse", "strong")[seed % 3], "Likert", p=3)
        band, truth = ctdash.lagged_bands(fitted(made.diary).model, [3]), expm(3 * made.drift)
        covered.append((band.lower <= truth) & (truth <= band.upper))
    assert np.mean(covered) > 0.9


@settings(max_examples=4, deadline=None, derandomize=True)
@given(st.lists(st.floats(1e-3, 1e3), min_size=3, max_size=3), st.floats(-1e4, 1e4), st.booleans())
def test_no_unit_of_time_or_score_matters(month, factors, shift, standardize):
    factors = np.array(factors) * [1, -1, 1]
    other = as_diary(MONTH.diary.hours * 60, MONTH.diary[MONTH.variables].to_numpy() * factors + shift)
    fit = fitted(other, time_unit="minutes", standardize=standardize)
    units = factors / [profile.sd or 1 for profile in fit.model.profiles]
    assert fit.chance_of_links == pytest.approx(month.chance_of_links, abs=0.02)
    # A reversed score mirrors the draws, so they agree only as far as two samples do.
    assert (
        np.abs(60 * fit.model.drift * units / units[:, None] - month.model.drift) < 0.2 * month.model.drift_se
    ).all()
    np.testing.assert_allclose(
        (fit.predict(other).mean - shift) / factors, month.predict(MONTH.diary).mean, atol=0.3
    )


def test_a_seed_repeats_the_draws(month):
    assert (fitted(MONTH.diary).model.draws == month.model.draws).all()
    other = fitted(MONTH.diary, seed=1)
    assert (other.model.draws != month.model.draws).any()
    assert other.chance_of_links == pytest.approx(month.chance_of_links, abs=0.02)


def test_one_variable_has_no_links_to_miss():
    fit = fitted(MONTH.diary.iloc[:, :2])
    assert (fit.chance_of_links, fit.verdict.says_little, fit.model.draws.shape) == (0, False, (1000, 1, 1))


@pytest.mark.parametrize("pattern", ["most", "never together", "late"])
def test_any_cells_can_be_missing(month, pattern):
    row, column = np.indices((len(MONTH.diary), 3))
    missing = {
        "most": np.random.default_rng(0).random(row.shape) < 0.6,
        "never together": row % 3 != column,
        "late": (column == 0) & (row < 100),
    }[pattern]
    fit = fitted(as_diary(MONTH.diary.hours, MONTH.diary[MONTH.variables].mask(missing).to_numpy()))
    assert fit.verdict.suits != "bad"
    assert (np.abs(fit.model.drift - month.model.drift) < 3 * fit.model.drift_se).all()


def test_an_effect_fixed_at_zero_is_zero_in_every_draw():
    draws = fitted(MONTH.diary, zeros=[("Item 1", "Item 3")]).model.draws
    assert not draws[:, 2, 0].any() and draws[:, 0, 2].all()


def test_options_of_maximum_likelihood_choose_it():
    assert fitted(MONTH.diary, intercept=False).method == "ml"
    with pytest.raises(ctdash.InputError, match="“bayes” or “ml”"):
        fitted(MONTH.diary, method="mcmc")
    with pytest.raises(ctdash.InputError, match="at most 20 variables"):
        fitted(patient(0, 30, p=21).diary, method="ml")


def test_the_rhythm_peaks_at_the_right_time_of_day():
    frame = pd.read_csv(CASES / "diary_clean.csv", parse_dates=["timestamp"])
    hour = frame.timestamp.dt.hour + frame.timestamp.dt.minute / 60
    frame["tension"] += 12 * np.cos(2 * np.pi * (hour - 12) / 12)
    fit = ctdash.fit(frame, "timestamp", ITEMS)
    assert fit.findings.swing.value[1] == pytest.approx(24, rel=0.25)
    assert findings_columns(fit.model)["Daily rhythm"][1].endswith("highest at 12:00")


def test_a_rhythm_with_two_equal_peaks_names_neither():
    frame = pd.read_csv(CASES / "diary_clean.csv", parse_dates=["timestamp"])
    hour = frame.timestamp.dt.hour + frame.timestamp.dt.minute / 60
    middle = (hour.min() + hour.max()) / 2
    noise = np.random.default_rng(0).normal(0, 3, len(frame))
    frame["tension"] = 50 + noise - 12 * np.cos(2 * np.pi * (hour - middle) / 12)
    found = ctdash.fit(frame, "timestamp", ITEMS).model.profiles[1].estimates
    assert found.rhythmic
    assert found.peak_hour is None


def test_a_model_that_does_not_suit_is_told_from_data_that_say_little():
    diary = MONTH.diary.assign(**{"Item 1": (-1.0) ** MONTH.diary.index + 0.2 * MONTH.diary["Item 1"]})
    unsuited, brief = fitted(diary), fitted(patient(0, 20, "dense").diary)
    assert (unsuited.verdict.suits, advice(unsuited)) == ("bad", [None] * 3)
    assert "does not suit" in headline(ctdash.targets(unsuited.model, 12))
    assert (brief.verdict.suits, brief.verdict.level, brief.model.no_advice) == ("good", "caution", "")
    assert f"about {brief.verdict.more_days} more days" in brief.verdict.summary


@pytest.mark.parametrize("method", ["bayes", "ml"])
class TestCases:
    @pytest.mark.parametrize(
        ("name", "named"), [("answered_twice", "43"), ("typo_555", "555"), ("1970", "1970")]
    )
    def test_one_odd_row_does_not_decide_a_fit(self, method, name, named):
        clean, odd = case("clean", method=method), case(name, method=method)
        assert (np.abs(odd.model.drift - clean.model.drift) < 0.4 * clean.model.drift_se).all()
        assert named in " ".join(odd.notes)

    def test_scenarios_start_from_the_latest_level(self, method):
        model = case("improving", method=method, trend=method == "ml").model
        frame = pd.read_csv(CASES / "diary_improving.csv", parse_dates=["timestamp"])
        days = (frame.timestamp - frame.timestamp.iloc[-1]).dt.days
        assert model.profiles[0].mean == pytest.approx(np.polyfit(days, frame.worry, 1)[1], abs=3)
        assert (model.levels_at, model.profiles[0].minimum, model.profiles[0].maximum) == (
            "on 10 May 2024",
            0,
            100,
        )

    def test_pure_noise_names_no_target(self, method):
        fit = case("pure_noise", method=method)
        assert not any(name in headline(ctdash.targets(fit.model, 12)) for name in ITEMS)
        assert advice(fit) == [None] * 3


def test_what_the_cases_show_in_words():
    assert case("improving").model.findings[0].endswith("worry fell.")
    assert case("clean").model.findings[0] == "No level clearly changed."
    noise = case("pure_noise")
    assert "could all be momentary" in noise.model.findings[1]
    assert noise.verdict.more_days == math.inf


def test_the_report_of_a_saved_model_tells_what_the_diary_showed(tmp_path):
    fit = case("improving")
    ctdash.save_model(with_name(fit.model, "worry", "Fretting"), tmp_path / "model.json")
    report = ctdash.report(ctdash.read_model(tmp_path / "model.json"), 12)
    assert "Fretting fell" in report and findings_columns(fit.model)["Change"][0] in report
    assert "Clear link: worry raises tension." in fit.verdict.summary


def test_a_kept_odd_row_is_a_caveat():
    assert "odd row 72" in case("typo_555", keep_odd=True).model.caveats[0]


@pytest.mark.parametrize("method", ["bayes", "ml"])
class TestPredict:
    def test_a_forecast_uses_only_that_persons_earlier_rows(self, method):
        frame = pd.concat(
            [patient(k, 15, p=2).diary.assign(who=f"P{k}") for k in range(3)], ignore_index=True
        )
        fit = ctdash.fit(frame, "hours", ["Item 1", "Item 2"], "who", method=method)
        row, changed = frame.who.eq("P1").argmax() + 20, frame.copy()
        changed.loc[row, "Item 1"] += 2
        before, after = fit.predict(frame), fit.predict(changed.sample(frac=1, random_state=0))
        moved = (np.abs(before.mean - after.mean) > 1e-12).any(axis=1)
        assert moved.argmax() == row + 1 and set(frame.who[moved]) == {"P1"}
        assert before.covariance.shape == (len(frame), 2, 2)
        assert before.to_frame().person.tolist() == frame.who.repeat(2).tolist()
        with pytest.raises(ctdash.InputError, match="“P9” was not fitted"):
            fit.predict(frame.replace("P2", "P9"))

    def test_a_later_export_is_placed_by_its_dates(self, method):
        frame = pd.read_csv(CASES / "diary_improving.csv")
        fit = ctdash.fit(
            frame, "timestamp", ITEMS, method=method, trend=True, standardize=True, until="2024-04-30"
        )
        whole, late = fit.predict(frame), fit.predict(frame[120:])
        assert whole.to_frame().time[::3].tolist() == pd.to_datetime(frame.timestamp).tolist()
        assert np.isfinite(fit.predict(frame[120:].assign(worry=np.nan)).log_density).all()
        np.testing.assert_allclose(late.mean[-5:], whole.mean[-5:], atol=1.5)
        assert late.mean[0, 0] == pytest.approx(fit.model.profiles[0].mean, abs=2)
        z = (frame[ITEMS] - whole.mean) / np.sqrt(whole.covariance.diagonal(axis1=1, axis2=2))
        assert z.to_numpy().std() == pytest.approx(1, abs=0.15)


@needs_data
def test_real_diaries_are_forecast_better_than_by_their_average():
    from benchmarks.diaries import scores

    diaries = pd.read_csv(DATA / "diaries" / "fisher.csv").query("id <= 6").groupby("id")
    found = pd.DataFrame([scores(diary) for _, diary in diaries])
    assert found.ctdash.mean() > max(found["AR(1)"].mean(), 0)
    assert not found.unusable.any()


@needs_data
def test_the_built_in_model_is_the_fit_of_the_papers_diary():
    items = ["se_selfdoub", "phy_tired", "mood_irritat", "pat_restl"]
    fit, built_in = (
        ctdash.fit(DATA / "ESMdata.csv", ["date", "resptime_s"], items, standardize=True),
        ctdash.example("one-person-bayes"),
    )
    assert (np.abs(fit.model.drift - built_in.drift) < 0.1 * built_in.drift_se).all()
    assert fit.chance_of_links == pytest.approx(built_in.chance_of_links, abs=0.02)
    assert ctdash.targets(built_in, 8).in_doubt


@needs_data
def test_a_panel_of_few_waves_agrees_with_maximum_likelihood():
    panel = pd.read_csv(DATA / "anomauth_long.csv")
    default = ctdash.fit(panel, "time", ["Y1", "Y2"], "id")
    # Maximum likelihood gives the waves no means of their own, so those are taken out first.
    panel[["Y1", "Y2"]] -= panel.groupby("time")[["Y1", "Y2"]].transform("mean")
    ml = ctdash.fit(panel, "time", ["Y1", "Y2"], "id", method="ml")
    assert (np.abs(default.model.drift - ml.model.drift) < 2 * ml.model.drift_se).all()
