"""Whether a file continues the diary behind a model."""

from contextlib import suppress
from dataclasses import replace
from typing import Literal

import numpy as np

from ctdash.fitting.follow_up.expectation import last_time
from ctdash.fitting.follow_up.fingerprints import holds
from ctdash.fitting.follow_up.recipes import fitted_choices, recipe_of
from ctdash.model import DataFrame, InputError, Model
from ctdash.model.numbers import counted
from ctdash.model.series import Series
from ctdash.readers.data import DataChoices, to_series

# The file has the "same" earlier reports; "alike" ones, where no fingerprint can tell; "other" ones; or "none".
Continuity = Literal["same", "alike", "other", "none"]

# Of the median interval: two exports may round a time differently.
_SAME_TIME = 0.02
# Without a fingerprint, the number of earlier reports may be off by this share, and a mean by this many SDs.
_ROWS_OFF, _MEAN_OFF = 0.1, 0.5
_OF_THE_ITEMS = ("variables", "merge", "rename", "scales", "daily")


def continuity(earlier: Model, frame: DataFrame, choices: DataChoices, series: Series) -> Continuity:
    """`series` is what `choices` make of `frame`: the rows that are to be fitted."""
    recipe, own = recipe_of(earlier), own_series(earlier, series)
    if recipe.fingerprint:
        with suppress(InputError):  # The file may lack the column of a variable that was since removed.
            written = to_series(frame, _with_fitted_items(earlier, choices), allow_empty=True).written
            assert written is not None
            # A person who is left out of a group this time is still in the file.
            persons = own.persons if len(own.persons) == 1 else list(written.persons)
            if holds(written, recipe.fingerprint, persons):
                return "same"
            return "other" if _is_earlier(earlier, own).any() else "none"
    if not _is_earlier(earlier, own).any():
        return "none"
    return "alike" if _is_alike(earlier, own) else "other"


def doubt(earlier: Model, found: Continuity) -> str:
    """Why the file is not taken for the same diary, unless the user says so. Empty if it is."""
    reports = counted(recipe_of(earlier).rows, "report")
    return {
        "other": f"The earlier reports in this file differ from the model’s {reports}, so it may be another person’s.",
        "none": f"This file has none of the model’s {reports}, so it may be another person’s.",
    }.get(found, "")


def own_series(earlier: Model, series: Series) -> Series:
    """The rows that the model is about."""
    if (person := recipe_of(earlier).person) is None:
        if earlier.level == "person" and len(series.persons) > 1:
            raise InputError(
                f"This model is of one person, but these rows are of {len(series.persons):,}. Use only that person’s."
            )
        return series
    if person not in series.persons:
        raise InputError(
            f"This model is of person “{person}”, who has no usable rows in this file. Choose their export."
        )
    return series.rows(series.person == series.persons.index(person))


def new_reports(earlier: Model, series: Series) -> int:
    """For one person, those after the last one fitted. Persons end at different times, so a group counts its rows."""
    is_earlier = _is_earlier(earlier, series)
    if len(series.persons) > 1 and is_earlier.any():
        return max(len(series.times) - recipe_of(earlier).rows, 0)
    return int(np.count_nonzero(~is_earlier))


def _with_fitted_items(earlier: Model, choices: DataChoices) -> DataChoices:
    """The persons and the times as they are read now, and the columns and the first day of the earlier fit."""
    fitted = fitted_choices(earlier)
    items = {name: getattr(fitted, name) for name in _OF_THE_ITEMS}
    answers = tuple(dict.fromkeys((*choices.answers, *fitted.answers)))
    return replace(
        choices.without_inputs(), **items, since=fitted.since, answers=answers, predictors=(), categorical=()
    )


def _slack(series: Series) -> float:
    return _SAME_TIME * float(np.median(series.intervals)) if len(series.intervals) else 0


def _is_earlier(earlier: Model, series: Series) -> np.ndarray:
    return series.times <= last_time(earlier, series) + _slack(series)


def _is_alike(earlier: Model, series: Series) -> bool:
    """By what every recipe and model hold: the last time, the number of reports, and the means."""
    recipe, is_earlier = recipe_of(earlier), _is_earlier(earlier, series)
    if np.abs(series.times - last_time(earlier, series)).min() > _slack(series):
        return False
    surplus = is_earlier.sum() / recipe.rows - 1
    if len(series.persons) > 1 and surplus > _ROWS_OFF:
        return True  # Persons have joined, or count their own days, so the earlier rows cannot be told apart.
    if abs(surplus) > _ROWS_OFF:
        return False
    columns = dict(zip(series.variables, series.values[is_earlier].T, strict=True))
    return all(
        _has_mean(earlier, k, columns[name]) for k, name in enumerate(recipe.sources) if name in columns
    )


def _has_mean(earlier: Model, variable: int, scores: np.ndarray) -> bool:
    scores = scores[~np.isnan(scores)]
    if not len(scores):
        return False
    if earlier.level_draws is not None:
        levels = earlier.level_draws[:, variable]
        return abs(scores.mean() - levels.mean()) <= max(_MEAN_OFF * scores.std(), 3 * levels.std())
    mean = earlier.profiles[variable].mean
    is_average = not (earlier.levels_at or earlier.inputs)
    return mean is None or not is_average or abs(scores.mean() - mean) <= _MEAN_OFF * scores.std()
