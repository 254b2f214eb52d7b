"""The person and the time are known by their values, under any names."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ctdash import InputError, fit, read_data
from ctdash.readers.data import DataChoices, propose, to_series
from ctdash.readers.data.choices import DayPartsError, SeveralPersonsError

FILES = Path(__file__).with_name("diaries")
RAW = Path(__file__).parents[4] / "shared" / "data" / "raw"
ITEMS = ("worry", "tension")


def case(name):
    return read_data(next(FILES.glob(f"{name}.*")))


def proposed(frame, **more):
    return to_series(frame, replace(propose(frame), **more))


def nameless(frame):
    return frame.set_axis([f"V{k + 1}" for k in range(frame.shape[1])], axis=1)


def study(persons=6, days=14, beeps=4, stagger=0, seed=0):
    """Each beep comes at a random moment in the first two of its three hours."""
    rng = np.random.default_rng(seed)
    who, day, beep = np.indices((persons, days, beeps)).reshape(3, -1)
    minutes = 1440 * (day + stagger * who) + 540 + 180 * beep + rng.integers(0, 120, len(who))
    when = pd.Timestamp("2025-05-05") + pd.to_timedelta(minutes, unit="min")
    scores = {name: rng.integers(0, 101, len(who)) for name in ITEMS}
    return pd.DataFrame({"who": 100 + 7 * who, "when": when, "day": day + 1, "beep": beep + 1, **scores})


@pytest.mark.parametrize(
    ("name", "person", "time", "summary"),
    [
        ("study_token_id", "session", ("created",), "8 persons, 10 days, 4 reports a day"),
        ("study_shared_dates", "id", ("date",), "15 persons, 14 days, 1 report a day"),
        ("study_counter_named_time", "id", ("scheduled",), "30 persons, 10 days, 3 reports a day"),
        ("study_no_header", "Column 1", ("Column 2",), "5 persons, 20 reports each, 1 time unit apart"),
        ("panel_waves_side_by_side", "id", ("wave",), "30 persons, 4 reports each, 1 time unit apart"),
        ("study_beep_always_one", "id", ("day",), "5 persons, 20 days, 1 report a day"),
        ("diary_serial_dates", None, ("time",), "1 person, 14 days, 6 reports a day"),
        ("study_prompt_label", "Participant ID", ("Notification Time",), "4 persons, 12 days, 4 reports a day"),
        ("study_hour_and_minute", "id", ("Date", "Hour", "Minute"), "3 persons, 8 days, 4 reports a day"),
    ],
)  # fmt: skip
@pytest.mark.parametrize("named", [True, False])
def test_exports_are_understood(name, person, time, summary, named):
    frame = case(name)
    if named:
        assert (propose(frame).id, propose(frame).time) == (person, time)
    elif name == "panel_waves_side_by_side":
        frame = frame.rename(columns=lambda name: name.replace("_T", ".w").replace("id", "wer"))
    elif name == "study_beep_always_one":
        frame = frame.set_axis(["wer", "Tag", "a", "b", "c"], axis=1)
    else:
        frame = nameless(frame)
    assert proposed(frame).summary == summary


@pytest.mark.parametrize("by", ["who", "when"])
@pytest.mark.parametrize(("persons", "stagger"), [(2, 0), (6, 0), (40, 0), (30, 3)])
def test_overlapping_series_are_persons_in_any_order(persons, stagger, by):
    frame = study(persons, days=21, stagger=stagger).sort_values(by, kind="stable")
    frame.insert(0, "arm", frame.who % 2 * (persons > 2))
    frame = nameless(frame)
    assert (propose(frame).id, propose(frame).time) == ("V2", ("V3",))
    with pytest.raises(SeveralPersonsError, match=f"has {persons} persons.*--id V2"):
        fit(frame, "V3", ["V6", "V7"])


def test_the_order_of_the_rows_does_not_make_persons_one():
    with pytest.raises(SeveralPersonsError, match="--id 'Column 1'"):
        fit(case("study_no_header"), variables=["Column 3", "Column 4"], row_order=True)
    with pytest.raises(SeveralPersonsError, match="“V1” may tell 6 persons apart"):
        fit(nameless(study()[["who", *ITEMS]]), variables=["V2", "V3"], row_order=True)


def test_one_id_throughout_does_not_hide_the_persons():
    with pytest.raises(SeveralPersonsError, match="“session” may tell 8 persons apart"):
        proposed(case("study_token_id").assign(user="clinic"))


def test_the_user_can_say_that_it_is_one_person():
    frame = case("study_token_id")
    assert proposed(frame, id=None, one_person=True).persons == ("",)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("at_random", [False, True])
def test_items_contexts_and_parts_of_the_day_are_no_persons(seed, at_random):
    frame, rng = study(1, days=30, beeps=5, seed=seed).drop(columns="who"), np.random.default_rng(seed)
    if at_random:
        minutes = np.sort(rng.integers(480, 1380, (30, 5))).ravel()
        frame["when"] = frame.when.dt.normalize() + pd.to_timedelta(60 * minutes + frame.beep, unit="s")
    frame["place"] = rng.choice(["home", "work", "out"], len(frame))
    frame["part"] = np.array(["früh", "früh", "mittags", "spät", "spät"])[frame.beep - 1]
    frame["alone"], frame["mood"] = rng.integers(0, 2, len(frame)), rng.integers(1, 8, len(frame))
    frame["exercise"] = rng.permutation(np.resize(["walk", "rest"], len(frame)))
    frame["weekday"], frame["stage"] = frame.when.dt.day_name(), frame.day // 10
    frame = nameless(frame)
    assert (propose(frame).id, propose(frame).time) == (None, ("V1",))
    assert to_series(frame, DataChoices("V1", "V4")).persons == ("",)


def test_numbers_that_could_be_days_and_beeps_are_asked_about():
    frame = nameless(study(1)[["day", "beep", *ITEMS]])
    with pytest.raises(SeveralPersonsError, match=r"may tell 14 persons apart.*--time V1,V2"):
        proposed(frame)
    assert proposed(frame, time=("V1", "V2"), beep_hours=3).summary == "1 person, 14 days, 4 reports a day"


def test_a_few_values_on_each_date_are_asked_about():
    frame = study(1, days=20, beeps=3)
    frame = nameless(frame.assign(when=frame.when.dt.date.astype(str))[["when", "beep", *ITEMS]])
    with pytest.raises(SeveralPersonsError, match=r"may tell 3 persons apart.*--time V1,V2"):
        proposed(frame)


def test_reports_before_and_after_an_exercise_are_one_diary():
    before = study(1).drop(columns="who").assign(moment="vor")
    after = before.assign(when=before.when + pd.Timedelta(minutes=10), moment="nach")
    assert proposed(pd.concat([before, after]).sort_values("when")).persons == ("",)


def test_nameless_days_and_beeps_beat_a_counter():
    frame = study().drop(columns="when")
    assert propose(nameless(frame)).time == ("V2", "V3")
    assert propose(frame.assign(time=frame.groupby("who").cumcount())).time == ("day", "beep")


def test_a_beep_that_is_always_one_needs_no_hours():
    series = proposed(case("study_beep_always_one"), time=("day", "beep"), time_unit=None)
    assert set(series.intervals) == {24}


def test_hours_and_minutes_give_the_clock():
    frame = study(2)
    clock = {
        "Datum": frame.when.dt.strftime("%d.%m.%Y"),
        "Std": frame.when.dt.hour,
        "M": frame.when.dt.minute,
    }
    table = pd.DataFrame({"wer": frame.who, **clock, **frame[list(ITEMS)]})
    assert_array_equal(proposed(table).dates, frame.when)
    assert_array_equal(proposed(table.rename(columns={"M": "Minuten"}).iloc[:, ::-1]).dates, frame.when)
    assert_array_equal(proposed(table.drop(columns="M")).dates, frame.when.dt.floor("h"))
    with pytest.raises(InputError, match="is not a minute from 0 to 59"):
        proposed(table, time=("Datum", "Std", "worry"), variables="tension")


def test_serial_dates_are_dates_and_a_stopwatch_is_not():
    series = proposed(case("diary_serial_dates"))
    assert str(series.dates[0]) == "2024-05-06T09:15:00"
    frame = pd.DataFrame({"time": 40000 + 10 * np.arange(50), "y": np.arange(50) % 7})
    assert set(to_series(frame, DataChoices("time", "y", time_unit="seconds")).intervals) == {10}


@pytest.mark.parametrize("persons", [1, 5])
@pytest.mark.parametrize(("days", "beeps"), [(3, 4), (6, 1), (30, 1), (14, 4)])
def test_a_serial_date_beside_a_clock(persons, days, beeps):
    frame = study(persons, days, beeps)
    serial = (frame.when - pd.Timestamp("1899-12-30")).dt.days
    table = frame[["who", *ITEMS]].assign(Datum=serial, Uhrzeit=frame.when.dt.strftime("%H:%M"))
    table = table.rename(columns={"who": "id"})
    assert propose(table).time == ("Datum", "Uhrzeit")
    assert_array_equal(proposed(table).dates, frame.when)


@pytest.mark.parametrize("persons", [1, 5])
def test_a_serial_date_beside_a_fraction_of_the_day_or_a_beep(persons):
    frame = study(persons)
    day, fraction = divmod((frame.when - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1), 1)
    table = frame[["who", *ITEMS]].assign(Datum=day)
    series = proposed(table.assign(Uhrzeit=fraction.round(6)))
    assert len(series.persons) == persons
    assert_array_equal(series.dates, frame.when)
    assert propose(table.assign(beep=frame.beep)).time == ("Datum", "beep")


def test_dates_of_birth_and_of_the_export_are_no_times():
    frame = study(beeps=1)
    born = pd.Timestamp("1980-01-01") + pd.to_timedelta(frame.who, unit="D")
    table = pd.DataFrame({"who": frame.who, "born": born, "saved": pd.Timestamp("2025-09-01 10:30")})
    table = table.assign(on=frame.when.dt.normalize(), **frame[list(ITEMS)])
    assert (propose(table).id, propose(table).time) == ("who", ("on",))


def test_the_hours_of_the_parts_of_the_day_are_asked_for():
    frame = case("diary_parts_of_day")
    with pytest.raises(DayPartsError, match="--day-parts am=HOUR,mid=HOUR,pm=HOUR"):
        proposed(frame, day_parts={"am": 8})
    series = proposed(frame, day_parts={"AM": 8, "mid": "13:30", "pm": "8 pm"})
    assert_allclose(series.times[:4], [0, 5.5, 12, 24])
    by_hand = frame.pivot_table("rating/amount", ["date", "time of day"], "detail")
    assert_array_equal(series.values, by_hand[list(series.variables)])
    with pytest.raises(InputError, match="“pm”, “late”, is no time of day"):
        proposed(frame, day_parts={"am": 8, "mid": 13, "pm": "late"})


def test_parts_of_the_day_in_unknown_words():
    frame = study(3, beeps=2)
    frame = frame.assign(when=frame.when.dt.normalize(), beep=frame.beep.map({1: "rano", 2: "wieczór"}))
    series = proposed(nameless(frame.drop(columns="day")), day_parts={"rano": 8, "wieczór": 21})
    assert (len(series.persons), set(series.intervals)) == (3, {11, 13})


@pytest.mark.parametrize("header", ["{}_T{}", "{}.wave{}", "T{1}_{0}", "{}{}"])
def test_waves_side_by_side(header):
    frame = case("panel_waves_side_by_side")
    names = [header.format(item, wave) for item in ITEMS for wave in (0, 3, 6, 12)]
    series = proposed(frame.set_axis(["id", *names], axis=1))
    assert series.times[:5].tolist() == [0, 3, 6, 12, 0]
    assert_array_equal(series.values[:, 1].reshape(30, 4), frame.iloc[:, 5:])


def test_numbered_items_of_a_diary_are_no_waves():
    names = ("pa_1", "pa_2", "na_1", "na_2")
    scores = pd.DataFrame(np.random.default_rng(0).integers(1, 8, (56, 4)), columns=names)
    for frame in scores, scores.assign(when=study(1).when, id=range(56)), scores.assign(id=[1, 2] * 28):
        assert propose(frame).variables == names


def test_a_layout_that_was_only_guessed_yields_to_the_chosen_columns():
    choices = DataChoices(
        "Notification Time", "Response", "Participant ID", where="Prompt Label", keep="worry"
    )
    assert len(to_series(case("study_prompt_label"), choices).times) == 192


@pytest.mark.skipif(not RAW.exists(), reason="The public data sets are absent.")
def test_the_summary_agrees_with_a_count_by_hand():
    frame = read_data(RAW / "rowland.csv")
    answered = frame.dropna(subset=list(propose(frame).variables), how="all")
    days = answered.groupby("subjno").dayno.nunique().mean()
    reports = answered.groupby(["subjno", "dayno"]).size().mean()
    expected = f"125 persons, about {days:.0f} days, about {reports:.0f} reports a day"
    assert proposed(frame, beep_hours=1.5).summary == expected
    assert proposed(nameless(frame), beep_hours=1.5).summary == expected


def test_seconds_of_the_size_of_serial_dates_stay_seconds():
    frame = pd.DataFrame({"t": 40_000 + np.arange(70) / 2, "worry": np.arange(70) % 7})
    series = to_series(frame, DataChoices("t", ["worry"], time_unit="seconds"))
    assert set(series.intervals) == {0.5}
