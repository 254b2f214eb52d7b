"""The steps that every table goes through before its columns are chosen."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ctdash.readers.data.frames import with_names
from ctdash.readers.data.shaping.questions import with_question_columns
from ctdash.readers.data.shaping.short_names import with_short_names
from ctdash.readers.data.shaping.wide import as_long
from ctdash.readers.data.totals import without_totals

if TYPE_CHECKING:
    import pandas as pd


def as_reports(frame: pd.DataFrame, variables: Sequence[str] = ()) -> pd.DataFrame:
    """The table as it is fitted: a row for each report, and a column with a short name for each question.

    A layout that only the values suggest is left as it is, if the chosen `variables` are among its columns.
    """
    chosen = {name.casefold() for name in variables}
    long = without_totals(with_names(as_long(frame, chosen)))
    return with_short_names(with_question_columns(long, chosen))
