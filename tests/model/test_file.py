import json
import re
import subprocess
import sys
from dataclasses import fields, replace
from inspect import signature
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pydantic import ValidationError

from ctdash import Estimates, Input, InputError, Model, Press, Profile, Pulse, Scenario
from ctdash.exports.model_file import model_json
from ctdash.model.recipe import Fingerprint, Recipe
from ctdash.model.saved import model_schema as schema
from ctdash.model.saved.file import from_file_document, is_model_file, to_file_document

VERSION_1 = Path(__file__).with_name("version-1.json").read_text(encoding="utf-8")
VERSION_2 = Path(__file__).with_name("version-2.json").read_text(encoding="utf-8")
VERSION_3 = Path(__file__).with_name("version-3.json").read_text(encoding="utf-8")
VERSION_4 = Path(__file__).with_name("version-4.json").read_text(encoding="utf-8")
MEANING = {
    "name": "Before therapy",
    "origin": "Made up, with “every” field.",
    "caveats": ("One.", "Two."),
    "edited": True,
    "level": "person",
    "time_unit": "days",
    "interval_range": (0.25, 3),
    "variables": ("Worry", "Müdigkeit"),
    "drift": [[-1, 0.1], [0.7, -2]],
    "drift_se": [[0.1, 0.2], [0.3, 0.4]],
    "diffusion": [[2, 0.5], [0.5, 1]],
    "profiles": (Profile(4, 1.5, 1, 7, "better", 2, False, 0.8, (-0.5, 1)), Profile()),
    "scenarios": (
        Scenario((Pulse("Worry", -1, 0.5, 3, 2), Press("Müdigkeit", -0.5, 1, 4)), {"Worry": 1.5}, "Plan"),
    ),
    "covariance": [[0.01, 0.005, 0, 0], [0.005, 0.04, 0, 0], [0, 0, 0.09, 0], [0, 0, 0, 0.16]],
    "draws": [[[-1.1, 0.2], [0.6, -2.1]], [[-0.9, 0], [0.8, -1.9]]],
}
MEANING_1 = MEANING | {
    "momentary": None,
    "chance_of_links": None,
    "no_advice": "",
    "levels_at": "",
    "findings": (),
    "level_draws": None,
    "pairing": "",
}
MEANING_2 = MEANING | {
    "momentary": [[0.6, -0.1], [-0.1, 0.3]],
    "chance_of_links": 0.55,
    "no_advice": "The model does not suit these data.",
    "levels_at": "on 10 May 2024",
    "findings": ("Worry fell.",),
    "profiles": (MEANING["profiles"][0], Profile(findings=(("Change", "−2 (−3 to −1)"),))),
    "level_draws": None,
    "pairing": "",
}
MEANING_3 = MEANING_2 | {"level_draws": [[4.25, 30], [3.75, 34]], "pairing": "one fit"}
MEANING_3 |= {"lagged_interval": 0.5, "lagged_se": [[0.05, 0.1], [0.15, 0.2]]}
ESTIMATES = Estimates(
    level=(4, 3.5, 4.5),
    change=(-1, -1.75, -0.25),
    changed=True,
    half_life=(0.75, 0.5, 1.25),
    momentary=(0.375, 0.25, 0.5),
    swing=(0.8, 0.4, 1.5),
    rhythmic=True,
    peak_hour=14.5,
)
MEANING_4 = MEANING_3 | {
    "profiles": (replace(MEANING_3["profiles"][0], estimates=ESTIMATES), MEANING_3["profiles"][1])
}


@pytest.mark.parametrize("name", MEANING_1)
def test_version_1_keeps_its_meaning_for_good(name):
    np.testing.assert_equal(getattr(from_file_document(json.loads(VERSION_1)), name), MEANING_1[name])


@pytest.mark.parametrize("name", MEANING_2)
def test_version_2_keeps_its_meaning_for_good(name):
    np.testing.assert_equal(getattr(from_file_document(json.loads(VERSION_2)), name), MEANING_2[name])


@pytest.mark.parametrize("name", MEANING_3)
def test_version_3_keeps_its_meaning_for_good(name):
    np.testing.assert_equal(getattr(from_file_document(json.loads(VERSION_3)), name), MEANING_3[name])


