"""Repeated measurements as users bring them: bytes → data frame → `Series`."""

from ctdash.readers.data.choices import AmbiguousDatesError, DataChoices
from ctdash.readers.data.inputs.schedule_file import read_schedule
from ctdash.readers.data.proposal import Column, columns, propose
from ctdash.readers.data.series import split_series, to_series
from ctdash.readers.data.shaping.reports import as_reports
from ctdash.readers.data.shaping.wide import as_long
from ctdash.readers.data.tables.files import read_data

__all__ = [
    "AmbiguousDatesError",
    "Column",
    "DataChoices",
    "as_long",
    "as_reports",
    "columns",
    "propose",
    "read_data",
    "read_schedule",
    "split_series",
    "to_series",
]
