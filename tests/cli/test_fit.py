import io
import json
import shlex
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ctdash
from ctdash.analysis.sampling import Design, simulate_series
from ctdash.cli import main
from ctdash.cli import output as progress

SHARED = Path(__file__).parents[3] / "shared"
needs_data = pytest.mark.skipif(
    not (SHARED / "data").is_dir(), reason="needs data that is not in the repository"
)
COLUMNS = ("--time", "hour", "--variables", "Worry,Tension")
ML = ("--method", "ml")
DRIFT = [[-0.5, 0], [0.4, -0.6]]


@pytest.fixture
def fitted(printed):
    return lambda *argv: json.loads(printed("fit", *argv, "--json"), parse_constant=pytest.fail)


@pytest.fixture
def diary(tmp_path):
    def write(persons=1, change=lambda frame: frame):
        model = ctdash.Model(DRIFT, ["Worry", "Tension"], np.eye(2), time_unit="hours")
        series = simulate_series(model, Design(days=30, persons=persons), seed=1)
        frame = pd.DataFrame(series.values, columns=series.variables)
        frame = frame.assign(
            hour=series.times, id=series.person, phase=np.where(series.times < 360, "a", "b")
        )
        change(frame).to_csv(tmp_path / "diary.csv", index=False)
        return tmp_path / "diary.csv"

    return write


@needs_data
@pytest.mark.parametrize(
    ("key", "file", "options"),
    [
        ("one_person", "ESMdata.csv", "--time date,resptime_s --standardize"),
        ("panel", "anomauth_long.csv", "--time time --id id --no-traits"),
        ("panel", "anomauth_wide.csv", "--time time --id id --no-traits"),
        ("panel_with_traits", "anomauth_long.csv", "--time time --id id"),
    ],
)
def test_reference_fits_from_the_raw_files(fitted, key, file, options):
    right = json.loads((Path(__file__).parents[1] / "reference" / "fits.json").read_text())[key]
    found = fitted(SHARED / "data" / file, "--variables", ",".join(right["variables"]), *options.split(), *ML)
    assert found["converged"] is True
    assert (found["variables"], found["time_unit"]) == (right["variables"], right.get("time_unit"))
    assert found["minus2ll"] == pytest.approx(right["minus2ll"], abs=0.01)
    np.testing.assert_allclose(found["drift"], right["drift"], atol=0.01)
    np.testing.assert_allclose(found["diffusion"], right["diffusion"], atol=0.02)
    if key == "one_person":
        np.testing.assert_allclose(found["drift_se"], right["drift_se"], rtol=0.02)


def test_maximum_likelihood_prints_rows_estimates_and_the_verdict(printed, fitted, diary):
    path = diary(change=lambda frame: frame.assign(hour=frame.hour.mask(frame.index < 2)))
    text, found = printed("fit", path, *COLUMNS, *ML), fitted(path, *COLUMNS, *ML)
    assert f"diary: {len(pd.read_csv(path)) - 2} rows used.\nLeft out 2 rows: no time." in text
    assert found["left_out"] == [{"reason": "no time", "rows": 2}]
    line = next(line for line in text.splitlines() if "drift: Worry → Tension" in line)
    numbers = [found["drift"][1][0], found["drift_se"][1][0]]
    estimate, _, _, error = line.split()[-4:]
    assert [estimate, error] == [f"{number:.2f}" for number in numbers]
    assert abs(numbers[0] - DRIFT[1][0]) < 3 * numbers[1]
    assert f"−2LL {found['minus2ll']:.3f} · AIC {found['aic']:.3f} · BIC {found['bic']:.3f}" in text
    assert f"Verdict: {found['verdict']['level']}." in text
    assert found["verdict"]["suits"] == "good"
    assert "Measurement error. Not checked" in text


def test_the_default_prints_what_the_data_show_and_then_the_links(printed, fitted, diary):
    path = diary()
    text, found = printed("fit", path, *COLUMNS), fitted(path, *COLUMNS)
    same = ctdash.fit(path, "hour", ["Worry", "Tension"])
    assert (found["method"], found["chance_of_links"]) == ("bayes", same.chance_of_links)
    assert found["findings"][1]["half_life"] == pytest.approx(np.log(2) / -found["drift"][1][1])
    assert [row["gain"] for row in found["held_out"]] == same.held_out.gains.tolist()
    assert f"{found['findings'][0]['momentary']:.0%} (" in text
    assert text.index("What these data show") < text.index("Links. ") < text.index("Forecasts. ")
    assert fitted(path, *COLUMNS, "--seed", "1")["drift"] != found["drift"]


