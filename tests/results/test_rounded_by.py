import numpy as np

from ctdash.analysis.bands import Band
from ctdash.model.numbers import signed_within
from ctdash.results.rounding import Cell
from ctdash.results.table import Table


def test_a_column_takes_its_decimals_from_an_interval_that_it_does_not_show():
    band = Band(np.array([0, 0, 0]), np.array([30, 3, 0.3]))
    columns = {"side": ["a", "b", "b"], "mean": np.full(3, 51.234)}
    table = Table("Means", columns, rounded_by={"mean": band})
    assert table.shown()[-1].cells == [Cell("51"), Cell("51.2"), Cell("51.23")]
    assert table.where("side", "b", "B").shown()[-1].cells == [Cell("51.2"), Cell("51.23")]


def test_only_a_number_that_reads_as_positive_gets_a_plus():
    assert [signed_within(value, -1, 1) for value in (0.52, -0.52, 1e-9)] == ["+0.5", "−0.5", "0.0"]
