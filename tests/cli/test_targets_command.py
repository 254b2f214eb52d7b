import json

import pytest

import ctdash
from ctdash.model.numbers import format_interval
from tests.analysis.cases import diary_model

STRESS = ("targets", "example:stress", "--horizon", "1.5")


def test_json(printed):
    found = json.loads(printed(*STRESS, "--json"))
    assert [found[kind]["best"] for kind in ("pulse", "press", "hold")] == [
        "Discomfort",
        "Discomfort",
        "Stress",
    ]
    assert found["pulse"]["score"][3] == pytest.approx(0.365 / 1.5, abs=1e-3)


def test_options_reach_the_ranking(printed):
    options = [
        "--better",
        "anxiety",
        "--neither",
        "Stress",
        "--fixed",
        "Discomfort",
        "--weight",
        "Anxiety=2",
        "--spread",
        "Stress=3",
        "--dt",
        "30 min",
    ]
    found = json.loads(printed(*STRESS, *options, "--json"))
    assert found["valences"] == ["neither", "better", "worse", "worse"]
    assert (found["weights"], found["spreads"]) == ([0, 2, 1, 1], [3, 1, 1, 1])
    assert (found["press"]["reason"][3], found["discrete"]["dt"]) == ("cannot be changed", 0.5)


def test_an_overflowing_score_is_null(printed, matrix_file):
    text = printed("targets", matrix_file([[1, -2], [2, -3]]), "--horizon", 1000, "--json")
    assert json.loads(text, parse_constant=pytest.fail)["press"]["score"][1] is None


def test_tables_say_what_was_assumed(printed):
    text = printed("targets", "example:one-person", "--horizon", 5)
    for words in (
        "Lower Restless by 0.93 points",
        "Higher is worse",
        "measurement error",
        "Chance best",
        "Betweenness",
    ):
        assert words in text


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--better", "Sleep"], "no variable “Sleep”"),
        (["--better", "Stress", "--neither", "Stress"], "both"),
        (["--weight", "Stress"], "a name and a value"),
        (["--weight", "Stress=-1"], "--weight of Stress"),
        (["--spread", "Stress=0"], "above 0"),
        (["--horizon", "0"], "above 0"),
    ],
)
def test_bad_input(refusal, options, words):
    assert words in refusal(*STRESS, *options)


def test_a_spread_that_would_be_ignored_is_refused(refusal):
    assert "own spreads" in refusal("targets", "example:one-person", "--horizon", 5, "--spread", "Tired=2")


def test_analyze_gives_bands_only_with_draws(analyzed, printed):
    arguments = ("example:one-person", "--dt", "1,0.7", "--cause", "Restless", "--outcome", "Tired")
    found = analyzed(*arguments)
    at = found["at"][1]
    assert (found["n_draws"], found["unstable_share"]) == (1000, pytest.approx(0, abs=0.02))
    assert at["bands"]["tec"]["lower"][3] < at["tec"][3] < at["bands"]["tec"]["upper"][3]
    assert at["bands"]["total"]["upper"] == pytest.approx(at["bands"]["lagged"]["upper"][1][3])
    total = at["bands"]["total"]
    assert f"[{total['lower']:.2f}, {total['upper']:.2f}]" in printed("analyze", *arguments)
    assert "bands" not in analyzed("example:stress")["at"][0]


def test_analyze_prints_the_drift_intervals_of_the_other_outputs(printed):
    row = ctdash.tables(ctdash.example("one-person"), 1)["drift"].iloc[1]
    interval = format_interval(row.drift_lower, row.drift_upper).replace("−", "-")
    assert interval in printed("analyze", "example:one-person")


def test_names_stand_only_in_the_tables_where_no_links_are_shown(printed, tmp_path):
    ctdash.save_model(diary_model(5, 0.3, link=0.3, n=100), path := tmp_path / "model.json")
    found = json.loads(printed("targets", path, "--horizon", 8, "--json"))
    assert (found["chance_of_links"], found["pulse"]["advised"], found["pulse"]["clear"]) == (
        0.3,
        None,
        False,
    )
    text = printed("targets", path, "--horizon", 8)
    assert found["headline"] in " ".join(text.split())
    assert "point to no target" in found["headline"]
    lines = [line.strip() for line in text.splitlines() if "Item 01" in line]
    assert [line.split()[0] for line in lines] == ["Usual", "Item", "Item", "Item"]
