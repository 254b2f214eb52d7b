"""Wide example data: injured children before, in and after hospital, simulated from made-up effects."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ctdash.model import Array

WIDE_EXAMPLE_NAME = "Simulated injury study (not real people).csv"

_SEED, _N_PEOPLE, _MISSING_SHARE = 1, 800, 0.03
_EFFECT = 0.55


class _Scale(NamedTuple):
    """A measure with a mean and an SD, or else `levels` that are cut from one."""

    type: str
    mean: float = 50
    sd: float = 10
    levels: Sequence[str] = ()
    cuts: Sequence[float] = ()


_SCORE = _Scale("continuous")
_RATING = _Scale("ordinal", levels="1234567", cuts=(-1.7, -1, -0.35, 0.35, 1, 1.7))
_YES_NO = _Scale("categorical", levels=("no", "yes"), cuts=(0.3,))
_SCALES = {
    "Age": _Scale("continuous", 12, 2),
    "Sex": _Scale("categorical", levels=("boy", "girl"), cuts=(0,)),
    "Heart rate": _Scale("continuous", 96, 14),
    "Blood pressure": _Scale("continuous", 114, 11),
    "Cortisol": _Scale("continuous", 420, 90),
    "Sleep in hospital": _Scale("continuous", 7, 1.1),
    **dict.fromkeys(("Risk gene", "Surgery", "Intensive care", "Therapy"), _YES_NO),
    **dict.fromkeys(
        ("Pain", "Fear", "Helplessness", "Nausea", "Lasting pain", "Nightmares", "Self-blame"), _RATING
    ),
}
# For each époque, each variable's construct and causes. A minus marks a cause that lowers it.
_EPOQUES: tuple[dict[str, tuple[str, ...]], ...] = (
    {
        "Age": ("Background",),
        "Sex": ("Background",),
        "Risk gene": ("Biology",),
        "Parent education": ("Background",),
        "Family income": ("Background", "Parent education"),
        "Unsafe area": ("Background", "-Family income"),
        "Parent depression": ("Family",),
        "Family conflict": ("Family", "Parent depression", "-Family income"),
        "Harsh parenting": ("Family", "Family conflict", "Parent depression"),
        "Earlier trauma": ("History", "Unsafe area", "Family conflict"),
        "Shyness": ("Temperament", "Risk gene"),
        "Earlier anxiety": ("History", "Shyness", "Earlier trauma", "Sex"),
        "Impulsivity": ("Temperament",),
        "Risk taking": ("Temperament", "Impulsivity", "Age"),
        "Earlier grades": ("School", "Parent education", "-Impulsivity"),
        "Friendships": ("Support", "-Shyness"),
    },
    {
        "Injury severity": ("Injury", "Risk taking"),
        "Blood loss": ("Injury", "Injury severity"),
        "Surgery": ("Care", "Injury severity"),
        "Intensive care": ("Care", "Blood loss"),
        "Length of stay": ("Care", "Injury severity", "Surgery"),
        "Inflammation": ("Biology", "Injury severity"),
        "Pain": ("Pain", "Injury severity", "Inflammation"),
        "Morphine dose": ("Care", "Pain"),
        "Nausea": ("Care", "Morphine dose"),
        "Fear": ("Acute response", "Earlier anxiety"),
        "Helplessness": ("Acute response", "Fear"),
        "Acute stress": ("Acute response", "Fear", "Helplessness", "Pain"),
        "Dissociation": ("Acute response", "Acute stress", "Earlier trauma"),
        "Noradrenaline": ("Biology", "Acute stress"),
        "Heart rate": ("Biology", "Noradrenaline", "-Age"),
        "Blood pressure": ("Biology", "Noradrenaline", "Heart rate"),
        "Cortisol": ("Biology", "Noradrenaline", "Risk gene"),
        "Sleep in hospital": ("Sleep", "-Acute stress"),
        "Parent distress": ("Family", "Parent depression"),
        "Parent presence": ("Support", "-Parent distress"),
    },
    {
        "Intrusions": ("PTSD", "Acute stress"),
        "Avoidance": ("PTSD", "Intrusions", "Dissociation"),
        "Hyperarousal": ("PTSD", "Intrusions", "Noradrenaline"),
        "Nightmares": ("Sleep", "Intrusions"),
        "Insomnia": ("Sleep", "Nightmares", "-Sleep in hospital"),
        "Fatigue": ("Sleep", "Insomnia"),
        "Poor attention": ("School", "Insomnia", "Fatigue"),
        "Lasting pain": ("Pain", "Pain"),
        "Mobility": ("Recovery", "-Lasting pain", "-Injury severity"),
        "Sport": ("Recovery", "Mobility"),
        "School absence": ("School", "Length of stay", "-Mobility"),
        "Grades": ("School", "Earlier grades", "-Poor attention", "-School absence"),
        "Self-blame": ("Mood", "Harsh parenting"),
        "Loneliness": ("Support", "-Friendships", "Avoidance"),
        "Low mood": ("Depression", "Self-blame", "Loneliness"),
        "Loss of interest": ("Depression", "Low mood"),
        "Parent PTSD": ("Family", "Parent distress"),
        "Overprotection": ("Family", "Parent PTSD", "Parent distress"),
        "Therapy": ("Care", "Parent PTSD"),
        "Aggression": ("Behaviour", "Hyperarousal", "Harsh parenting"),
        "Quality of life": ("Recovery", "-Low mood", "Sport"),
    },
)
_TOTALS = {
    "PTSD total": ("Intrusions", "Avoidance", "Hyperarousal"),
    "Depression total": ("Low mood", "Loss of interest"),
}


def true_links() -> list[tuple[str, str]]:
    """(cause, effect), before subscales are gathered into their totals."""
    return [
        (cause.removeprefix("-"), name)
        for variables in _EPOQUES
        for name, (_, *causes) in variables.items()
        for cause in causes
    ]


def wide_example() -> tuple[bytes, bytes]:
    """The data and their Variable Table, as CSV files. They are the same at every call."""
    rng = np.random.default_rng(_SEED)
    scores: dict[str, Array] = {}
    columns = {"Simulated child ID": [f"sim-{k + 1:03}" for k in range(_N_PEOPLE)]}
    table: list[Sequence[object]] = [
        ("variable", "type", "construct", "epoque", "parent"),
        (*columns, "ignore", "", "", ""),
    ]
    parents = {part: total for total, parts in _TOTALS.items() for part in parts}
    for epoque, variables in enumerate(_EPOQUES, 1):
        for name, (construct, *causes) in variables.items():
            scale = _SCALES.get(name, _SCORE)
            pull = sum(-scores[cause[1:]] if cause[0] == "-" else scores[cause] for cause in causes)
            scores[name], cells = _measured(_EFFECT * pull + rng.standard_normal(_N_PEOPLE), scale)
            is_missing = rng.random(_N_PEOPLE) < _MISSING_SHARE * (epoque > 1 and name not in parents)
            columns[name] = np.where(is_missing, "", cells).tolist()
            table.append((name, scale.type, construct, epoque, parents.get(name, "")))
    for total, parts in _TOTALS.items():
        columns[total] = [
            f"{sum(map(float, row)):.1f}" for row in zip(*map(columns.__getitem__, parts), strict=True)
        ]
        table.append((total, "continuous", total.removesuffix(" total"), len(_EPOQUES), ""))
    return _csv([list(columns), *zip(*columns.values(), strict=True)]), _csv(table)


def _measured(amounts: Array, scale: _Scale) -> tuple[Array, list[str]]:
    """Standard scores and cells. Effects pass through what was recorded, so that no cause is hidden."""
    scores = _standard(amounts)
    if not scale.levels:
        return scores, [f"{value:.1f}" for value in scale.mean + scale.sd * scores]
    steps = np.digitize(scores, scale.cuts)
    return _standard(steps.astype(float)), [scale.levels[step] for step in steps]


def _standard(values: Array) -> Array:
    return (values - values.mean()) / values.std()


def _csv(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()
