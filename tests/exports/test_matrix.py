import csv
import re

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from ctdash.examples import EXAMPLES, example
from ctdash.exports.matrix import matrix_csv
from ctdash.model import InputError, Model
from ctdash.readers import read_bytes

AWKWARD = [
    *("=1+1", "'=1+1", "'a", "+1", "-1", "@x", "0", "1", "2", "0.5", "1e3", "007", "1,250", "NA", "a", "A"),
    *(
        "a,b",
        "a;b",
        "a|b",
        'a"b',
        '"',
        "a b",
        "[1,]",
        "[,1]",
        "to \\ from",
        "from",
        "---",
        "V1",
        "Ärger",
        "#",
    ),
]


def assert_reads_back(model, encoding="utf-8"):
    again = read_bytes(matrix_csv(model).encode(encoding)).to_model(drift=True)
    assert again.variables == model.variables
    assert again.drift.tolist() == model.drift.tolist()


def test_the_layout():
    rows = list(csv.reader(matrix_csv(Model([[-1, 0.1 + 0.2], [0, -2]], ["A", "B"])).splitlines()))
    assert rows == [["to \\ from", "A", "B"], ["A", "-1.0", "0.30000000000000004"], ["B", "0.0", "-2.0"]]


@pytest.mark.parametrize("name", ["=1+1", "+1", "-A1", "@SUM(A1)"])
def test_a_name_is_never_a_formula(name):
    header, row = csv.reader(matrix_csv(Model([[-1]], [name])).splitlines())
    assert header[1] == row[0] == f"'{name}"


@pytest.mark.parametrize("key", EXAMPLES)
def test_examples_read_back(key):
    assert_reads_back(example(key), "utf-8-sig")


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_names_read_back(name):
    assert_reads_back(Model([[-1]], [name]))


def test_the_largest_model_reads_back():
    assert_reads_back(Model(np.random.default_rng(0).normal(size=(100, 100))))


@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from(AWKWARD) | st.text(min_size=1, max_size=6), min_size=1, max_size=4, unique=True),
    st.lists(st.floats(-1e9, 1e9) | st.sampled_from([0, 1, 1.125]), min_size=16, max_size=16),
)
def test_any_model_reads_back(names, values):
    try:
        model = Model(np.reshape(values, (4, 4))[: len(names), : len(names)], names)
    except InputError:
        assume(False)
    # R's labels for unnamed rows and columns are not read as names.
    assume(not any(re.fullmatch(r"\[\d*,\d*\]", name) for name in model.variables))
    assert_reads_back(model)
