"""Whether a fit can be trusted, and how well it forecasts."""

import math

from ctdash.analysis.bands import normal_band
from ctdash.fitting.shown.verdict import HeldOut, Verdict
from ctdash.results.description import Description, Part, Text, fields_of
from ctdash.results.rounding import own_digits
from ctdash.results.table import Table

_TITLES = {"bad": "Failed checks", "caution": "Cautions", "good": "Passed checks", "unchecked": "Not checked"}


def describe_verdict(verdict: Verdict) -> Description:
    """The worst checks come first."""
    parts: list[Part] = [Text([f"Verdict: {verdict.level}. {verdict.summary}"])]
    for level, title in _TITLES.items():
        checks = [f"{check.title}. {check.text}" for check in verdict.checks if check.level == level]
        parts.append(Text(checks, title))
    numbers = fields_of(verdict, "level", "summary", "checks", "suits", "says_little")
    numbers["more_days"] = verdict.more_days and float(verdict.more_days)
    numbers["more_would_help"] = verdict.more_days != math.inf if verdict.says_little else None
    return Description(parts, numbers)


def forecasts_table(held_out: HeldOut) -> Table:
    return Table(
        "The forecasts in numbers",
        {"against": held_out.rivals, "gain": held_out.gains, "se": held_out.errors},
        {"against": "Against", "gain": "Gain", "se": "Standard error"},
        caption="The gain is in log density for each report. Above 0, the model with links wins.",
        rounded_by={"gain": normal_band(held_out.gains, held_out.errors), "se": own_digits(held_out.errors)},
    )
