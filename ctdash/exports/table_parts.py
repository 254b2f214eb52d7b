"""Notes on a frame, and columns for 95% intervals."""

from collections.abc import Callable

import numpy as np

from ctdash.analysis.bands import Band
from ctdash.model import DataFrame, Model, TooLargeError


def notes_of(frame: DataFrame) -> list[str]:
    return frame.attrs.get("notes", [])


def add_note(frame: DataFrame, note: str) -> None:
    frame.attrs["notes"] = [*notes_of(frame), note]


def has_bands(model: Model) -> bool:
    return model.draws is not None or model.covariance is not None


def add_band(frame: DataFrame, column: str, band: Band) -> None:
    """Right after the column. Raveled, the band must run as the rows do."""
    for offset, (name, values) in enumerate(band.columns(column).items(), 1):
        frame.insert(list(frame.columns).index(column) + offset, name, np.ravel(values))


def try_bands(frame: DataFrame, columns: list[str], find: Callable[[], list[Band]]) -> None:
    """Where too many draws overflow, the intervals stay empty and the estimates are kept."""
    try:
        found = find()
    except TooLargeError as error:
        found = [Band(*np.full((2, len(frame)), np.nan))] * len(columns)
        add_note(frame, f"No intervals for {', '.join(columns)}. {error}")
    for column, band in zip(columns, found, strict=True):
        add_band(frame, column, band)


def by_cause(band: Band) -> Band:
    """From [..., outcome, cause] to the order of the rows: from, then to."""
    return Band(band.lower.mT, band.upper.mT)
