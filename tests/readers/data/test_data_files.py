import io
from datetime import date, datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctdash import InputError, read_data
from ctdash.readers.data import DataChoices, columns, propose, to_series

HERE = Path(__file__).parent
PLAIN = "time,a,b\n0,1.5,2\n1,2.5,\n3,-1,4\n"


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (PLAIN, [2, 3, 4]),
        ("\ufeff" + PLAIN.replace("\n", "\r\n"), [2, 3, 4]),
        (PLAIN.replace("\n", "\r"), [2, 3, 4]),
        (PLAIN.replace("\n", ",\n"), [2, 3, 4]),
        (PLAIN.replace(",", "\t"), [2, 3, 4]),
        (PLAIN.replace(",", ";").replace(".", ","), [2, 3, 4]),
        ('time,a,b\n0,"1,5",2\n1,"2,5",no response\n3,−1,4\n', [2, 3, 4]),
        ("time  a b\n 0 1.5 2\n1 2.5 NA\n3 -1 4\n", [2, 3, 4]),
        ("My diary\nExported,2024-01-01\n\n" + PLAIN + "\nEnd of export\n", [5, 6, 7]),
        ("My diary,,\n" + PLAIN.replace("\n1,", "\n,,\n\n1,"), [3, 6, 7]),
        (PLAIN.replace("b\n", 'b\nWhen,"How are you, now?",Sad\n"{""Id"":""t""}",{},{}\n'), [4, 5, 6]),
        (PLAIN.replace("\n3,", "\ntime,a,b\n3,"), [2, 3, 5]),
    ],
)
def test_the_same_table_however_it_is_written(text, rows):
    frame = read_data(text.encode())
    assert list(frame.columns) == ["time", "a", "b"]
    assert list(frame.index) == rows
    np.testing.assert_array_equal(frame.to_numpy(), [[0, 1.5, 2], [1, 2.5, np.nan], [3, -1, 4]])


def test_ids_stay_as_written():
    assert read_data(b"who,a\n007,1\n7,2\n")["who"].tolist() == ["007", "7"]
    assert read_data(b"id,a\n1.1,1\n1.10,2\n")["id"].tolist() == ["1.1", "1.10"]


def test_row_names_missing_names_and_repeated_names():
    assert read_data(b'"t" "a"\n"1" 0 5\n"2" 1 6\n')["a"].tolist() == [5, 6]
    assert read_data(b"0,5\n1,6\n").to_dict("list") == {"Column 1": [0, 1], "Column 2": [5, 6]}
    assert list(read_data(b"t,a,a\n0,1,2\n").columns) == ["t", "a", "a (column 3)"]


