"""Numbers, counts and lists as people type and read them."""

import math
import re
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal, localcontext

from ctdash.model.errors import InputError
from ctdash.model.limits import MAX_MAGNITUDE

_MINUS_SIGNS = str.maketrans(dict.fromkeys("−–—‐‑‒﹣－", "-"))
_NUMBER = re.compile(r"[-+]?\s*(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
_COMMA_OR_THOUSANDS = re.compile(r"\D*[1-9]\d{0,2},\d{3}")
# Past these, a number is easier to read with an exponent.
_MOST_DECIMALS, _LARGEST_PLAIN = 8, 1e5
_SPARE_DECIMALS = 2
_MOST_DIGITS = 12


def to_number(text: str) -> float | None:
    """The value of text with a decimal point or comma and any kind of minus; None if it is no number."""
    plain = text.translate(_MINUS_SIGNS).strip()
    return float("".join(plain.split()).replace(",", ".")) + 0.0 if _NUMBER.fullmatch(plain) else None


def parse_number(text: object, what: str) -> float:
    """The number in a file's cell, or an error that says the fix. Every comma is a decimal one."""
    typed = "" if text is None else " ".join(str(text).split())
    if not typed:
        raise InputError(f"{what} is blank. Type a number, such as 0 or 0.5.")
    value = to_number(typed)
    if value is None:
        raise InputError(f"{what}: “{typed[:30]}” is not a number. Type one such as 0.5 or 0,5.")
    if abs(value) > MAX_MAGNITUDE:
        raise InputError(
            f"{what}: {typed[:30]} is too large. Keep within ±{MAX_MAGNITUDE:g}, or change the units."
        )
    return value


def typed_number(text: object, what: str, beside: Iterable[str] = ()) -> float:
    """The number that a user typed. "1,250" is refused, unless a number `beside` it has a decimal comma."""
    value, typed = parse_number(text, what), str(text).strip()
    if _COMMA_OR_THOUSANDS.fullmatch(typed) and not any(
        "," in other and not _COMMA_OR_THOUSANDS.fullmatch(other.strip()) for other in beside
    ):
        raise InputError(
            f"{what}: “{typed}” can be read in two ways. Type {typed.replace(',', '')} for thousands, or "
            f"{typed.replace(',', '.')} for decimals."
        )
    return value


def format_number(value: float, digits: int = 3, signed: bool = False) -> str:
    """A number for a sentence: `digits` significant digits, a real minus, and never a false 0."""
    rounded = float(f"{value:.{digits}g}") + 0.0
    text = f"{rounded:{'+' if signed and rounded else ''}.{max(digits, 6)}g}"
    if 10**-_MOST_DECIMALS <= abs(rounded) < 1:
        text = f"{Decimal(text):{'+' if signed else ''}f}"
    return text.replace("-", "−")


def format_decimals(value: float, decimals: int = 2) -> str:
    """A number for a label, never a false 0. A browser test holds the page's `ctdash.format` to it."""
    exact, size = Decimal(value + 0.0), abs(value)
    with localcontext(rounding=ROUND_HALF_UP):  # As in JavaScript.
        if size >= 1e5 or 0 < size < 1e-4:
            text = f"{exact:.{decimals - 2}e}"
        elif size < 10**-decimals:
            text = f"{float(f'{exact:.{decimals - 1}g}'):g}"
        else:
            text = f"{exact:.{0 if size >= 100 else decimals}f}"
    return text.replace("-", "−")


def decimals_for(size: float, digits: int = 2) -> int:
    """How many decimals show so many significant digits of `size`."""
    if not 0 < abs(size) < math.inf:
        return 0
    return max(digits - 1 - math.floor(math.log10(abs(size)) + 1e-9), 0)


def format_fixed(value: float, decimals: int, spare: int = _SPARE_DECIMALS) -> str:
    """With so many decimals, and up to `spare` more where those show the first digit of a small number."""
    if not abs(value) < _LARGEST_PLAIN or decimals > _MOST_DECIMALS:
        return format_number(value)
    if not round(value, decimals) and round(value, decimals + spare):
        decimals = min(decimals_for(value, 1), decimals + spare)
    return f"{round(value, decimals) + 0.0:.{decimals}f}".replace("-", "−")


def format_within(value: float, lower: float, upper: float) -> str:
    """An estimate, or an end of its interval, with the decimals that show two digits of the interval's width."""
    width = abs(upper - lower)
    if not 0 < width < math.inf:
        return format_number(value)
    if _LARGEST_PLAIN <= abs(value) < math.inf:
        digits = 2 + math.floor(math.log10(abs(value))) - math.floor(math.log10(width))
        return format_number(value, min(max(digits, 3), _MOST_DIGITS))
    # An end near 0 keeps its sign, which tells whether the interval holds 0.
    is_an_end = value in (lower, upper)
    return format_fixed(value, decimals_for(width), _SPARE_DECIMALS if is_an_end else 0)


def signed_within(value: float, lower: float, upper: float) -> str:
    """As `format_within`, with a plus before a positive number."""
    text = format_within(value, lower, upper)
    return f"+{text}" if float(text.replace("−", "-")) > 0 else text


def format_interval(lower: float, upper: float) -> str:
    """Such as "−0.0140 to −0.0110"."""
    return " to ".join(format_within(float(end), float(lower), float(upper)) for end in (lower, upper))


def format_cells(rows: list[list[float]]) -> list[list[str]]:
    """A matrix for a grid, without trailing zeros. The decimals follow its largest number, and so its unit."""
    digits = 2 if len(rows) > 8 else 3
    largest = max(abs(value) for row in rows for value in row)
    decimals = min(max(decimals_for(largest / 2, digits), digits), _MOST_DECIMALS)
    # A fit draws doubtful links close to 0, and narrow cells have no room for their leading zeros.
    spare = 0 if len(rows) > 4 else _SPARE_DECIMALS

    def cell(value: float) -> str:
        return without_trailing_zeros(format_fixed(value, 0 if abs(value) >= 100 else decimals, spare))

    return [list(map(cell, row)) for row in rows]


def without_trailing_zeros(number: str) -> str:
    return number.rstrip("0").rstrip(".") if "." in number and "e" not in number else number


def round_down(value: float) -> float:
    """To 1, 2 or 5 times a power of ten."""
    mantissa, exponent = f"{value:.9e}".split("e")
    return float(f"{max(digit for digit in (1, 2, 5) if digit <= float(mantissa))}e{exponent}")


def plural(noun: str, count: int) -> str:
    return noun if count == 1 else f"{noun}s"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {plural(noun, count)}"


def listed(words: list[str], most: int = 6, rest: str = "more") -> str:
    """Such as "A, B and C"; a long list ends in "and 3 more"."""
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} {rest}"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def percent(share: float) -> str:
    """A share that is not 0 or 1 is never rounded to either."""
    if 0 < share < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def chance(share: float) -> str:
    """A computed chance is never certain, even where every draw agrees."""
    return percent(min(max(share, 0.001), 0.999))


def with_unit(number: str, unit: str) -> str:
    """Such as "0.5 points". Without a unit, the number alone."""
    if not unit:
        return number
    if number.lstrip("+−") == "1":
        return f"{number} {unit}"
    return f"{number} {unit}s"
