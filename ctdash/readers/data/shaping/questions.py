"""Exports with a row for each question: its name in one column, and the answer in another."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np

from ctdash.model import Array
from ctdash.readers.data import roles
from ctdash.readers.data.cells import Labels, first_spellings, is_numeric, labels, numbers
from ctdash.readers.data.frames import column_names, quoted, require_size, with_note
from ctdash.readers.data.groups import Positions, grouped_by, n_groups, within
from ctdash.readers.data.shaping.keys import find_keys
from ctdash.readers.data.times.columns import time_kind
from ctdash.readers.data.times.finding import rough_times
from ctdash.readers.data.times.within_day import names_day_parts

if TYPE_CHECKING:
    import pandas as pd

_LONGEST_PAUSE = 600  # Seconds between two answers of one report.
_FEWEST_PER_REPORT = 1.5


def with_question_columns(frame: pd.DataFrame, chosen: Collection[str] = ()) -> pd.DataFrame:
    """Each report keeps the index of its first row. Other frames are left as they are."""
    import pandas as pd

    names = frame.columns.tolist()
    # These two are what R's pivot_longer() calls them.
    asking = [name for name in names if roles.is_question_name(name) or (name == "name" and "value" in names)]
    answering = [name for name in names if roles.is_answer_name(name)]
    if not asking:
        pair = _unnamed_pair(frame, answering)
        if pair and pair[1].casefold() not in chosen:
            asking = [pair[0]]
            answering = [pair[1]]
    if not asking or not answering:
        return frame
    question = min(asking, key=lambda name: is_numeric(frame[name]))
    answer = max(answering, key=lambda name: frame[name].count())
    codes, texts = labels(frame[question])
    merged, spellings = pd.factorize(np.array(first_spellings(texts), dtype=object))
    asked = Labels(np.append(merged, -1)[codes], spellings.tolist())
    if not 2 <= len(asked.texts) <= len(frame) / 2:
        return frame
    rows = np.flatnonzero(asked.codes >= 0)
    rest = frame.iloc[rows].drop(columns=[*asking, *answering])
    asked = Labels(asked.codes[rows], asked.texts)
    report, time = _reports(rest, asked.codes)
    firsts = np.unique(report, return_index=True)[1]
    if len(rows) < _FEWEST_PER_REPORT * len(firsts):
        return frame
    require_size(len(firsts), len(asked.texts))
    cells = np.full((len(firsts), len(asked.texts)), None, dtype=object)
    cells[report, asked.codes] = frame[answer].iloc[rows].to_numpy(dtype=object, na_value=None)
    # What differs among a report's rows, such as a reaction time, is about one answer.
    kept = [name for name in rest if name in time or n_groups(report, rest[name]) < 1.1 * len(firsts)]
    prefix = f"{question} " if is_numeric(frame[question]) else ""
    header = column_names([*kept, *(prefix + text for text in asked.texts)])
    columns = [*(rest[name].array[firsts] for name in kept), *(_typed(pd.Series(each)) for each in cells.T)]
    wide = pd.DataFrame(dict(zip(header, columns, strict=True)), index=rest.index[firsts])
    wide.attrs = frame.attrs
    return with_note(
        wide,
        f"The table has a row for each question, in {quoted(question)}. Its {len(rows):,} rows make "
        f"{len(firsts):,} reports, and each report has the number of its first row.",
    )


def _unnamed_pair(frame: pd.DataFrame, answering: list[str]) -> tuple[str, str] | None:
    """The question and the answer: text that tells apart the rows of one person and time, and the only item."""
    top = frame.iloc[:200]
    numeric = (name for name in reversed(top.columns) if is_numeric(top[name]))
    if (last := next(numeric, None)) is None:
        return None
    answer = answering[-1] if answering else last
    for name in reversed(top.select_dtypes(exclude="number").columns):
        if name == answer or is_numeric(top[name]):
            continue
        codes = labels(top[name]).codes
        takes_turns = 2 * codes.max() < len(top) < 2 * np.count_nonzero(np.diff(codes))
        is_key = roles.is_person_name(name) or roles.may_be_person_name(name) or names_day_parts(top[name])
        if is_key or not takes_turns:
            continue
        if not answering and not _has_repeated_rows(top.drop(columns=[name, answer])):
            continue
        rest = frame.drop(columns=[name, answer])
        person, time, _ = find_keys(rest)
        # Beside a mere date it could be the part of the day, and without a person column the person.
        has_clock = len(time) > 1 or any(time_kind(rest[key]) in ("timestamp", "epoch") for key in time)
        if not time or not (answering or (person and has_clock)):
            continue
        report = grouped_by(rest, person, *time)
        if _FEWEST_PER_REPORT * n_groups(report) <= len(rest) < 1.05 * n_groups(report, frame[name]):
            return name, answer
    return None


def _has_repeated_rows(frame: pd.DataFrame) -> bool:
    """As many as reports would give. One or two columns mostly show that it has not."""
    groups = grouped_by(frame)
    for name in frame:
        groups = within(groups, frame[name])
        if _FEWEST_PER_REPORT * n_groups(groups) >= len(frame):
            return False
    return True


def _reports(rest: pd.DataFrame, question: Positions) -> tuple[Positions, tuple[str, ...]]:
    """Each row's report, counted in the file's order; and the columns of the time."""
    import pandas as pd

    person, time, _ = find_keys(rest)
    report = grouped_by(rest, person, *time)
    is_stamped_singly = time and len(rest) < (_FEWEST_PER_REPORT + question.max() / 4) * n_groups(report)
    times = rough_times(rest, time) if is_stamped_singly else None
    if times and times.seconds is not None:
        report = _sittings(grouped_by(rest, person), times.seconds, question)
    # A person or a period under an unknown name shows in questions that come several times.
    for name in sorted(rest, key=lambda name: n_groups(report, rest[name])):
        repeats = len(rest) - n_groups(report, question)
        if repeats < len(rest) / 20:
            break
        finer = within(report, rest[name])
        is_finer = len(rest) - n_groups(finer, question) < 0.9 * repeats
        if is_finer and len(rest) >= _FEWEST_PER_REPORT * n_groups(finer):
            report = finer
    return within(report, pd.Series(question).groupby([report, question]).cumcount()), time


def _sittings(person: Positions, seconds: Array, question: Positions) -> Positions:
    """Where each answer has its own time, a report ends at a pause, or when a question comes again."""
    order = np.lexsort((seconds, person))
    goes_on = np.append(False, (np.diff(seconds[order]) <= _LONGEST_PAUSE) & (np.diff(person[order]) == 0))
    starts, seen = [], set[int]()
    for is_close, asked in zip(goes_on.tolist(), question[order].tolist(), strict=True):
        starts.append(not is_close or asked in seen)
        if starts[-1]:
            seen.clear()
        seen.add(asked)
    return np.cumsum(starts)[np.argsort(order)]


def _typed(answers: pd.Series) -> Array:
    values, faulty = numbers(answers)
    return answers.to_numpy() if faulty.any() else values