def test_a_table_of_text_alone_keeps_every_row():
    assert read_data(b"a,b\nlow,None\nhigh,some\n").to_dict("list") == {
        "a": ["low", "high"],
        "b": ["None", "some"],
    }


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (b"time,a\n", "no rows"),
        (b"time,a\n0,1\n1,2,5\n2,3\n", "Row 3 has more cells"),
        (b"time,a\n" + b"0,1\n" * 100 + b"1,2,5\n", "Row 102 has more cells"),
        (b'time,a\n0,1\n1,"2\n2,3\n', "Row 3 opens a quotation mark"),
        (b'{"a": 1}', "no table"),
        (b"$FL2 broken", "SPSS file is cut short"),
        (b"<stata_dta>", "Stata file is cut short"),
        ((HERE / "diary.rds").read_bytes()[:100], "cut short"),
        (b"a," * 6000 + b"a\n1,2\n", "over 5,000 columns"),
        (b"a,b\n" + b"1,2\n" * 1_000_001, "over 1,000,000 rows"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files(data, message):
    with pytest.raises(InputError, match=message):
        read_data(data)


def test_a_workbook_gives_its_largest_sheet_or_the_one_named():
    file = io.BytesIO()
    diary = pd.DataFrame(
        {"id": "007", "when": [datetime(2024, 3, 1), datetime(2024, 3, 1, 6, 30)], "a": [1, 2]}
    )
    with pd.ExcelWriter(file) as book:
        pd.DataFrame({"code": [1]}).to_excel(book, sheet_name="Key", index=False)
        diary.to_excel(book, sheet_name="Diary", index=False, startrow=2, startcol=1)
    frame = read_data(file.getvalue(), "C:\\data\\week 1.xlsx")
    assert (frame.attrs["name"], frame.attrs["sheets"], list(frame.index)) == (
        "week 1",
        ("Key", "Diary"),
        [4, 5],
    )
    series = to_series(frame, DataChoices("when", "a", "id"))
    assert (series.times.tolist(), series.persons) == ([0, 6.5], ("007",))
    assert list(read_data(file.getvalue(), sheet="Key").columns) == ["code"]
    with pytest.raises(InputError, match="Choose from: “Key”, “Diary”"):
        read_data(file.getvalue(), sheet="Other")


@pytest.mark.parametrize("kind", ["sav", "dta"])
def test_spss_and_stata(tmp_path, kind):
    when = [datetime(2024, 3, 1, 8), datetime(2024, 3, 2, 9, 30)]
    frame = pd.DataFrame({"at": when, "day": [date(2024, 3, 1), date(2024, 3, 3)], "b": [1.0, 2.0]})
    path = tmp_path / "diary"
    if kind == "sav":
        pyreadstat.write_sav(frame.assign(a=[3, 8]), path, missing_ranges={"a": [8]})
    else:
        pyreadstat.write_dta(frame.assign(a=[3, "a"]), path, missing_user_values={"a": ["a"]})
    series = to_series(read_data(path), DataChoices("at", ("a", "b")))
    assert series.times.tolist() == [0, 25.5]
    np.testing.assert_array_equal(series.values, [[3, 1], [np.nan, 2]])
    assert to_series(read_data(path), DataChoices("day", "b")).times.tolist() == [0, 48]


@pytest.mark.parametrize("name", ["diary.rds", "diary.RData"])
def test_r_data_frames(name):
    frame = read_data(HERE / name)
    series = to_series(frame, DataChoices("when", ("mood", "rating", "stress"), "id"))
    assert (series.times.tolist(), series.persons) == ([0, 9, 10], ("007", "b"))
    np.testing.assert_array_equal(series.values, [[1, 10, 0.5], [np.nan, 30, 1.5], [3, 20, np.nan]])
    assert to_series(frame, DataChoices("day", "rating", "id")).times.tolist() == [0, 24, 24]


CELLS = ["", "id", "time", "a", "a_T0", "a_T1", "dT1", "0", "1", "2", "007", "-99", "1,5", "1e999", "inf", "x", '"', "NA", "01/02/24", "2024-02-30", "08:00", "1700000000", "20240301", "True", "9" * 30]  # fmt: skip


@given(
    st.lists(st.lists(st.sampled_from(CELLS), min_size=2, max_size=4), max_size=6), st.sampled_from(",;\t ")
)
def test_any_table_gives_a_series_or_a_line_of_advice(rows, separator):
    try:
        frame = read_data("\n".join(map(separator.join, rows)).encode())
    except InputError as error:
        assert "\n" not in str(error)
        return
    names = [column.name for column in columns(frame)]
    for choices in (
        propose(frame),
        DataChoices(names[:1], names[-1:]),
        DataChoices(names[:2], names[-1:], beep_hours=1),
    ):
        try:
            assert len(to_series(frame, choices).times) >= 1
        except InputError as error:
            assert "\n" not in str(error)


def test_points_are_thousands_where_commas_are_decimals():
    frame = read_data(b"t;a;steps\n0;1,5;1.200\n1;2;560\n")
    assert frame["steps"].tolist() == [1200, 560]
    assert "thousands" in frame.attrs["notes"][0]


def test_a_spreadsheets_serial_dates_go_with_the_time_of_day():
    frame = read_data(b"date,time,a\n45362,08:00,1\n45363,09:30,2\n")
    assert to_series(frame, propose(frame)).times.tolist() == [0, 25.5]
    frame = read_data(b"timestamp,a\n45362.25,1\n45363.5,2\n")
    assert to_series(frame, propose(frame)).times.tolist() == [0, 30]
