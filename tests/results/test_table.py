import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctdash.analysis.bands import Band, Estimated
from ctdash.cli.layout import as_text
from ctdash.results.description import Text, as_json
from ctdash.results.rounding import number_cells
from ctdash.results.table import Table, matrix_table


def number(text):
    return float(text.replace("−", "-"))


@given(st.floats(-1e4, 1e4), st.floats(1e-5, 1e3), st.floats(0, 1), st.floats(-1e4, 1e4))
def test_rounding_moves_a_number_by_little_of_its_interval_whatever_stands_beside_it(
    lower, width, share, other
):
    value, upper = lower + share * width, lower + width
    [alone] = number_cells(np.array([value]), Band(np.array([lower]), np.array([upper])))
    shown = [number(text) for text in (alone.value, alone.lower, alone.upper)]
    assert shown == pytest.approx([value, lower, upper], abs=0.051 * width)
    band = Band(np.array([lower, other - 1]), np.array([upper, other + 1]))
    assert number_cells(np.array([value, other]), band)[0] == alone


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ([1.23456, -0.5, 3e-17], ["1.235", "−0.500", "0.000"]),
        ([2, 0, math.inf, math.nan], ["2", "0", "∞", "–"]),
        ([0.00123456, 0.002], ["0.00123", "0.00200"]),
    ],
)
def test_numbers_without_intervals_share_their_decimals(values, texts):
    assert [cell.text for cell in number_cells(np.array(values, float))] == texts


def test_a_number_that_is_the_same_in_every_draw_has_no_interval():
    values = np.array([-1, 0.81814, 2e-17, 0.004])
    band = Band(values - [0, 1e-15, 1e-16, 0.5], values + np.array([0, 1e-15, 1e-16, 0.5]))
    assert [cell.text for cell in number_cells(values, band)] == ["−1", "0.818", "0", "0.0 [−0.5, 0.5]"]


def test_a_matrix_is_printed_with_its_causes_in_columns():
    drift = np.array([[-1.0, 0], [3, -2]])
    text = as_text([matrix_table("Drift", ["a", "b"], drift, Band(drift - 5, drift + 5))])
    lines = [" ".join(line.split()) for line in text.splitlines()]
    assert lines[1:4] == ["to \\ from a b", "a -1 0", "b 3 -2"]
    assert lines[-1] == "b -2 to 8 -7 to 3"


def test_wide_letters_keep_the_columns_in_line_and_empty_parts_vanish():
    table = Table("T", {"name": ["不安", "sad"], "n": [1, 22]})
    assert as_text([Text([""], "Nothing"), table, Table("Empty", {"n": []})]).splitlines() == [
        "T",
        "  name   n",
        "  不安   1",
        "  sad   22",
    ]


def test_json_has_no_infinity_and_keeps_full_precision():
    estimate = Estimated(np.array([-np.inf]), np.array([np.nan]), np.array([1 / 3]))
    text = json.dumps(as_json({"x": (estimate, np.int64(2), np.True_)}), allow_nan=False)
    assert json.loads(text) == {"x": [{"value": [1 / 3], "lower": [None], "upper": [None]}, 2, True]}