@pytest.mark.parametrize("name", MEANING_4)
def test_version_4_keeps_its_meaning_for_good(name):
    np.testing.assert_equal(getattr(from_file_document(json.loads(VERSION_4)), name), MEANING_4[name])


WALK = Input(
    name="walk = long",
    kind="event",
    column="walk",
    assigned=True,
    target="Worry",
    note="A blank counts as no walk.",
    effect=[-2, 0.5],
    se=[0.4, 0.6],
    draws=[[-2.4, 0], [-1.6, 1]],
    reference="walk = none",
    latest=0.25,
    dynamics_p=0.5,
)


def test_version_3_keeps_its_inputs_for_good():
    np.testing.assert_equal(list(map(vars, from_file_document(json.loads(VERSION_3)).inputs)), [vars(WALK)])


def test_every_field_is_written_with_one_row_on_a_line():
    choices = {"time": ["date"], "variables": ["worry", "tired"], "events": ["walk"]}
    recipe = Recipe(
        sources=("worry", "tired"),
        choices=choices,
        options={"standardize": True},
        person="7",
        rows=120,
        last_time=19853.5,
        time_unit="days",
    )
    assert from_file_document(json.loads(VERSION_3)).recipe == recipe
    mark = Fingerprint(salt="00ff00ff00ff00ff", start=19820, counts={"0123456789": 121}, digest="abcdef")
    recipe = replace(recipe, fingerprint=mark)
    model = Model(**MEANING_4, inputs=[WALK], latest=[0.5, -1], recipe=recipe)
    assert from_file_document(json.loads(VERSION_4)).recipe == recipe
    assert model_json(model) == VERSION_4
    model = replace(model, samples=["one arm"])
    assert set(to_file_document(model)) == {"format", "version", *(field.name for field in fields(Model))}
    assert from_file_document(to_file_document(model)).profiles == model.profiles


@st.composite
def models(draw):
    name = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=5)
    names = draw(st.lists(name, min_size=1, max_size=3))
    names, p = [f"{text}{k}" for k, text in enumerate(names)], len(names)
    number, positive = st.floats(-1e9, 1e9), st.floats(1e-6, 1e6)
    text = st.text(max_size=8) | st.just("half a pair: \ud83d")
    profile = st.builds(
        Profile, mean=st.none() | number, sd=st.none() | positive, position=st.tuples(number, number)
    )
    variable = st.sampled_from(names)
    step = st.builds(Pulse, variable, number, positive, st.integers(1, 3), positive) | st.builds(
        Press, variable, number, positive, st.none() | positive
    )
    scenario = st.builds(Scenario, st.tuples(step), st.dictionaries(variable, number), text)
    return Model(
        draw(arrays(float, (p, p), elements=number)),
        names,
        draw(st.none() | arrays(float, p, elements=positive).map(np.diag)),
        draw(st.none() | arrays(float, (2, p, p), elements=number)),
        covariance=draw(st.none() | arrays(float, p * p, elements=positive).map(np.diag)),
        drift_se=draw(st.none() | arrays(float, (p, p), elements=positive)),
        momentary=draw(st.none() | arrays(float, p, elements=positive).map(np.diag)),
        chance_of_links=draw(st.none() | st.floats(0, 1)),
        no_advice=draw(text),
        levels_at=draw(text),
        name=draw(name),
        origin=draw(text),
        caveats=draw(st.lists(text, max_size=2)),
        profiles=draw(st.lists(profile, min_size=p, max_size=p)),
        scenarios=draw(st.lists(scenario, max_size=2)),
    )


