import numpy as np
import pytest

from ctdash import InputError
from ctdash.model.arrays import as_intervals


@pytest.mark.parametrize(("dts", "expected"), [(0.5, [0.5]), (range(3), [0, 1, 2]), ((1, 1, 2), [1, 1, 2])])
def test_intervals_become_a_flat_array(dts, expected):
    assert as_intervals(dts).tolist() == expected


@pytest.mark.parametrize(
    ("dts", "message"),
    [
        ([], "between 1 and 20,000"),
        (np.arange(20_001), "between 1 and 20,000"),
        ([[1, 2]], "flat list"),
        ([-1, 2], "not -1"),
        ([0, np.nan, 2], "not nan"),
        (np.inf, "not inf"),
        ([2, 1], "increasing order"),
        ("soon", "only real numbers"),
    ],
)
def test_bad_intervals_are_refused(dts, message):
    with pytest.raises(InputError, match=message):
        as_intervals(dts)
