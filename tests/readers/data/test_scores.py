"""The ends of scales, and items merged into scores."""

import argparse
import io
import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ctdash import InputError, read_data
from ctdash.cli.fit_options import add_fit_options, keywords_from
from ctdash.readers.data import DataChoices, propose, to_series
from ctdash.readers.data.proposal import all_items

RAW = Path(__file__).parents[4] / "shared" / "data" / "raw"
RNG = np.random.default_rng(0)


def read(columns, variables=(), **choices):
    frame = pd.DataFrame({name: np.resize(values, 60) for name, values in columns.items()})
    return to_series(frame.assign(t=range(60)), DataChoices("t", variables, **choices))


@pytest.mark.parametrize(
    "ends", [(0, 1), (1, 5), (1, 7), (0, 6), (-3, 3), (0, 10), (1, 10), (0, 100), (-50, 50)]
)
def test_the_usual_scales(ends):
    assert read({"y": np.linspace(*ends, 20).round()}, "y").scale_ends == (ends,)


@pytest.mark.parametrize(
    ("values", "other", "ends"),
    [
        ([1, 1, 2, 3], [1, 4, 7], (1, 7)),
        ([0, 0, 1, 4], [10, 55, 90], (0, 100)),
        ([0, 1, 2], [-3, 0, 3], (-3, 3)),
        ([1, 3, 5, 7], [10, 55, 90], (1, 7)),
        ([0, 4, 6, 10], [10, 55, 90], (0, 10)),
        ([0.1, 0.25], [0, 0.3, 0.55, 1], (0, 1)),
        (RNG.normal(size=60), [-3, 0, 3], None),
        (RNG.normal(50, 10, size=60), RNG.normal(50, 10, size=60), None),
        ([4000, 9000, 12000], [1, 4, 7], None),
    ],
)
def test_an_item_beside_another(values, other, ends):
    for chosen in ("y", ("y", "other")):
        assert read({"y": values, "other": other}, chosen).scale_ends[0] == ends


@pytest.mark.parametrize("text", ["-3:3", "−3 to 3", "-3..3", "-3-3", "-3 – 3", [-3, 3]])
def test_a_stated_scale(text):
    assert read({"y": [0, 1]}, "y", scales={"y": text}).scale_ends == ((-3, 3),)


def test_a_merged_score_is_the_mean_with_items_reversed():
    items = {"down": [1, 4, 7], "hopeless": [2, 3, 7], "cheerful": [5, 6, 1], "calm": [1, 2]}
    series = read(items, "calm", merge={"Low mood": ["down", "Hopeless", "-cheerful"]})
    assert (series.variables, series.scale_ends) == (("calm", "Low mood"), ((1, 7), (1, 7)))
    assert series.values[:3, 1].tolist() == [2, 3, 7]
    assert len(series.notes) == 1 and "“cheerful” (reversed on 1 to 7)" in series.notes[0]
    wrong = read(items, ("low mood", "calm"), merge={"Low mood": ["down", "hopeless", "cheerful"]})
    assert wrong.variables == ("Low mood", "calm") and "“cheerful” goes against" in wrong.notes[1]


def test_a_column_whose_name_starts_with_a_minus_wins():
    series = read({"-a": [1, 7], "a": [3, 5]}, merge={"m": ["-a", "a"]})
    assert series.values[:2, 0].tolist() == [2, 6]


def test_items_on_different_scales():
    series = read({"a": [0, 40, 100], "b": [20, 50, 80], "c": [1, 4, 7]}, merge={"m": ["c", "a", "b"]})
    assert series.values[:3, 0] == pytest.approx([20 / 3, 140 / 3, 280 / 3])
    assert "“c” (rescaled from 1 to 7)" in series.notes[0]


def test_a_scores_scale_holds_for_its_items():
    series = read({"a": [1, 3], "b": [4, 2]}, merge={"m": ["a", "-b"]}, scales={"m": (0, 10)})
    assert series.values[:2, 0].tolist() == [3.5, 5.5]


