"""Items that are asked once a day, and copied onto each row of that day."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ctdash
from ctdash import InputError
from ctdash.cli import main
from ctdash.readers.data import DataChoices, to_series

DIARY = Path(__file__).parent / "diaries" / "diary_daily_item.csv"
PUBLIC = Path(__file__).parents[4] / "shared" / "data"
ITEMS = ("worry", "tension", "tired")


def diary(first_hour=9, persons=1, days=14, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.MultiIndex.from_product(
        [range(persons), range(1, days + 1), range(1, 6)], names=["id", "day", "beep"]
    ).to_frame(index=False)
    hours = 24 * frame.day + first_hour + 3 * (frame.beep - 1) + rng.uniform(0, 1, len(frame))
    return frame.assign(
        hours=hours,
        since_joining=hours - 5 * frame.id,
        count=5 * frame.day + frame.beep,
        stamp=pd.Timestamp("2024-05-01") + pd.to_timedelta(hours, "h"),
        worry=rng.integers(0, 101, len(frame)),
        sleep=np.repeat(rng.integers(0, 101, persons * days), 5).astype(float),
    )


def sleep(frame, time="stamp", **choices):
    return to_series(frame, DataChoices(time, ("worry", "sleep"), "id", **choices)).values[:, 1]


@pytest.mark.parametrize("persons", [1, 6])
@pytest.mark.parametrize("first_hour", [9, 14])
@pytest.mark.parametrize(
    "time",
    [
        {"time": "stamp"},
        {"time": "hours"},
        {"time": "since_joining", "time_unit": "hours"},
        {"time": "count"},
        {"time": ("day", "beep"), "beep_hours": 3},
        {"time": (), "row_order": True},
    ],
)
def test_the_first_row_of_a_day_keeps_the_answer(time, first_hour, persons):
    frame = diary(first_hour, persons)
    np.testing.assert_array_equal(sleep(frame, **time), frame.sleep.where(frame.beep == 1))


def test_copies_with_gaps_and_a_correction():
    frame = diary()
    frame.loc[[0, 1, 12, 20, 44], "sleep"] = np.nan
    expected = frame.sleep.mask(frame.duplicated(["day", "sleep"]))
    frame.loc[33:34, "sleep"] += 1
    expected[33] = frame.sleep[33]
    np.testing.assert_array_equal(sleep(frame), expected)


def test_an_evening_answer_that_is_carried_forward():
    frame = diary()
    asked = frame.sleep.where(frame.beep == 5)
    np.testing.assert_array_equal(sleep(frame.assign(sleep=asked.ffill())), asked)
    np.testing.assert_array_equal(sleep(frame.assign(sleep=asked)), asked)


def test_the_user_says_when_it_is_asked():
    frame = diary()
    np.testing.assert_array_equal(sleep(frame, daily={"Sleep": "last"}), frame.sleep.where(frame.beep == 5))
    np.testing.assert_array_equal(sleep(frame, daily={"rest": "all"}, rename={"sleep": "rest"}), frame.sleep)
    np.testing.assert_array_equal(
        sleep(frame.assign(sleep=frame.worry), daily={"sleep": "last"}), frame.worry
    )
    with pytest.raises(InputError, match="first, last or all"):
        sleep(frame, daily={"sleep": "evening"})
    with pytest.raises(InputError, match="Did you mean “sleep”"):
        sleep(frame, daily={"slep": "last"})


def test_rows_with_only_a_copy_are_counted():
    series = to_series(diary(), DataChoices("stamp", "sleep"))
    assert (len(series.times), series.left_out) == (14, (("only a copy of the day’s answer", 56),))


@pytest.mark.parametrize("time", ["stamp", "count"])
@pytest.mark.parametrize("persons", [1, 20])
def test_an_item_that_seldom_changes_keeps_its_answers(time, persons):
    for seed in range(30):
        frame, rng = diary(persons=persons, seed=seed), np.random.default_rng(seed)
        is_rare = rng.random(len(frame)) < 0.05
        for values in (1.0 + is_rare, np.cumsum(is_rare) % 2, np.ones(len(frame))):
            np.testing.assert_array_equal(sleep(frame.assign(sleep=values), time), values)


@pytest.mark.skipif(not PUBLIC.exists(), reason="The public data sets are absent.")
@pytest.mark.parametrize("study", ["bringmann", "fisher", "rowland"])
def test_no_real_momentary_item_is_daily(study):
    frame = ctdash.read_data(PUBLIC / "diaries" / f"{study}.csv")
    for _, rows in [("all", frame), *frame.groupby("id")]:
        assert to_series(rows, DataChoices("hours", frame.columns[3:], "id")).daily == ()


@pytest.mark.skipif(not PUBLIC.exists(), reason="The public data sets are absent.")
def test_real_morning_and_evening_items():
    choices = DataChoices(("date", "resptime_s"), ("mood_down", "mor_qualsleep", "evn_niceday"))
    series = to_series(ctdash.read_data(PUBLIC / "ESMdata.csv"), choices)
    assert series.daily == (("mor_qualsleep", "first"), ("evn_niceday", "last"))


def test_copies_give_no_links_in_a_fit_a_forecast_or_a_refit():
    frame = pd.read_csv(DIARY)
    by_hand = frame.assign(tired=frame.tired.mask(frame.time.str[:10].duplicated()))
    fit, expected = ctdash.fit(frame, "time", ITEMS), ctdash.fit(by_hand, "time", ITEMS)
    np.testing.assert_array_equal(fit.model.drift, expected.model.drift)
    assert fit.verdict.says_little and any("one answer a day (30 in all)" in note for note in fit.notes)
    # Two days are too few to tell by, so the fit has to remember.
    np.testing.assert_array_equal(fit.predict(frame[:12]).mean, expected.predict(by_hand[:12]).mean)
    earlier = ctdash.fit(frame[:120], "time", ITEMS).model
    np.testing.assert_array_equal(ctdash.refit(earlier, frame).fit.model.drift, fit.model.drift)


def test_the_command_line(capsys):
    main(["fit", str(DIARY), "--time", "time", "--variables", ",".join(ITEMS), "--daily", "tired=last"])
    assert "day’s last report" in " ".join("".join(capsys.readouterr()).split())
