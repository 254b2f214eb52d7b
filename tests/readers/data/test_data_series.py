import json
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctdash import InputError, read_data
from ctdash.readers.data import (
    AmbiguousDatesError,
    Column,
    DataChoices,
    as_long,
    columns,
    propose,
    split_series,
    to_series,
)

PUBLIC = Path(__file__).parents[4] / "shared" / "data"


def table(*lines):
    return read_data("\n".join(lines).encode())


def times(*cells, **choices):
    frame = pd.DataFrame([cell.split("|") for cell in cells])
    return to_series(frame.assign(y=1), DataChoices(list(frame.columns), "y", **choices)).times.tolist()


def item(values, **choices):
    frame = pd.DataFrame({"t": range(len(values)), "y": values, "other": 1})
    return to_series(frame, DataChoices("t", ("y", "other"), **choices))


@pytest.mark.parametrize(
    "cells",
    [
        ("2024-03-12 23:00", "2024-03-13T00:30:00.000"),
        ("12/03/24 23:00", "13/03/24 0:30"),
        ("3/12/2024 11:00 PM", "3/13/2024 12:30 a.m."),
        ("Tue, 12 Mar 2024 23:00:00", "March 13, 2024 at 12:30 AM"),
        ("12.03.2024|23:00", "13.03.2024|00:30"),
        ("23:00|20240312", "00:30|20240313"),
        ("202403122300", "202403130030"),
        ("1710284400", "1710289800"),
        ("1710284400000", "1710289800000"),
        ("2024-03-31 01:30 CET", "2024-03-31 04:00 CEST"),
        ("2024-03-31T01:30+01:00", "2024-03-31T02:00Z"),
        ("2024-11-03 01:45 -0400", "2024-11-03 02:15 GMT-5"),
        ("2024-03-31 01:30 Europe/Paris", "2024-03-31 04:00 Europe/Paris"),
        ("2024-03-12 10:00 IST", "2024-03-12 11:30 IST"),
        ("1|23:00", "2|00:30"),
        ("0", "1,5"),
    ],
)
def test_an_hour_and_a_half(cells):
    assert times(*cells) == [0, 1.5]


@given(
    st.lists(
        st.datetimes(datetime(1970, 1, 1), datetime(2060, 1, 1)),
        min_size=1,
        max_size=6,
        unique_by=datetime.date,
    ),
    st.sampled_from(["%Y-%m-%d %H:%M:%S.%f", "%d/%m/%y %I:%M:%S.%f %p", "%d %B %Y %H:%M:%S.%f"]),
)
def test_timestamps_agree_with_python(moments, layout):
    expected = [(moment - min(moments)).total_seconds() for moment in sorted(moments)]
    found = times(*(moment.strftime(layout) for moment in moments), dates="day-first", time_unit="s")
    assert found == pytest.approx(expected, abs=1e-5)


def test_dates_that_fit_both_ways_are_asked_about():
    with pytest.raises(AmbiguousDatesError, match=r"--dates.*dates="):
        times("01/02/2024", "01/03/2024")
    with pytest.raises(AmbiguousDatesError, match="start with the year"):
        times("24-03-01", "24-03-02", "24-03-03")
    assert times("01/02/2024", "01/03/2024", dates="day-first", time_unit="days") == [0, 29]
    assert times("01/02/2024", "01/03/2024", dates="month-first", time_unit="days") == [0, 1]
    assert times("01/01/2023", "01/01/2024", time_unit="days") == [0, 365]


def test_day_and_beep():
    assert times("1|1", "1|3", "2|2", beep_hours=1.5) == [0, 3, 25.5]
    assert times("2024-03-01|1", "2024-03-02|2", beep_hours=2) == [0, 26]
    with pytest.raises(InputError, match="a day or more"):
        times("1|1", "1|10", beep_hours=3)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (("13/01/2024", "01/14/2024"), "row 1: “01/14/2024” is no date"),
        (("2024-02-28", "2024-02-30"), "is no date"),
        (("2024-02-28 10:00", "2024-02-28 10:61"), "not a date or a time"),
        (("2024-12-03", "13/03/2024"), "spreadsheet may have swapped"),
        (("2024-03-01 10:00 CET", "2024-03-01 11:00"), "has no time zone"),
        (("2024-03-01 10:00 IST", "2024-03-01 11:00 GMT"), "time zone “IST”"),
        (("08:00", "09:00"), "no dates"),
        (("1|1", "1|2"), "--beep-hours"),
        (("364|08:00", "365|08:00", "1|08:00", "2|08:00"), "day of the year"),
        (("1710284400", "1710289800", "0"), "not in seconds since 1970"),
    ],
)
def test_bad_times(cells, message):
    with pytest.raises(InputError, match=message):
        times(*cells)


def test_each_unused_row_is_counted_once():
    frame = table("id,t,a,b,arm", "10,2,1,,x", "9,5,2,3,x", "10,1,3,4,x", "10,1,3,4,x", "10,3,-,skipped,x", "10,,,,x", "10,,1,1,x", ",4,1,1,x", "9,20,1,1,x", "9,6,oops,1,y")  # fmt: skip
    series = to_series(frame, DataChoices("T", ("A", "b"), "ID", until="10", where="arm", keep="x"))
    assert (series.persons, series.times.tolist(), series.variables) == (("9", "10"), [5, 1, 2], ("a", "b"))
    np.testing.assert_array_equal(series.values, [[2, 3], [3, 4], [1, np.nan]])
    assert dict(series.left_out) == {
        "another value of “arm”": 1,
        "no time": 1,
        "outside the range of times": 1,
        "no person": 1,
        "no values": 2,
        "a repeat of another row": 1,
    }


