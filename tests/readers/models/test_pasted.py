import pytest

from ctdash.model import InputError
from ctdash.readers import read_cells


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("", []),
        ("0,5", [["0,5"]]),
        ("Low mood\r\n", [["Low mood"]]),
        ("-1,5\t0\r\n2\t-3\r\n", [["-1,5", "0"], ["2", "-3"]]),
        ("\tA\nA\t\n", [["", "A"], ["A", ""]]),
        ('"a\tb"\t1', [["a\tb", "1"]]),
        ("-1,5\n0,25\n2\n", [["-1,5"], ["0,25"], ["2"]]),
        ("Item 1\n0,5\n\n1,25", [["Item 1"], ["0,5"], [""], ["1,25"]]),
        ("-1.5,0\n2,-3", [["-1.5", "0"], ["2", "-3"]]),
        ("-1,5;0\n2;-3", [["-1,5", "0"], ["2", "-3"]]),
        ("-1.5   0\n 2    -3", [["-1.5", "0"], ["2", "-3"]]),
    ],
)
def test_blocks(text, cells):
    assert read_cells(text) == cells


@pytest.mark.parametrize("text", ["1\n" * 1000, "1\t" * 1000], ids=["long", "wide"])
def test_a_huge_block_is_refused(text):
    with pytest.raises(InputError, match="too large"):
        read_cells(text)
