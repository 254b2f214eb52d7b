"""Which columns are proposed as items, and answers in words."""

from pathlib import Path

import numpy as np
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


def diary(persons):
    """With skipped prompts, and an item that follows the time of day as closely as real ones do."""
    rng = np.random.default_rng(0)
    frame = pd.MultiIndex.from_product([range(persons), range(28), range(4)], names=["id", "day", "beep"])
    frame = frame.to_frame(index=False).sample(frac=0.8, random_state=0).sort_index()
    hours = 24 * frame.day + 9 + 4 * frame.beep + rng.uniform(0, 2, len(frame))
    return frame.assign(
        hours=hours,
        stamp=pd.Timestamp("2024-05-06") + pd.to_timedelta(hours, "h"),
        worry=rng.normal(50, 12, len(frame)).round(),
        sleepy=(30 + 12 * frame.beep + rng.normal(0, 10, len(frame))).round(),
        slept=rng.integers(0, 101, (persons, 28))[frame.id, frame.day],
    )


@pytest.mark.parametrize("persons", [1, 5])
@pytest.mark.parametrize("time", [["stamp"], ["hours"], ["day", "beep"]])
@pytest.mark.parametrize(
    "column",
    [
        lambda frame: frame.beep + 1,
        lambda frame: frame.beep // 2,
        lambda frame: np.cos(frame.beep),
        lambda frame: (frame.hours % 24).round(),
    ],
)
def test_what_follows_the_schedule_is_no_item(column, time, persons):
    frame = diary(persons)
    frame = frame[["id", *time, "worry", "sleepy", "slept"]].assign(extra=column(frame))
    assert propose(frame).variables == ("worry", "sleepy", "slept")


def test_nor_is_the_weekday_the_interval_or_the_wave():
    frame = diary(1)
    frame = frame.assign(dow=frame.day % 7 + 1, waited=frame.hours.diff().round())
    assert propose(frame[["stamp", "worry", "sleepy", "dow", "waited"]]).variables == ("worry", "sleepy")
    panel = diary(40).query("day == 0").rename(columns={"beep": "wave"})
    assert propose(panel[["id", "wave", "worry"]].assign(arm=panel.wave % 2)).variables == ("worry",)


def test_nor_is_where_a_slider_started():
    frame = read_data(DIARIES / "diary_slider_start.csv")
    assert propose(frame).variables == ("worry", "tension")
    frame = frame.assign(
        worry_slider_initial=frame.worry.shift(), tension_slider_initial=frame.tension_slider_initial % 7
    )
    assert propose(frame).variables == ("worry", "tension")
    frame = frame.assign(worry_about_work=frame.tension[::-1].to_numpy() ** 3 // 10000)
    assert propose(frame).variables == ("worry", "tension", "worry_about_work")


def test_a_name_alone_does_not_rule_out_a_count():
    frame = diary(1)
    frame = frame[["stamp", "worry"]].assign(
        **{"number of drinks": frame.sleepy % 5, "row number": range(len(frame))}
    )
    assert propose(frame).variables == ("worry", "number of drinks")
