import pytest

from ctdash import InputError
from ctdash.model.time_units import as_time_unit, format_duration, parse_duration


@pytest.mark.parametrize(
    ("typed", "unit"), [(" Hour", "hours"), ("min", "minutes"), ("DAYS", "days"), ("", None), (None, None)]
)
def test_spellings(typed, unit):
    assert as_time_unit(typed) == unit


@pytest.mark.parametrize(
    ("dt", "unit", "text"),
    [
        (0.5, "hours", "30 min"),
        (0.01, "hours", "36 s"),
        (0.5, "seconds", "0.5 s"),
        (0, "hours", "0 h"),
        (1, "days", "1 day"),
        (1 / 7, "weeks", "1 day"),
        (0.25, "years", "3 months"),
        (1, None, "1 time unit"),
        (0.5, None, "0.5 time units"),
        (1 - 1e-13, "hours", "1 h"),
    ],
)
def test_durations(dt, unit, text):
    assert format_duration(dt, unit) == text


@pytest.mark.parametrize(("text", "hours"), [("0,5", 0.5), ("30 min", 0.5), ("2days", 48), ("1e-1", 0.1)])
def test_a_typed_duration_may_name_its_unit(text, hours):
    assert parse_duration(text, "Δt", "hours") == hours


@pytest.mark.parametrize(
    ("text", "unit"), [("-1", "hours"), ("3 ages", "hours"), ("30 min", None), ("", None)]
)
def test_a_bad_duration_is_refused(text, unit):
    with pytest.raises(InputError):
        parse_duration(text, "Δt", unit)
