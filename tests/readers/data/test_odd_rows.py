"""Slips are found and named, and nothing else is touched."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ctdash import InputError, read_data
from ctdash.readers.data import DataChoices, propose, split_series, to_series

PUBLIC = Path(__file__).parents[4] / "shared" / "data"
ITEMS = ["worry", "tension", "cheerful"]
needs_data = pytest.mark.skipif(not PUBLIC.exists(), reason="The public data sets are absent.")


def diary(kind="clean"):
    return read_data(Path(__file__).with_name("diaries") / f"diary_{kind}.csv")


def read(frame, **choices):
    return to_series(frame, DataChoices("timestamp", ITEMS, **choices))


def found(series):
    return [(odd.kind, odd.row) for odd in series.odd]


def at(times, **choices):
    return to_series(
        pd.DataFrame({"t": times, "y": np.arange(len(times)) % 5}), DataChoices("t", "y", **choices)
    )


def scored(values, others=(), **choices):
    frame = pd.DataFrame(
        {"t": range(len(values)), "y": values, "z": 1, **dict(zip("abc", others, strict=False))}
    )
    return to_series(frame, DataChoices("t", ("y", "z"), **choices))


def assert_same(series, expected):
    for field in ("times", "values", "dates", "zero", "scale_ends"):
        np.testing.assert_array_equal(getattr(series, field), getattr(expected, field))


def test_dates_and_zero():
    whole, later = read(diary()), read(diary().iloc[40:])
    assert whole.odd == whole.notes == whole.left_out == ()
    np.testing.assert_array_equal(whole.dates, pd.to_datetime(diary()["timestamp"]))
    np.testing.assert_allclose((whole.times + whole.zero)[40:], later.times + later.zero, rtol=1e-14)
    assert whole.rows(slice(40, None)).dates.tolist() == later.dates.tolist()
    assert (at([3, 4]).zero, at([3, 4]).dates) == (0, None)


@pytest.mark.parametrize("unit", ["seconds", "hours", "years"])
def test_a_repeated_answer(unit):
    series = read(diary("answered_twice"), time_unit=unit)
    assert_same(series, read(diary(), time_unit=unit))
    assert series.left_out == (("a repeated answer", 1),)
    assert series.notes[0].startswith("Row 43 (“2024-04-11 10:00:50”) comes only")
    assert "after row 42" in series.notes[0]


@pytest.mark.parametrize("year", ["1970", "2042", "2023", "2025", "0224"])
@pytest.mark.parametrize("sort", [False, True])
def test_a_stray_date(year, sort):
    frame = diary().iloc[:100].copy()
    frame.loc[72, "timestamp"] = year + frame.loc[72, "timestamp"][4:]
    series = read(frame.sort_values("timestamp") if sort else frame)
    assert_same(series, read(frame.drop(72)))
    assert series.left_out == (("a stray date", 1),)
    assert f"Row 72 (“{year}-04-19 15:26:00”)" in series.notes[0]


def test_an_epoch_of_zero_is_a_stray_date():
    seconds = 1711888200 + 7200 * np.arange(30)
    seconds[4] = 0
    assert found(at(seconds)) == [("date", 4)]


@pytest.mark.parametrize("factor", [1, 0.01, 1000])
def test_a_mistyped_score(factor):
    frame, expected = diary("typo_555"), diary()[ITEMS].astype(float)
    frame[ITEMS] *= factor
    expected.loc[72, "worry"] = np.nan
    series = read(frame)
    np.testing.assert_array_equal(series.values, expected * factor)
    assert (series.left_out, found(series)) == ((), [("score", 72)])
    assert f"“worry”, row 72: “{555 * factor:g}" in series.notes[0]


@pytest.mark.parametrize("typo", [77, 33, 66, 45, 777])
@pytest.mark.parametrize("pattern", [[1, 2, 3, 4, 5, 6, 7], [1, 1, 1, 1, 2, 3, 6]])
def test_a_slip_on_a_seven_point_scale(typo, pattern):
    series = scored([*pattern * 6, typo])
    assert np.isnan(series.values[-1, 0]) and str(typo) in series.notes[0]
    assert series.scale_ends[0] == (1, 7)


def test_a_typo_does_not_hide_a_code():
    series = scored([*range(20, 80), 555, *[999] * 9])
    assert found(series) == [("score", 60)] and np.nanmax(series.values) == 79


def test_a_stated_scale():
    values = [1, 2, 3, 4, 5] * 8 + [6]
    assert scored(values).odd == scored([*values, 555], scales={"y": None}).odd == ()
    assert "row 40: “6” is outside the scale of 1 to 5" in scored(values, scales={"Y": (1, 5)}).notes[0]
    with pytest.raises(InputError, match=r"16 more values are outside the scale of 1 to 3.*--scale"):
        scored(values, scales={"y": (1, 3)})


def several():
    frame = diary("answered_twice")
    frame.loc[[20, 90], "timestamp"] = "1970-01-01 01:00:00"
    frame.loc[100, "timestamp"] = "2042" + frame.loc[100, "timestamp"][4:]
    frame.loc[[30, 31, 60], "worry"] = [555, 444, 5050]
    frame.loc[111, "timestamp"] = frame.loc[110, "timestamp"]
    frame.loc[121, "timestamp"] = frame.loc[120, "timestamp"][:-2] + "09"
    return frame


SEVERAL = {20: "date", 30: "score", 31: "score", 43: "repeat", 60: "score", 90: "date", 100: "date", 111: "repeat", 121: "repeat"}  # fmt: skip


def test_several_in_one_file_and_keeping_them():
    frame = several()
    series = read(frame)
    assert found(series) == [(kind, row) for row, kind in SEVERAL.items()]
    assert dict(series.left_out) == {"a stray date": 3, "a repeated answer": 3}
    some = read(frame, keep_odd=[30, 111])
    assert [odd.row for odd in some.odd if odd.kept] == [30, 111]
    assert (len(some.times), np.nanmax(some.values)) == (len(series.times) + 1, 555)
    every = read(frame, keep_odd=True)
    assert (len(every.times), every.left_out, np.isnan(every.values).any()) == (len(frame), (), False)
    assert {odd.row for odd in every.odd} >= set(SEVERAL) and "kept" in every.notes[0]


def test_each_person_is_judged_alone_and_gets_their_own_notes():
    earlier = diary().assign(id="a", timestamp=lambda frame: "2012" + frame["timestamp"].str[4:])
    frame = pd.concat([earlier.set_axis(earlier.index + 1000), several().assign(id="b")])
    series = read(frame, id="id")
    assert [odd.row for odd in series.odd] == list(SEVERAL)
    assert [len(one.notes) for one in series.each_person()] == [0, len(SEVERAL)]
    parts = split_series(frame, DataChoices("timestamp", ITEMS, "id"), "id")
    assert [len(part.odd) for part in parts.values()] == [0, len(SEVERAL)]


def test_frequent_ties_are_still_refused():
    with pytest.raises(InputError, match="choose the person column"):
        read(pd.concat([diary(), diary().assign(worry=1)]))


def test_a_row_with_only_a_typo_is_counted():
    series = to_series(diary("typo_555"), DataChoices("timestamp", "worry"))
    assert (series.left_out, found(series)) == ((("a mistyped score and no other", 1),), [("score", 72)])


def test_a_long_list_is_summed_up():
    series = scored([1, 2, 3] * 100 + [6] * 25, scales={"y": (1, 5)})
    assert len(series.odd) == 25 and series.notes[-1].endswith("5 left out, and 0 kept.")
    assert series.other_notes == ()


@pytest.mark.parametrize("n", [12, 30, 120, 1500])
def test_random_moments_are_not_repeats(n):
    rng = np.random.default_rng(n)
    frame = pd.DataFrame({"t": rng.exponential(size=(200, n)).cumsum(axis=1).ravel(), "y": 1})
    assert to_series(frame.assign(id=np.repeat(range(200), n)), DataChoices("t", "y", "id")).odd == ()


@pytest.mark.parametrize("last_burst", [1, 3, 40])
@pytest.mark.parametrize("dated", [False, True])
def test_bursts_months_apart(last_burst, dated):
    hours = np.concatenate([4 * np.arange(40), 24 * 180 + 4 * np.arange(last_burst)])
    assert at(pd.Timestamp("2024-01-01") + pd.to_timedelta(hours, "h") if dated else hours).odd == ()


def test_a_panel_whose_persons_start_years_apart():
    starts = pd.to_datetime(["1985-01-01", *["2020-01-01"] * 20])
    rows = [
        (k, start + pd.Timedelta(days=7 * wave), wave) for k, start in enumerate(starts) for wave in range(3)
    ]
    frame, choices = pd.DataFrame(rows, columns=["id", "t", "y"]), DataChoices("t", "y", "id")
    assert to_series(frame, choices).odd == ()
    frame.loc[10, "t"] = pd.Timestamp("2202-01-08")
    assert found(to_series(frame, choices)) == [("date", 10)]


@pytest.mark.parametrize("high", [30, 85, 100])
@pytest.mark.parametrize("low", [[0], [0, 0, 0, 1, 2, 5], [0, 0, 1, 3, 10], [0, 2, 5, 9, 14]])
def test_one_true_high_score_of_a_low_item(low, high):
    values = [*low * 12, high]
    for others in ([], [np.resize([5, 40, 62, 95], len(values))]):
        series = scored(values, others)
        assert (series.values[:, 0].tolist(), series.notes, series.scale_ends[0]) == (values, (), (0, 100))


@pytest.mark.parametrize("high", [77, 99])
def test_a_high_score_is_no_code_among_sliders(high):
    values = [0, 0, 1, 4] * 10 + [high]
    assert scored(values, [np.resize([5, 40, 62, 95], 41)]).values[-1, 0] == high


@pytest.mark.parametrize("draw", ["standard_normal", "exponential", "lognormal"])
def test_unbounded_values_stay(draw):
    rng = np.random.default_rng(1)
    assert not any(scored(getattr(rng, draw)(size=60)).odd for _ in range(100))


@needs_data
@pytest.mark.parametrize("study", ["bringmann", "fisher", "rowland"])
def test_real_diaries_stay_whole(study):
    frame = read_data(PUBLIC / "diaries" / f"{study}.csv")
    choices = DataChoices("hours", frame.columns[3:], "id")
    for part in [frame, *(rows for _, rows in frame.groupby("id"))]:
        series = to_series(part, replace(choices, time_unit="hours"))
        np.testing.assert_array_equal(series.values, part.iloc[:, 3:])
        assert set(series.scale_ends) == {(1, 7) if study == "bringmann" else (0, 100)}


@needs_data
@pytest.mark.parametrize("name", ["ESMdata.csv", "anomauth_long.csv", "anomauth_wide.csv"])
def test_the_papers_data_stay_whole(name):
    frame = read_data(PUBLIC / name)
    assert to_series(frame, propose(frame)).odd == ()


def test_one_person_out_of_a_study_keeps_both_periods():
    index = pd.MultiIndex.from_product([range(60), (0, 1), range(1, 7), range(1, 6)])
    frame = index.to_frame(index=False, name=["who", "period", "day", "beep"])
    frame["worry"] = np.random.default_rng(0).integers(1, 8, len(frame))
    series = to_series(frame, DataChoices(("day", "beep"), ["worry"], beep_hours=2, where="who", keep=["7"]))
    assert series.values[:, 0].tolist() == frame.worry[frame.who == 7].tolist()
