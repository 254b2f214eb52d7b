"""Differences between two sides, as text and as JSON."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import product
from typing import Any

from ctdash.analysis.bands import CLEAR_P
from ctdash.analysis.comparing.contrasts import Contrast
from ctdash.analysis.comparing.differences import Difference
from ctdash.cli.output import table, wrapped
from ctdash.model.time_units import unit_name
from ctdash.wording.comparison import contrast_sentences, persons_sentences


def difference_document(change: Difference) -> dict[str, Any]:
    band = change.band
    return {
        "first": change.first.tolist(),
        "second": change.second.tolist(),
        "difference": change.difference.tolist(),
        "band": band and {"lower": band.lower.tolist(), "upper": band.upper.tolist()},
    }


def difference_table(
    title: str, names: tuple[str, ...], change: Difference, sides: tuple[str, str] = ("First", "Second")
) -> str:
    axes = ["From", "To"] if change.difference.ndim == 2 else ["Variable"]
    header = [*axes, *sides, "Second − first", *(["2.5%", "97.5%"] if change.band else [])]
    numbers = zip(*(values.T.ravel().tolist() for values in change.columns().values()), strict=True)
    labels = product(names, repeat=len(axes))
    return table(title, header, ([*label, *row] for label, row in zip(labels, numbers, strict=True)))


def contrast_document(contrast: Contrast) -> dict[str, Any]:
    plain = ("title", "first", "second", "variables", "time_unit", "paired", "of_changes", "notes", "persons")
    return {
        **{name: getattr(contrast, name) for name in (*plain, "levels_p", "dynamics_p", "means_p")},
        "sentences": contrast_sentences(contrast),
        "levels": contrast.levels and difference_document(contrast.levels),
        "jumps": contrast.jumps and {name: each.tolist() for name, each in vars(contrast.jumps).items()},
        "drift": difference_document(contrast.drift),
    }


def contrast_texts(contrasts: Iterable[Contrast]) -> list[str]:
    return [part for contrast in contrasts for part in _contrast_parts(contrast)]


def _contrast_parts(found: Contrast) -> list[str]:
    names, sides, changes = found.variables, (found.first, found.second), "Changes in " * found.of_changes
    lines = (
        wrapped(line, "  ") for line in (*contrast_sentences(found), *persons_sentences(found), *found.notes)
    )
    parts = ["\n".join([found.title, *lines])]
    if found.levels:
        parts.append(difference_table(f"{changes}levels, in scores".capitalize(), names, found.levels, sides))
    # Without a clear overall answer, a table of single effects invites picking the chance ones.
    if found.dynamics_p is not None and found.dynamics_p < CLEAR_P:
        title = f"{changes}drift, per {unit_name(found.time_unit)[:-1]}".capitalize()
        parts.append(difference_table(title, names, found.drift, sides))
    return parts
