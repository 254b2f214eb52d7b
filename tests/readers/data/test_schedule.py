import numpy as np
import pandas as pd
import pytest

from ctdash import InputError
from ctdash.readers.data import DataChoices, read_schedule, to_series

# Summer time begins in the night to Sunday, 31 March, and nothing is reported on that day.
LOCAL = pd.to_datetime(["2024-03-29 08:00", "2024-03-30 20:00", "2024-04-01 20:00", "2024-04-02 08:00"])
PARIS = LOCAL.tz_localize("Europe/Paris")


def read(times, schedule, ids=None, allow_empty=False, **choices):
    frame = pd.DataFrame({"t": times, "Worry": np.arange(len(times)) % 5, "id": ids, "walk": 0})
    choices = DataChoices("t", "worry", id=ids and "id", schedule=schedule, **choices)
    return to_series(frame, choices, allow_empty)


def walks(*times):
    return [(time, "walk") for time in times]


def test_each_exercise_is_an_assigned_event_with_its_target():
    schedule = read_schedule(
        b"Timestamp;Exercise;Target\n2024-03-30T09:00;Walk;worry\n2024-03-29T09:00;walk;\n"
        b"2024-03-29T10:00;Rest;\n2024-03-29T11:00;;\n2024-03-29T12:00;call;mood\n2025-01-01T09:00;call;mood\n"
    )
    assert schedule[0] == ("2024-03-30T09:00", "Walk", "worry", "")
    series = read(LOCAL, schedule)
    found = [(one.name, one.kind, one.assigned, one.target, one.times.tolist()) for one in series.exposures]
    assert found == [("Walk", "event", True, "Worry", [1, 25]), ("call", "event", True, "mood", [4])]
    assert series.notes[0].startswith("“call” aims at “mood”, which is not among the chosen columns.")


@pytest.mark.parametrize(
    ("times", "planned", "hours"),
    [
        (LOCAL, ["2024-03-30 21:00", "2024-03-31 09:00"], [37, 49]),
        (PARIS, ["2024-03-30 21:00", "2024-03-31 09:00"], [37, 48]),
        (PARIS.astype(str), ["2024-03-30 21:00", "2024-03-31 09:00"], [37, 48]),
        (PARIS, ["2024-03-31T07:00Z"], [48]),
        (LOCAL, ["2024-03-31T09:00+02:00"], [49]),
        ([stamp.timestamp() for stamp in PARIS], ["2024-03-31T09:00+02:00"], [48]),
        (LOCAL.strftime("%d/%m/%Y %H:%M"), ["01/04/2024 09:00"], [73]),
        (LOCAL, [45381.875], [37]),
        ([45000, 46000], [45381.875], [45381.875]),
        ([10, 12, 14], ["11,5", 14, 15], [11.5, 14]),
    ],
)
def test_the_schedule_is_put_on_the_clock_of_the_diary(times, planned, hours):
    assert read(times, walks(*planned)).exposures[0].times.tolist() == hours


def test_an_exercise_at_the_time_of_a_report_has_exactly_its_time_in_any_unit():
    series = read(PARIS, walks(*LOCAL), time_unit="weeks")
    assert series.exposures[0].times.tolist() == series.times.tolist()


def test_an_exercise_shortly_before_the_first_report_counts():
    assert read(LOCAL, walks("2024-03-01 07:00", "2024-03-29 07:00", *LOCAL[1:2])).exposures[
        0
    ].times.tolist() == [-1, 36]


def test_a_diary_in_utc_leaves_the_local_clock_in_doubt():
    assert "read as UTC too" in read(PARIS.tz_convert("UTC"), walks("2024-03-31 09:00")).notes[0]
    assert not any("UTC" in note for note in read(PARIS, walks("2024-03-31 09:00")).notes)


def test_an_id_restricts_a_row_to_one_person():
    table = pd.DataFrame({"timestamp": [1, 2, 3, 4], "exercise": "walk", "ID": [7, None, 8, 9]})
    series = read([0, 5, 0, 5], read_schedule(table), ids=["007", "007", "8", "8"])
    assert (series.exposures[0].person.tolist(), series.exposures[0].times.tolist()) == (
        [0, 0, 1, 1],
        [1, 2, 2, 3],
    )
    assert series.notes == ("The schedule names persons who are not in the diary: “9”.",)


def test_later_rows_can_be_forecast_after_the_schedule_has_ended():
    assert not len(read(LOCAL, walks("2023-01-01 09:00"), allow_empty=True).exposures[0].times)


@pytest.mark.parametrize(
    ("schedule", "choices", "message"),
    [
        (
            walks("2023-01-01 09:00", "2023-02-01 09:30"),
            {},
            "runs from 1 Jan 2023 09:00 to 1 Feb 2023 09:30, and the diary from 29 Mar 2024 08:00 to 2 Apr 2024",
        ),
        (walks(3), {}, "schedule’s times are plain numbers, but the diary’s are dates"),
        (walks("01/04/2024 09:00"), {}, "In the schedule: .* day first or month first"),
        (walks("2024-03-30 09:00"), {"events": "walk"}, "both an exercise of the schedule and an event"),
        ([(LOCAL[1], "walk", "a"), (LOCAL[2], "walk", "b")], {}, "“walk” has the targets “a”, “b”"),
        ([(LOCAL[1], "walk", "", 1), (LOCAL[2], "walk", "", 2)], {}, "for several persons"),
        ([(LOCAL[1], f"walk {k}") for k in range(13)], {}, "13 exercises"),
        ("plan.csv", {}, "read_schedule"),
    ],
)
def test_a_schedule_that_does_not_suit_the_diary(schedule, choices, message):
    with pytest.raises(InputError, match=message):
        read(LOCAL, schedule, **choices)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "In the schedule: The file is empty"),
        ("when,what\n2024-03-30 09:00,walk", "needs the columns “timestamp” and “exercise”, but .* “when”"),
        ("timestamp,exercise\n2024-03-30 09:00,rest", "only rest"),
        ("timestamp,exercise\n2024-03-30 09:00,rest\n2024-03-31 09:00,walk\nsoon,walk", "row 4: “soon”"),
        ("timestamp,exercise\n2024-03-30 09:00,walk\n,walk", "Row 3 has an exercise, but no time"),
        ("timestamp,exercise\n09:00,walk", "times of day, but no dates"),
    ],
)
def test_a_faulty_file(content, message):
    with pytest.raises(InputError, match=message):
        read_schedule(content.encode())
