"""What a reader fills in or passes over, it says."""

from pathlib import Path

import pytest

from ctdash.readers.data import read_data


@pytest.mark.parametrize(
    ("content", "row"),
    [
        (b"t,a,b\n0,1,2\n1,3\n2,4,5\n", 3),
        (b"t,a,b\n0,1,\n\n1,3,4\n2,4", 5),
        (b't,a,b\n0,"x,\ny",2\n1,z\n2,z,5\n', 3),
        (b"t a b\n0 1 2\n1 3\n2 4 5\n", 3),
    ],
)
def test_a_row_with_too_few_cells_is_noted(content, row):
    (note,) = read_data(content).attrs["notes"]
    assert note.startswith(f"Row {row} is the first with fewer cells")


@pytest.mark.parametrize(
    "content", [b"t,a,b\n0,1,\n\n1,3,NA\n2,4,5\n", b"t\ta\tb\n0\t1\t2\n1\t3\t\n", b"t,a,b,\n0,1,2\n1,3,4\n"]
)
def test_empty_cells_are_not_too_few(content):
    assert read_data(content).attrs["notes"] == ()


def test_a_list_column_is_noted():
    frame = read_data(Path(__file__).with_name("listed.rds"))
    assert list(frame.columns) == ["time"]
    assert frame.attrs["notes"] == ("Columns that are not one plain value a row were skipped: “tags”.",)