def test_json_says_when_more_days_would_not_help(fitted, diary):
    def noise(frame):
        return frame.assign(
            **dict(
                zip(["Worry", "Tension"], np.random.default_rng(0).normal(size=(2, len(frame))), strict=True)
            )
        )

    verdict = fitted(diary(change=noise), *COLUMNS)["verdict"]
    assert [verdict[key] for key in ("suits", "says_little", "more_days", "more_would_help")] == [
        "good",
        True,
        None,
        False,
    ]


def test_the_options_reach_the_fit(fitted, diary):
    flags = "--zero tension:worry --trend --standardize --time-unit days --where phase --keep a --check-error"
    found = fitted(path := diary(), *COLUMNS, *flags.split(), *ML)
    assert found["drift"][0][1] == 0 != found["drift"][1][0]
    assert (found["options"]["trend"], found["options"]["standardize"], found["time_unit"]) == (
        True,
        True,
        "days",
    )
    assert found["n_rows"] == (pd.read_csv(path).phase == "a").sum()
    assert {check["title"]: check["level"] for check in found["verdict"]["checks"]}[
        "Measurement error"
    ] == "good"


def test_a_time_that_is_named_after_a_unit_is_asked_for_it(printed, diary):
    assert "add --time-unit hours" in printed("fit", diary(), *COLUMNS, *ML)
    assert "--time-unit" not in printed("fit", diary(), *COLUMNS, *ML, "--time-unit", "hours")


def test_the_model_file_opens_and_the_json_stands_alone(capsys, diary, tmp_path):
    assert main(["fit", str(diary()), *COLUMNS, "--json", "--output", str(tmp_path / "model.json")]) == 0
    found, model = json.loads(capsys.readouterr().out), ctdash.read_model(tmp_path / "model.json")
    assert model.drift.tolist() == found["drift"]
    assert (model.draws.shape, model.chance_of_links) == ((1000, 2, 2), found["chance_of_links"])
    assert model.momentary.tolist() == found["momentary"]


def test_each_person_gets_a_file_with_a_safe_name(printed, diary, tmp_path):
    def rename(frame):
        frame = frame[(frame.id < 3) | (frame.index >= len(frame) - 2)]
        return frame.assign(id=frame.id.map({0: "a/b", 1: "A:B", 2: "c", 3: "brief"}))

    text = printed("fit", diary(4, rename), *COLUMNS, "--id", "id", "--each", "--output", tmp_path / "all")
    assert {ctdash.read_model(path).name for path in (tmp_path / "all").iterdir()} == {"a/b", "A:B", "c"}
    assert len({path.name.casefold() for path in (tmp_path / "all").iterdir()}) == 3
    assert "Not fitted: brief." in text


def test_split(fitted, diary):
    found = fitted(path := diary(), *COLUMNS, "--split", "phase")
    assert {name: fit["n_rows"] for name, fit in found["fits"].items()} == dict(
        pd.read_csv(path).phase.value_counts()
    )
    assert found["fits"]["b"]["drift"] == fitted(path, *COLUMNS, "--where", "phase", "--keep", "b")["drift"]


def test_the_proposed_columns_work(refusal, fitted, diary):
    path = diary(
        change=lambda frame: frame[["hour", "Worry", "Tension"]].rename(
            columns={"hour": "time", "Worry": "I worry"}
        )
    )
    assert fitted(path, *shlex.split(refusal("fit", path).split("try: ")[1]))["variables"] == [
        "I worry",
        "Tension",
    ]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--each", "tells persons apart"),
        ("--each --split phase", "not allowed with"),
        ("--zero Worry", "CAUSE:OUTCOME"),
        ("--method bayes --no-intercept", "needs maximum likelihood"),
        ("--origin soon", "not a number"),
        ("--variables Sleep", "Sleep"),
        ("--output diary.csv", "is the data file"),
        ("--output .", "is a folder"),
        ("--output nowhere/model.json", "no folder"),
        ("--split phase --output model.json", "Name a folder"),
        ("--split phase --until 5", "could be fitted"),
    ],
)
def test_refusals(refusal, diary, monkeypatch, tmp_path, flags, message):
    monkeypatch.chdir(tmp_path)
    assert message in refusal("fit", diary(), *COLUMNS, *flags.split())


@pytest.mark.parametrize(
    ("terminal", "delay", "shown"), [(True, 0, True), (True, 60, False), (False, 0, False)]
)
def test_the_bar_shows_on_a_terminal_after_a_delay(monkeypatch, diary, terminal, delay, shown):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(progress, "_DELAY_SECONDS", delay)
    assert main(["fit", str(diary()), *COLUMNS]) == 0
    assert ("Fitting" in stream.getvalue()) is shown
