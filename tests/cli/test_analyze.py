import math
import re

import numpy as np
import pytest
from scipy.linalg import expm

from ctdash.examples import EXAMPLES
from tests.analysis.cases import HARD, STRESS
from tests.reference import EFFECTS


@pytest.mark.parametrize("name", EFFECTS)
def test_json_matches_the_reference(name, analyzed, matrix_file):
    known = EFFECTS[name]
    names, path, press = known["variables"], known["at"][0]["path"], known["at"][0]["press"]
    file = matrix_file(
        [["", *names], *([name, *row] for name, row in zip(names, known["drift"], strict=True))]
    )
    found = analyzed(
        *(file, "--dt", ",".join(str(at["dt"]) for at in known["at"]), "--press", press["variable"]),
        *("--cause", path["cause"], "--outcome", path["outcome"], "--mediators", ",".join(path["mediators"])),
    )
    assert [found[key] for key in ("variables", "drift", "stable", "n_draws")] == [
        names,
        known["drift"],
        True,
        0,
    ]
    for got, expected in zip(found["at"], known["at"], strict=True):
        for key in ("dt", "lagged", "tec", "iec", "ei1", "ei2", "betweenness"):
            np.testing.assert_allclose(got[key], expected[key], rtol=0, atol=1e-9)
        assert got["path"] == {key: pytest.approx(value, abs=1e-9) for key, value in expected["path"].items()}
        assert got["press"]["state"] == pytest.approx(expected["press"]["state"], abs=1e-9)


def test_intervals_keep_their_order(analyzed):
    found = analyzed("example:stress", "--dt", "2, 0.5,2", "--dt", "0", "--pulse", "anxiety=−2")
    assert [at["dt"] for at in found["at"]] == [2, 0.5, 2, 0]
    for at in found["at"]:
        np.testing.assert_allclose(at["lagged"], expm(STRESS * at["dt"]), atol=1e-12)
        np.testing.assert_allclose(at["pulse"]["state"], -2 * expm(STRESS * at["dt"])[:, 1], atol=1e-12)


def test_time_scales_and_landmarks(analyzed, matrix_file):
    found = analyzed(matrix_file([[0, -1], [1, 0]]), "--drift", "--until", "4", "--time-unit", "h")
    assert [found[key] for key in ("stable", "kind", "doubling_time", "time_unit")] == [
        False,
        "neutral",
        None,
        "hours",
    ]
    assert found["eigenvalues"][0] == pytest.approx(
        {"real": 0, "imaginary": 1, "half_life": None, "period": math.tau}
    )
    effect = next(mark for mark in found["landmarks"] if (mark["cause"], mark["outcome"]) == ("Y1", "Y2"))
    assert [effect["peak"], effect["peak_dt"], *effect["sign_changes"]] == pytest.approx(
        [1, math.pi / 2, math.pi]
    )


@pytest.mark.parametrize("source", [*(f"example:{key}" for key in EXAMPLES), *HARD])
def test_defaults_work_for_every_kind_of_model(source, analyzed, printed, matrix_file):
    argv = [source] if source not in HARD else [matrix_file(HARD[source]), "--drift", "--press", "Y1"]
    found = analyzed(*argv)
    assert all(0 < at["dt"] < found["until"] for at in found["at"])
    assert not re.search(r"\b(nan|inf|None)\b", printed("analyze", *argv))


def test_tables_say_which_way_effects_point(printed, matrix_file):
    file = matrix_file(",a,b\na,-1,0\nb,3,-1")
    text = printed("analyze", file, "--dt", "1", "--cause", "a", "--outcome", "b", "--press", "a=2")
    lines = [" ".join(line.split()) for line in text.splitlines()]
    drift = lines.index("Drift: the effect from each column to each row")
    assert lines[drift + 1 : drift + 4] == ["to \\ from a b", "a -1 0", "b 3 -1"]
    # b peaks at 3/e, 1 after a rises, and a never follows b.
    assert {"a b 1.00 1.10 keeps its sign", "b a – – no effect"} <= set(lines)
    assert {"Effect from a to b (mediators: none)", "1 1.10 1.10 0", "in the end 2 6.00"} <= set(lines)


def test_a_lagged_file_is_converted_and_its_caveat_is_shown(analyzed, printed, refusal, matrix_file):
    file = matrix_file(expm(STRESS * 0.1).T)
    assert "--lagged" in refusal("analyze", file)
    found = analyzed(file, "--lagged", "0,1", "--transpose")
    np.testing.assert_allclose(found["drift"], STRESS, atol=1e-9)
    text = printed("analyze", file, "--lagged", "0.1", "--transpose")
    assert found["caveats"][0] in " ".join(text.split())


def test_names_may_hold_commas_and_equals_signs(analyzed, matrix_file):
    file = matrix_file('"x=1","sad, tired",z\n-1,0,0\n1,-1,0\n0,1,-1')
    at = analyzed(
        file,
        "--cause",
        "x=1",
        "--outcome",
        "z",
        "--mediators",
        "sad, tired",
        "--pulse",
        "x=1",
        "--press",
        "x=1=3",
    )["at"][0]
    assert (at["path"]["mediators"], at["pulse"]["value"], at["press"]["value"]) == (["sad, tired"], 1, 3)


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        (["--dt", "soon"], "Value 1 of --dt"),
        (["--dt", "1,,2"], "Value 2 of --dt is blank"),
        (["--dt", "nan"], "not a number"),
        (["--dt", "-1"], "cannot be negative"),
        (["--dt", "1,000"], "two ways"),
        (["--dt", "1,5 h"], "two ways"),
        (["--dt", "1," * 1000 + "1"], "at most 1,000"),
        (["--until", "0"], "end of the range"),
        (["--cause", "Stress"], "both --cause and --outcome"),
        (["--mediators", "Stress"], "both --cause and --outcome"),
        (["--cause", "Stress", "--outcome", "Anxiety", "--mediators", "Stress"], "cannot be a mediator"),
        (["--pulse", "Joy"], "no variable “Joy”"),
        (["--press", "Stress=much"], "The value of --press"),
        (["--press", "Stress", "--press", "Anxiety"], "Give it once"),
        (["--transpose"], "An example is a drift matrix"),
        (["--time-unit", "ages"], "not a time unit"),
    ],
)
def test_bad_options(argv, message, refusal):
    assert message in refusal("analyze", "example:stress", *argv)


@pytest.mark.parametrize(
    "content", ["", "1,2,3\n4,5,6", "-1,x\n0,-1", "-1,nan\n0,-1", "-1,1e99\n0,-1", "a,a\n-1,0\n0,-1"]
)
def test_bad_files(content, refusal, matrix_file):
    assert refusal("analyze", matrix_file(content)).startswith("ctdash: ")


def test_a_missing_file_or_example(refusal, tmp_path):
    assert "Cannot read" in refusal("analyze", tmp_path / "absent.csv")
    assert "Choose from: stress" in refusal("analyze", "example:absent")


def test_overflow_prints_no_partial_result(refusal, matrix_file):
    assert "At Δt = 1000" in refusal("analyze", matrix_file([[5, 1], [1, 5]]), "--dt", "1,1000")


def test_intervals_may_name_their_units(analyzed):
    found = analyzed("example:stress", "--dt", "30 mins,1h30,2", "--dt", "1 d", "--until", "2 hrs")
    assert [each["dt"] for each in found["at"]] == [0.5, 1.5, 2, 24]
