"""Several fits, one for each person or part: how they differ, each in full, and an overview."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ctdash.results.description import Description, Part, Text
from ctdash.results.fits.contrast import describe_contrast
from ctdash.results.fits.fit import describe_fit, format_criterion, reading_numbers, reading_sentences
from ctdash.results.rounding import Cell
from ctdash.results.table import Table
from ctdash.wording.effects import strongest_effect_sentence
from ctdash.wording.group import own_share_sentence

if TYPE_CHECKING:
    from ctdash.fitting.result import Fit
    from ctdash.fitting.several import Fits


def describe_fits(found: Fits) -> Description:
    contrasts = [describe_contrast(each) for each in found.contrasts]
    fits = {name: describe_fit(fit) for name, fit in found.fits.items()}
    failures = [f"Not fitted: {name}. {reason}" for name, reason in found.failures.items()]
    parts: list[Part] = [part for each in (*contrasts, *fits.values()) for part in each.parts]
    parts += [overview_table(found), Text([*failures, *reading_sentences(found)])]
    numbers = {
        "contrasts": [each.numbers for each in contrasts],
        "fits": {name: each.numbers for name, each in fits.items()},
        "failures": found.failures,
        **reading_numbers(found),
    }
    return Description(parts, numbers)


def overview_table(found: Fits) -> Table:
    fits = found.fits.values()
    return Table(
        "Overview",
        {
            "name": list(found.fits),
            "rows": [fit.n_rows for fit in fits],
            "minus2ll": [fit.minus2ll for fit in fits],
            "verdict": [fit.verdict and fit.verdict.level for fit in fits],
            "gist": [gist(fit) for fit in fits],
        },
        {"name": "Fit", "rows": "Rows", "minus2ll": "−2LL", "verdict": "Verdict", "gist": "In short"},
        worded={"minus2ll": [Cell(format_criterion(fit.minus2ll)) for fit in fits]},
    )


def gist(fit: Fit) -> str:
    """Its problems if it has any, and else its strongest effect."""
    assert fit.verdict
    if only_says_little(fit):
        sentences = [fit.verdict.links.text]
    elif fit.verdict.level == "good":
        sentences = [strongest_effect_sentence(fit.model)]
    else:
        sentences = [fit.verdict.summary]
    if fit.own_share:
        sentences.append(own_share_sentence(fit.own_share))
    return " ".join(sentences)


def only_says_little(fit: Fit) -> bool:
    """The model suits the data, but they leave the links open."""
    assert fit.verdict
    return fit.verdict.says_little and fit.verdict.suits == "good"
