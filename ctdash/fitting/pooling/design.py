"""Who can be pooled, and their predictors as the terms of a regression."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ctdash.fitting.engine.steady import ROWS_TO_EXPECT_CHANGE
from ctdash.fitting.scales import centred
from ctdash.model import Array, InputError
from ctdash.model.limits import MAX_DESIGN_TERMS
from ctdash.model.numbers import format_number
from ctdash.model.series import Predictor, Series

_FEWEST_IN_A_CATEGORY = 3


class Question(NamedTuple):
    """Two kinds of person to compare, as rows of the design. The other predictors are at their means."""

    title: str
    labels: tuple[str, str]
    sides: Array
    persons: tuple[int, ...]


def usable_persons(series: Series) -> Series:
    """Without the persons who cannot be pooled. They join `unusable`, and their rows `left_out`."""
    firsts, counts = np.flatnonzero(series.is_first), np.bincount(series.person)
    moves = np.add.reduceat(
        np.abs(centred(series.values, series.person)) > 1e-9 * np.abs(series.values), firsts
    )
    reasons = {f"no value of “{each.name}”": np.isnan(each.values) for each in series.predictors}
    reasons["the same answers every time"] = ~moves.any(axis=1) & (counts >= ROWS_TO_EXPECT_CHANGE)
    return _without(series, reasons)


def with_the_same_persons(parts: Mapping[str, Series]) -> Mapping[str, Series]:
    """If the parts are mostly of the same people, only those who are in all of them.

    Otherwise it would count as a change when those who are worst off drop out.
    """
    everywhere = set.intersection(*(set(series.persons) for series in parts.values()))
    if len(everywhere) < max(2, min(len(series.persons) for series in parts.values()) / 2):
        return parts
    reason = "reports in only some of the parts that are compared"
    return {
        name: _without(series, {reason: ~np.isin(series.persons, [*everywhere])})
        for name, series in parts.items()
    }


def _without(series: Series, reasons: dict[str, np.ndarray]) -> Series:
    counts = np.bincount(series.person)
    kept, unusable, left_out = np.ones(len(counts), bool), list(series.unusable), list(series.left_out)
    for reason, marked in reasons.items():
        if (marked := marked & kept).any():
            unusable += [(series.persons[k], reason) for k in np.flatnonzero(marked)]
            left_out.append((f"a person with {reason}", int(counts[marked].sum())))
            kept &= ~marked
    if kept.all():
        return series
    if kept.sum() < 2:
        raise InputError(
            f"Fewer than two persons can be used: most have {unusable[-1][1]}. Check that column."
        )
    return replace(series.rows(kept[series.person]), unusable=tuple(unusable), left_out=tuple(left_out))


def on_common_scales(parts: Mapping[str, Series]) -> dict[str, Series]:
    """So that a high and a low value of a numeric predictor are the same in each part."""
    scales = []
    for predictors in zip(*(series.predictors for series in parts.values()), strict=True):
        values = np.ma.masked_invalid(np.concatenate([each.values for each in predictors]))
        scales.append((float(values.mean()), float(values.std(ddof=1))) if values.count() > 1 else None)
    return {
        name: replace(
            series,
            predictors=tuple(
                replace(each, scale=scale) for each, scale in zip(series.predictors, scales, strict=True)
            ),
        )
        for name, series in parts.items()
    }


def design_of(series: Series) -> tuple[Array, list[Question]]:
    """[person, term]: 1, and then each predictor's terms, with a mean of 0."""
    coded = [_coded(predictor) for predictor in series.predictors]
    design = np.hstack([np.ones((len(series.persons), 1)), *(terms for terms, _ in coded)])
    (n, count), questions, start = design.shape, [], 1
    if count > MAX_DESIGN_TERMS:
        raise InputError(
            f"The predictors need {count - 1} terms, but at most {MAX_DESIGN_TERMS - 1} fit. Use fewer predictors or categories."
        )
    if count > 1 and n < _FEWEST_IN_A_CATEGORY * count:
        raise InputError(
            f"These predictors need at least {_FEWEST_IN_A_CATEGORY * count} persons, not {n}. Use fewer predictors."
        )
    for predictor, (terms, own) in zip(series.predictors, coded, strict=True):
        end = start + terms.shape[1]
        if np.linalg.matrix_rank(design[:, :end], rtol=1e-8) < end:
            raise InputError(f"“{predictor.name}” follows from the other predictors. Leave one of them out.")
        for question in own:
            sides = np.eye(1, count).repeat(2, axis=0)
            sides[:, start:end] = question.sides
            questions.append(question._replace(sides=sides))
        start = end
    return design, questions


def _coded(predictor: Predictor) -> tuple[Array, list[Question]]:
    """Its terms, and its questions in those alone."""
    name, values = predictor.name, predictor.values
    present, counts = np.unique(values, return_counts=True)
    if len(present) < 2:
        raise InputError(f"Everyone has the same value of “{name}”, so it predicts nothing. Leave it out.")
    if not predictor.categories:
        mean, sd = predictor.scale or (values.mean(), values.std(ddof=1))
        ends = np.array([[mean - sd], [mean + sd]])
        low, high = (f"{name} = {format_number(end, 3)}" for end in ends[:, 0])
        question = Question(
            f"{name}: one SD above the mean against one below",
            (low, high),
            (ends - values.mean()) / (2 * sd),
            (len(values),),
        )
        return (values[:, None] - values.mean()) / (2 * sd), [question]
    labels = [predictor.categories[int(k)] for k in present]
    if counts.min() < _FEWEST_IN_A_CATEGORY:
        raise InputError(
            f"Only {counts.min()} of the persons {'has' if counts.min() == 1 else 'have'} {name} = {labels[counts.argmin()]}, "
            f"but a category needs {_FEWEST_IN_A_CATEGORY}. Merge it with another, or leave their rows out."
        )
    rows = (np.eye(len(present)) - counts / len(values))[:, 1:]
    questions = [
        Question(
            f"{name}: {label} against {labels[0]}",
            (f"{name} = {labels[0]}", f"{name} = {label}"),
            rows[[0, k]],
            (int(counts[0]), int(counts[k])),
        )
        for k, label in enumerate(labels[1:], 1)
    ]
    return rows[np.searchsorted(present, values)], questions
