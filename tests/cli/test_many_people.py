import json

import numpy as np
import pandas as pd
import pytest

import ctdash
from ctdash.cli import main

COLUMNS = ("--time", "hour", "--variables", "Worry,Tension")
PERSONS = (*COLUMNS, "--id", "id")


@pytest.fixture(scope="module")
def frame():
    """In the second period, Worry falls by 3 in arm 2. Person 13 answered nothing."""
    model = ctdash.Model([[-0.5, 0], [0.4, -0.6]], ["Worry", "Tension"], np.eye(2))
    waves = ctdash.simulate_waves(model, np.arange(40), persons=13)
    id, later = waves.person + 1, waves.times >= 20
    table = pd.DataFrame(waves.values, columns=model.variables)
    table = table.assign(hour=waves.times, id=id, arm=id % 2 + 1, site=id % 3, period=later * 1)
    table["Worry"] -= 3 * (later & (table.arm == 2))
    table.loc[id == 13, ["Worry", "Tension"]] = np.nan
    return table


@pytest.fixture
def study(frame, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame.to_csv("study.csv", index=False)
    return "study.csv"


@pytest.fixture
def fitted(printed):
    return lambda *argv: json.loads(printed("fit", *argv, "--json"), parse_constant=pytest.fail)


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


def test_the_text_leads_with_the_answer(printed, study):
    text = printed("fit", study, *PERSONS, "--predictor", "arm", "--since", "20")
    assert in_order(
        text,
        "arm: 2 against 1",
        "points lower in arm = 2 than in arm = 1",
        "Overall, ",
        "The typical person",
        "How the persons differ",
        "In the same moment",
        "Between persons",
        "1 person with no usable rows (13)",
        "Verdict",
    )


def test_the_json_is_the_librarys_fit(fitted, study):
    found = fitted(study, *PERSONS, "--predictor", "arm,site", "--categorical", "site")
    same = ctdash.fit(
        study, "hour", ["Worry", "Tension"], "id", predictors=["arm", "site"], categorical="site"
    )
    group = found["group"]
    assert [each["title"] for each in group["contrasts"]] == [each.title for each in same.group.contrasts]
    assert len(group["contrasts"]) == 3
    assert group["contrasts"][0]["drift"]["difference"] == same.group.contrasts[0].drift.difference.tolist()
    assert group["persons"]["2"]["drift"] == same.group.drifts[1].tolist()
    assert group["variation"]["drift"]["upper"] == same.group.variation.drift.upper.tolist()
    assert group["between"]["value"] == same.group.between.value.tolist()
    assert found["together"]["lower"] == same.findings.together.lower.tolist()
    assert (found["unusable"], found["held_out"]) == ({"13": "no usable rows"}, None)


def test_shared(fitted, study):
    found = fitted(study, *PERSONS, "--shared")
    assert (found["group"], found["options"]["shared"]) == (None, True)
    assert fitted(study, *PERSONS, "--until", "5", "--no-shared")["group"]


def test_a_split_leads_with_its_contrasts(printed, fitted, study, tmp_path):
    flags = ("--split", "period", "--predictor", "arm")
    text = printed("fit", study, *PERSONS, *flags, "--persons", "all")
    assert text.startswith("Read as 12 persons")
    assert in_order(
        text,
        "period = 1 against period = 0\n",
        "arm = 2 against arm = 1",
        "Change in arm = 1",
        "period = 0: 240 rows",
        "Overview",
    )
    assert len(list(tmp_path.glob("all/fit-[01]/person-*.json"))) == 24
    change = fitted(study, *PERSONS, *flags)["contrasts"][1]
    assert change["of_changes"]
    assert change["levels"]["difference"] == pytest.approx([-3, 0], abs=1)


def test_a_saved_cohort_is_a_new_persons_prior(capsys, printed, fitted, study, tmp_path):
    assert main(["fit", study, *PERSONS, "--json", "--save-cohort", "c.json", "--persons", "all"]) == 0
    found = json.loads(capsys.readouterr().out)
    own = ctdash.read_model("all/person-2.json")
    np.testing.assert_allclose(own.drift, found["group"]["persons"]["2"]["drift"])
    assert len(list(tmp_path.glob("all/*"))) == 12
    one = (study, *COLUMNS, "--where", "id", "--keep", "2", "--cohort", "c.json")
    assert "own diary" in printed("fit", *one)
    found = fitted(*one)
    assert found["options"]["cohort"] == {"name": ", ".join(found["variables"]), "persons": 12}
    assert 0 < found["own_share"]["levels"] <= 1


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--persons all", "with --id"),
        ("--id id --save-cohort study.csv", "--save-cohort is the data file"),
        ("--id id --persons study.csv", "Name a folder"),
        ("--id id --save-cohort .", "is a folder"),
        ("--id id --persons nowhere/all", "no folder"),
        ("--id id --save-cohort a.json --output ./a.json", "the same name"),
        ("--cohort c.json --output c.json", "--output is the cohort file"),
        ("--id id --persons all --each", "--each does not"),
        ("--id id --persons all --shared", "--shared does not"),
        ("--id id --save-cohort a.json --method ml", "--method ml does not"),
        ("--id id --save-cohort a.json --split period", "--split does not"),
        ("--id id --save-cohort a.json --zero Worry:Tension", "Drop --zero"),
        ("--id id --predictor arm --shared", "Predictors need"),
        ("--id id --predictor period", "Split by it instead"),
        ("--id id --cohort study.csv", "not a cohort file"),
    ],
)
def test_refusals_come_before_the_fit(refusal, study, tmp_path, flags, message):
    assert message in refusal("fit", study, *COLUMNS, *flags.split())
    assert [path.name for path in tmp_path.iterdir()] == [study]


def test_a_panel_that_shares_one_model_still_gets_it_saved(capsys, study, tmp_path):
    assert main(["fit", study, *PERSONS, "--until", "5", "--output", "m.json", "--persons", "all"]) == 2
    assert "add --no-shared" in capsys.readouterr().err
    assert {path.name for path in tmp_path.iterdir()} == {study, "m.json"}