@settings(max_examples=60, deadline=None, derandomize=True)
@given(models())
def test_any_model_comes_back_exactly(model):
    back = from_file_document(json.loads(model_json(model).encode()))
    for field in fields(model):
        np.testing.assert_equal(getattr(back, field.name), getattr(model, field.name), err_msg=field.name)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 4', '"version": 5, "new": 0', "version 5, from a newer ctdash"),
        ('"version": 4', '"version": true', "“version” must be a whole number"),
        (": 121}", ": 1.5}", "counts must be whole numbers"),
        ('"version": 4,', "", "“version” must be a whole number"),
        ('"ctdash-model"', '"other"', "not a ctdash model file"),
        ('"diffusion"', '"difusion"', "“difusion”. Did you mean “diffusion”?"),
        ('"spread"', '"zzz"', "“profiles[0].zzz”. Use only: mean"),
        ('"duration"', '"every"', "“scenarios[0].interventions[1].every”"),
        ('"size": -0.5,', "", "lacks “scenarios[0].interventions[1].size”"),
        ('"press"', "[]", "“scenarios[0].interventions[1].kind” must be “pulse” or “press”"),
        ('"edited": true', '"edited": "false"', "“edited” must be true or false"),
        ("0.7,", '"0.7",', "“drift[1][0]” must be a number"),
        ("[0.6, -2.1]", "[true, -2.1]", "“draws[0][1][0]” must be a number"),
        ("0.7,", "NaN,", "row 2, column 1"),
        ("0.7,", "", "rows of equal length"),
        ('["Worry", "Müdigkeit"]', '"ab"', "“variables” must be a list"),
        ('"Worry": 1.5', '"Worry": null', "“scenarios[0].present.Worry” must be a number"),
        ("[4.25, 30.0],", "", "a row for each draw of the drift, must be 2 × 2, but is 1 × 2"),
        ("0.55", "55", "chance of links must be between 0 and 1"),
        ("[-0.1, 0.3]", "[0.1, 0.3]", "momentary part is not symmetric"),
        ('"sd": 1.5', '"sd": 0', "“profiles[0]”: A spread or SD must be above 0"),
        ('"peak_hour"', '"peak"', "“profiles[0].estimates.peak”. Did you mean “peak_hour”?"),
        ("[4.0, 3.5, 4.5]", "[4.0, 4.5, 3.5]", "“profiles[0]”: Give “level” as three numbers"),
    ],
)
def test_a_fault_is_named(old, new, message):
    with pytest.raises(InputError, match=re.escape(message)):
        from_file_document(json.loads(VERSION_4.replace(old, new)))


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize(
    "wrong", [None, True, "x", "\ud83d", -1, 10**400, [], [[]], {}, {"x": 1}, {"\ud83d": ""}], ids=type
)
def test_no_value_anywhere_brings_out_pythons_own_wording(wrong):
    document, messages = json.loads(VERSION_4), []
    for parent, key in list(places(document)):
        right, parent[key] = parent[key], wrong
        try:
            from_file_document(document)
        except InputError as error:
            messages.append(str(error))
        parent[key] = right
    assert messages
    assert not [message for message in messages if re.search("not a complete|another value|\n", message)]


@pytest.mark.parametrize(
    ("record", "made"),
    [
        (schema.ModelRecord, Model),
        (schema.ProfileRecord, Profile),
        (schema.EstimatesRecord, Estimates),
        (schema.InputRecord, Input),
        (schema.RecipeRecord, Recipe),
        (schema.FingerprintRecord, Fingerprint),
        (schema.ScenarioRecord, Scenario),
    ],
)
def test_the_schema_has_every_field_and_requires_those_without_a_default(record, made):
    assert set(record.model_fields) == {field.name for field in fields(made)}
    required = {name for name, each in signature(made).parameters.items() if each.default is each.empty}
    assert {name for name, each in record.model_fields.items() if each.is_required()} == required


def test_a_file_full_of_faults_is_checked_only_up_to_the_first():
    present = dict.fromkeys(map(str, range(50)), "x")
    with pytest.raises(ValidationError) as found:
        schema.ModelRecord(drift=[["x"] * 50] * 50, scenarios=[{"present": present}] * 50)
    assert found.value.error_count() == 2


def test_pydantic_is_not_imported_until_a_file_is_checked():
    program = (
        "import sys, ctdash, ctdash.cli; from ctdash.exports.model_file import model_json; "
        "model_json(ctdash.example('stress')); sys.exit('pydantic' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_only_the_format_marks_a_model_file():
    assert is_model_file({"format": "ctdash-model", "version": 9})
    assert not any(map(is_model_file, [None, [[1]], {"drift": [[1]]}]))


def test_the_documented_file_opens():
    page = (Path(__file__).parents[2] / "docs" / "reference/model-file.md").read_text(encoding="utf-8")
    model = from_file_document(json.loads(re.search(r"```json\n(.*?)```", page, re.DOTALL)[1]))
    assert model.drift[model.index("Tension"), model.index("Worry")] == 0.8