@pytest.mark.parametrize(("top", "code"), [(7, 9999), (7, 99), (7, -99), (7, 998), (100, 999), (100, -99)])
def test_plain_codes_are_missing_and_noted(top, code):
    series = item([1, top, 2, code])
    assert np.isnan(series.values[3, 0])
    assert f"{code} (1 cell)" in series.notes[0]


@pytest.mark.parametrize(
    "values", [[0, 30, 2, 99], [1, 7, 2, -9], [1, 5, 2, 9], [1, 7, 2, -1], [1, 7, 2, 88]]
)
def test_doubtful_codes_are_asked_about(values):
    with pytest.raises(InputError, match=f"row 3.*--missing={values[3]}"):
        item(values)
    assert np.isnan(item(values, missing=values[3]).values[3, 0])
    kept = item(values, missing="NA")
    assert kept.values[3, 0] == values[3] and "was kept" in kept.notes[0]


@pytest.mark.parametrize("values", [[0, 80, 99], [95, 96, 99], [-3, 3, -1], [0, 2, -1], [500, 12000, 9999]])
def test_real_values_that_look_like_codes_stay(values):
    series = item(values)
    assert (series.values[:, 0].tolist(), series.notes) == (values, ())


@pytest.mark.parametrize(
    ("last", "changes", "message"),
    [
        ("2,often,", {}, "Column “mood”, row 4: “often” is not a number"),
        ("2,inf,", {}, "row 4: “inf” is not a number"),
        ('2,"1,234",', {}, "decimals or thousands"),
        ("1,5,", {}, "Rows 3 and 4 have different values at the same time: “1” in “t”"),
        ("2,5,", {"variables": "mod"}, "Did you mean “mood”"),
        ("2,5,", {"variables": ("mood", "b")}, "“b” has no values"),
        ("2,5,", {"variables": "t"}, "chosen twice"),
        ("2,5,", {"since": "8"}, "No row is left"),
        ("2,5,", {"where": "mood", "keep": "8"}, "has no value “8”"),
    ],
)
def test_bad_data(last, changes, message):
    with pytest.raises(InputError, match=message):
        to_series(table("t,mood,b", "0,1,", "1,2,", last), replace(DataChoices("t", "mood"), **changes))


def test_a_users_own_frame_with_a_range_and_a_split():
    when = pd.to_datetime(["2024-03-30 23:00", "2024-03-31 23:00", "2024-04-01 00:30"]).tz_localize(
        "Europe/Paris"
    )
    frame = pd.DataFrame(
        {0: pd.array([1, 2, 3], "Int64"), "Phase": pd.Categorical(["a", "b", "b"])}, index=when
    )
    before, choices = frame.copy(), DataChoices("time", 0)
    assert to_series(frame, replace(choices, since="2024-03-31", until="31/03/2024")).times.tolist() == [23]
    parts = split_series(frame, choices, "phase")
    assert {key: part.times.tolist() for key, part in parts.items()} == {"a": [0], "b": [23, 24.5]}
    pd.testing.assert_frame_equal(frame, before)


def test_wide_tables():
    wide = table("id,y_T0,y_T1,y_T2,dT1,dT2,arm", "a,1,2,3,0.5,2,x", "b,4,,6,1,1,y")
    assert as_long(wide)["time"].tolist() == [0, 0.5, 2.5, 0, 1, 2]
    assert columns(wide)[-1] == Column("arm", False, ("x", "y"))
    assert to_series(wide, propose(wide)).values.ravel().tolist() == [1, 2, 3, 4, 6]
    assert as_long(long := as_long(wide)) is long
    with pytest.raises(InputError, match="no column “dT2”"):
        as_long(wide.drop(columns="dT2"))


def test_the_proposal_skips_bookkeeping_and_survives_json():
    frame = table("ResponseId,Participant,day,beep,Duration,dose,mood,hours slept", "1,a,1,1,30,5,3,7", "2,a,1,2,50,5,4,8", "3,b,1,1,20,9,2,6")  # fmt: skip
    choices = propose(frame)
    assert choices == DataChoices(("day", "beep"), ("mood", "hours slept"), "Participant")
    assert DataChoices(**json.loads(json.dumps(asdict(choices)))) == choices
    assert propose(pd.DataFrame()) == propose(pd.DataFrame({"a": [[1], None]})) == DataChoices()


@pytest.mark.skipif(not PUBLIC.exists(), reason="The public data sets are absent.")
def test_public_data():
    diary = read_data(PUBLIC / "ESMdata.csv")
    assert propose(diary).time == ("date", "resptime_s")
    assert to_series(diary, propose(diary)).intervals.max() == pytest.approx(42.1, abs=0.05)
    frames = [read_data(PUBLIC / f"anomauth_{layout}.csv") for layout in ("long", "wide")]
    long, wide = (to_series(frame, propose(frame)) for frame in frames)
    for field in ("variables", "times", "values", "person", "persons", "left_out"):
        np.testing.assert_array_equal(getattr(long, field), getattr(wide, field))