def test_a_missing_or_mistyped_item_does_not_shift_the_score():
    level = RNG.integers(30, 60, 60).astype(float)
    spread = np.repeat([25, -10], 30)
    a, b, c = level + spread, level - spread, level.copy()
    a[[3, 40]], b[7], c[[9, 40]] = np.nan, 555, np.nan
    series = read(
        {"a": a, "b": b, "c": c, "id": np.repeat([1, 2], 30)}, id="id", merge={"m": ["a", "b", "c"]}
    )
    np.testing.assert_allclose(series.values[:, 0], np.delete(level, 40))
    assert ([odd.row for odd in series.odd], series.left_out) == ([7], (("no values", 1),))


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"merge": {"A": ["a", "b"]}}, "name of a column"),
        ({"merge": {"m": ["a", "-a"]}}, "an item twice"),
        ({"merge": {"m": []}}, "no items"),
        ({"merge": {"m": ["a", "t"]}}, "chosen twice"),
        ({"merge": {"m": ["a", "-bb"]}}, "no column “bb”"),
        ({"merge": {"m": ["a", "empty"]}}, "Take it out of “m”"),
        ({"merge": {"m": ["a", "b"]}, "since": 99}, "No row is left"),
        ({"merge": ["a", "b"]}, "Give a dict"),
        ({"scales": (0, 100)}, "Give a dict"),
        ({"scales": {"a": (7, 1)}}, "must go up"),
        ({"scales": {"a": 7}}, "lowest and its highest"),
        ({"scales": {"c": (1, 7)}}, "no column “c”"),
    ],
)
def test_bad_choices(choices, message):
    with pytest.raises(InputError, match=message):
        read({"a": [1, 2], "b": [2, 5], "empty": [np.nan]}, "a", **choices)


def test_the_choices_stay_plain():
    choices = DataChoices("t", "a", merge={"m": ["a", "-b"]}, scales={"a": (1, 7), "b": None}, keep_odd=[4])
    assert {DataChoices(**json.loads(json.dumps(asdict(choices))))} == {choices}


def test_the_command_line():
    def typed(*arguments):
        add_fit_options(parser := argparse.ArgumentParser())
        keywords = keywords_from(parser.parse_args(arguments), ["a", "b"])
        return DataChoices(**{name: keywords[name] for name in ("variables", "merge", "scales", "keep_odd")})

    assert typed("--merge", "Low mood=a, -b", "--scale", "a=-3:3", "--keep-odd") == DataChoices(
        variables="Low mood", merge={"Low mood": ["a", "-b"]}, scales={"a": (-3, 3)}, keep_odd=True
    )
    assert typed("--keep-odd", "4", "--keep-odd", "7,9").keep_odd == ("4", "7", "9")
    assert typed().keep_odd is False
    for option in ("--merge", "--scale", "--keep-odd"):
        with pytest.raises(InputError, match=f"{option} takes"):
            typed(option, "a")


def test_a_table_with_times_goes_before_a_somewhat_larger_one():
    with pd.ExcelWriter(file := io.BytesIO()) as book:
        pd.DataFrame(np.ones((9, 3)), columns=[*"abc"]).to_excel(book, sheet_name="lagged", index=False)
        pd.DataFrame({"time": range(10), "a": 1}).to_excel(book, sheet_name="reports", index=False)
    assert read_data(file.getvalue()).attrs["sheet"] == "reports"


@pytest.mark.skipif(not RAW.exists(), reason="The public data sets are absent.")
@pytest.mark.parametrize(("patient", "n_reports"), [("001", 137), ("010", 108), ("013", 105)])
def test_an_r_workspace_opens_at_its_reports(patient, n_reports):
    frame = read_data(RAW / f"fisher_P{patient}.RData")
    choices = propose(frame)
    assert (frame.attrs["sheet"], choices.time, choices.variables[0]) == ("data", ("start",), "energetic")
    series = to_series(frame, DataChoices("start", all_items(frame, choices)))
    assert (series.values.shape, series.odd, set(series.scale_ends)) == ((n_reports, 23), (), {(0, 100)})
