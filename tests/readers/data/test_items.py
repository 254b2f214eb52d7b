"""Which columns are proposed as items, and answers in words."""

from pathlib import Path

import pandas as pd
import pytest

from ctdash import InputError, read_data
from ctdash.readers.data import DataChoices, propose, to_series
from ctdash.readers.data.choices import UnorderedAnswersError

DIARIES = Path(__file__).parent / "diaries"
MOODS = ("awful", "bad", "meh", "good", "rad")


@pytest.mark.parametrize(
    ("separator", "inner"), [(",", " | "), (",", "|"), (",", ";"), (";", ", "), ("|", ";")]
)
def test_a_list_in_a_cell_does_not_split_it(separator, inner):
    text = (DIARIES / "diary_mood_and_activities.csv").read_text()
    frame = read_data(text.replace(" | ", "+").replace(",", separator).replace("+", inner).encode())
    assert frame.columns.tolist() == ["full_date", "time", "mood", "activities"]
    assert (len(frame), frame.activities.iloc[0]) == (60, f"work{inner}reading")


def test_the_order_of_moods_is_proposed():
    frame = read_data(DIARIES / "diary_mood_and_activities.csv")
    assert propose(frame) == DataChoices(("full_date", "time"), "mood")
    with pytest.raises(UnorderedAnswersError) as asked:
        to_series(frame, propose(frame))
    assert asked.value.order == MOODS


def test_two_answers_may_tie():
    frame = pd.DataFrame({"t": range(20), "mood": MOODS * 4})
    series = to_series(frame, DataChoices("t", "mood", answers=["awful = Bad", "meh", "good = rad"]))
    assert (series.values[:5, 0].tolist(), series.scale_ends) == ([1, 1, 2, 3, 3], ((1, 3),))
    with pytest.raises(InputError, match="“meh” has two places"):
        to_series(frame, DataChoices("t", "mood", answers=["awful = bad", "meh", "meh = good = rad"]))
