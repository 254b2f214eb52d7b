import numpy as np

from ctdash.results.rounding import Cell
from ctdash.results.table import Table


def test_a_share_can_be_all_or_none_but_a_chance_cannot():
    values = np.array([0, 0.5, 1])
    table = Table("", {"share": values, "chance": values}, shares=["share"], chances=["chance"])
    assert [cell.text for cell in table.cells("share")] == ["0%", "50%", "100%"]
    assert [cell.text for cell in table.cells("chance")] == ["under 1%", "50%", "over 99%"]


def test_a_worded_column_keeps_its_numbers_and_its_words_follow_their_rows():
    words = [Cell("30 min"), Cell("3 h", span="2 h or later")]
    table = Table("", {"variable": ["a", "b"], "time": [0.5, 3.0]}, worded={"time": words})
    assert table.to_frame()["time"].tolist() == [0.5, 3]
    (time,) = table.where("variable", "b", "").shown()
    assert time.has_intervals
    assert [cell.text for cell in time.cells] == ["3 h [2 h or later]"]
