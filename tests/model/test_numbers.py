import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctdash import InputError
from ctdash.model.numbers import (
    format_cells,
    format_interval,
    format_number,
    format_within,
    parse_number,
    to_number,
    typed_number,
)


@pytest.mark.parametrize(
    ("text", "value"),
    [("0,5", 0.5), (" −1.25 ", -1.25), ("– 3", -3), (".5", 0.5), ("2.", 2), ("+1,5E−3", 0.0015), (7, 7)],
)
def test_numbers_as_people_type_them(text, value):
    assert parse_number(text, "The cell") == value


@pytest.mark.parametrize("text", ["abc", "nan", "inf", "1,000.5", "1 2", "1_000", "--1", "1e", ".", "0x10"])
def test_anything_else_is_no_number(text):
    assert to_number(text) is None
    with pytest.raises(InputError, match=r"The cell: .* is not a number"):
        parse_number(text, "The cell")


@pytest.mark.parametrize(
    ("text", "message"), [(None, "blank"), (" ", "blank"), ("1e10", "too large"), ("-1e999", "too large")]
)
def test_blank_and_huge_values_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        parse_number(text, "The cell")


def test_a_refusal_is_one_line():
    with pytest.raises(InputError, match="“1 2”"):
        parse_number("1\n2", "The cell")


@pytest.mark.parametrize(
    ("value", "text"), [(0.12345, "0.123"), (-12345, "−12300"), (-0.0, "0"), (1e-9, "1e−09"), (0.9999, "1")]
)
def test_formatting(value, text):
    assert format_number(value) == text


def test_only_a_nonzero_number_gets_a_plus():
    assert [format_number(value, signed=True) for value in (2, 0, -2)] == ["+2", "0", "−2"]


@given(st.floats(-1e9, 1e9, allow_subnormal=False))
def test_formatted_numbers_read_back(value):
    assert to_number(repr(value)) == value
    assert to_number(format_number(value)) == pytest.approx(value, rel=0.005, abs=0)


@pytest.mark.parametrize(
    ("value", "columns", "text"),
    [
        (0, 4, "0"),
        (100, 4, "100"),
        (-0.5, 4, "−0.5"),
        (0.1234, 8, "0.123"),
        (0.1234, 9, "0.12"),
        (0.00024, 4, "0.0002"),
        (-0.00024, 5, "0"),
        (-4e-12, 2, "0"),
        (-4e-12, 23, "0"),
        (2.5e10, 4, "2.5e+10"),
    ],
)
def test_a_cell_is_shorter_in_a_wider_grid(value, columns, text):
    assert format_cells([[value, *[-1] * (columns - 1)]] * columns)[0][0] == text


def test_a_grid_of_slow_rates_keeps_its_digits():
    assert format_cells([[-0.0125, 0.0004, *[0] * 10]] * 12)[0][:3] == ["−0.0125", "0.0004", "0"]
    assert format_number(-9e-6) == "−0.000009"


@pytest.mark.parametrize(
    ("value", "lower", "upper", "text"),
    [
        (-0.012534, -0.01401, -0.01104, "−0.0125, −0.0140 to −0.0110"),
        (9e-6, -0.00058, 0.0006, "0.0000, −0.0006 to 0.0006"),
        (50.52, 50.31, 50.74, "50.52, 50.31 to 50.74"),
        (12.3, 0.04, 23.4, "12, 0.04 to 23"),
        (-4e-12, -0.1, 0.1, "0.00, −0.10 to 0.10"),
        (1, 1, 1, "1, 1 to 1"),
    ],
)
def test_digits_follow_the_interval(value, lower, upper, text):
    assert f"{format_within(value, lower, upper)}, {format_interval(lower, upper)}" == text


@pytest.mark.parametrize("text", ["1,000", "−1,250", " 12,500 ", "+999,999"])
def test_a_typed_comma_that_may_group_thousands_is_refused(text):
    with pytest.raises(InputError, match="two ways"):
        typed_number(text, "The cell", ["2,500", "0.5"])


@pytest.mark.parametrize(
    ("text", "value"), [("0,5", 0.5), ("-0,125", -0.125), ("1,25", 1.25), ("1,2500", 1.25), ("1.250", 1.25)]
)
def test_other_typed_marks_are_decimal(text, value):
    assert typed_number(text, "The cell") == value


def test_a_neighbour_shows_that_the_comma_is_decimal():
    assert typed_number("1,250", "The cell", ["1,250", "0,125"]) == 1.25
