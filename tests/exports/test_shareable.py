"""Names, ids and dates are planted in a study, and looked for in everything that is shared."""

import re
import zipfile
from dataclasses import fields, replace

import numpy as np
import pandas as pd
import pytest

import ctdash
from ctdash.cli import main
from ctdash.exports.model_file import model_json
from ctdash.exports.script import python_script
from ctdash.exports.sharing import own_names
from ctdash.results.question import Question
from tests.fitting.follow_up.diaries import COLUMNS, diary

PLANTED = re.compile(r"Smith|MRN|Okapi|WardB|(?<![\d.])2024(?!\d)|\bJan(uary)?\b")


def planted_in(text):
    """Outside packed numbers, in which any letters can occur."""
    return {found[0] for found in PLANTED.finditer(re.sub(r"(?m)^[A-Za-z0-9+/=]{40,}$", "", text))}


def with_plan(model):
    return replace(model, scenarios=[ctdash.Scenario((ctdash.Press("stress", -1),), name="Okapi from 3 Jan")])


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    frame = pd.concat(
        [diary(14, seed).assign(id=f"MRN-{seed}", ward="WardB" + "xy"[seed % 2]) for seed in range(6)]
    )
    frame["visit"] = np.where(frame.index < 40, "2024-01-01", "2024-01-08")
    file = tmp_path_factory.mktemp("study") / "Smith 2024.csv"
    frame.to_csv(file, index=False)
    pooled = ctdash.fit(file, **COLUMNS, id="id", predictors="ward")
    one = {**COLUMNS, "where": "id", "keep": "MRN-1"}
    slipped = diary(14).set_index("time", drop=False)
    slipped.iloc[5, 1] = 555
    parts = [fit.model for fit in ctdash.fit_split(file, **COLUMNS, id="id", by="ward").fits.values()]
    alone = [fit.model for fit in ctdash.fit_each(file, **COLUMNS, id="id").fits.values()]
    found = {
        "phases": ctdash.fit(file, **one, since="2024-01-02", phase_starts="2024-01-08", events="walk").model,
        "phase column": ctdash.fit(file, **one, phase="visit").model,
        "categories": ctdash.fit(file, **one, conditions="visit").model,
        "trend": ctdash.fit(file, **one, method="ml", trend=True).model,
        "cohort": ctdash.fit(file, **one, cohort=pooled.group.cohort).model,
        "odd row": ctdash.fit(slipped, **COLUMNS, keep_odd=True).model,
        "group": pooled.model,
        "person": pooled.persons["MRN-2"],
        "arm": pooled.group.contrasts[0].models[0],
        "part": parts[0],
        "alone": alone[0],
        "studies": ctdash.pool([replace(each, no_advice="Too short.") for each in alone]).model,
    }
    return {kind: with_plan(model) for kind, model in found.items()}


def test_no_shared_model_or_script_holds_what_was_planted(models):
    for kind, model in models.items():
        shared = ctdash.shareable(model)
        assert planted_in(model_json(model)), kind
        assert not planted_in(model_json(shared)), kind
        assert not planted_in(python_script(model, Question([1]), reference=model)), kind
        assert model_json(ctdash.shareable(shared)) == model_json(shared), kind


def test_every_number_and_every_caution_stays(models):
    for model in models.values():
        shared = ctdash.shareable(model)
        for field in fields(model):
            if isinstance(getattr(model, field.name), np.ndarray | float) and field.name != "latest":
                np.testing.assert_array_equal(getattr(shared, field.name), getattr(model, field.name))
        assert (shared.pairing, len(shared.caveats)) == (model.pairing, len(model.caveats))
    assert ctdash.shareable(models["person"]).caveats == models["person"].caveats
    assert "it rests on odd rows" in ctdash.shareable(models["odd row"]).caveats[0]


def test_typed_text_loses_names_files_and_dates():
    typed = ["MRN-7 was ill on 3/1/2024 and 4 January, says “Smith”; see Okapi.xlsx for “Y1”."]
    shared = ctdash.shareable(ctdash.Model([[-1]], name="MRN-7", caveats=typed, pairing="Smith"))
    assert shared.caveats == ("… was ill on … and …, says “…”; see … for “Y1”.",)
    assert not planted_in(model_json(shared))


def test_keeping_the_names_shares_just_those_that_are_shown(models):
    model = models["phases"]
    assert own_names(model) == ["Smith 2024", "Okapi from 3 Jan", "before 8 Jan 2024", "from 8 Jan 2024"]
    text = model_json(ctdash.shareable(model, keep_names=True))
    for name in own_names(model):
        assert name in text
        text = text.replace(name, "")
    assert not planted_in(text)


def test_the_commands_share_the_same_model(models, tmp_path, capsys):
    ctdash.save_model(models["phases"], own := tmp_path / "own.json")
    assert main(["convert", str(own), "--share", "--output", str(tmp_path / "shared.json")]) == 0
    assert "stress, worry, walk" in capsys.readouterr().out
    assert (tmp_path / "shared.json").read_text("utf-8") == model_json(ctdash.shareable(models["phases"]))
    for ending in ("py", "zip"):
        assert main(["export", str(own), "--output", str(tmp_path / f"shared.{ending}")]) == 0
    assert not planted_in((tmp_path / "shared.py").read_text("utf-8"))
    with zipfile.ZipFile(tmp_path / "shared.zip") as bundle:
        texts = [name for name in bundle.namelist() if not name.endswith((".png", ".pdf", ".docx"))]
        assert not planted_in(" ".join([*texts, *(bundle.read(name).decode() for name in texts)]))
