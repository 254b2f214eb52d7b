"""The data and the choices of a tab's Fit page, and what the library makes of them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import pandas as pd

from ctdash.model import InputError
from ctdash.model.series import Series
from ctdash.readers.data import Column, DataChoices, columns, read_data, split_series, to_series
from ctdash.web.backend import jobs
from ctdash.web.backend.cache import cached, load_part
from ctdash.web.pages.fit.view import FitView
from ctdash.web.protocol.tab import Tab
from ctdash.web.protocol.view import DataFile

R = TypeVar("R")


def choosing(tab: Tab, **changes: Any) -> Tab:
    """A changed choice takes the last fit off the screen, since it no longer answers the form."""
    jobs.cancel("fit")
    return tab.changing(FitView, fitting=False, **changes)


def choosing_data(tab: Tab, **changes: Any) -> Tab:
    work = tab.view.of(FitView)
    choices = replace(work.choices, **changes)
    zeros = tuple(pair for pair in work.options.zeros if set(pair) <= set(choices.variables))
    options = replace(work.options, zeros=zeros)
    if not choices.id:
        options = replace(options, traits=None, start=None, origin=None)
    return choosing(
        tab,
        choices=choices,
        options=options,
        mode="one" if work.mode == "each" and not choices.id else work.mode,
    )


def frame_of(file: DataFile) -> pd.DataFrame:
    return cached(_read, file)


def columns_of(file: DataFile) -> tuple[list[Column], tuple[str, ...]]:
    """The columns, and the file's sheets."""
    return cached(_columns, file)


def series_of(tab: Tab) -> Series:
    return _remembering_errors(to_series, tab)


def groups_of(tab: Tab) -> dict[str, Series]:
    if not tab.view.of(FitView).split:
        raise InputError("Choose the column to split by.")
    groups = _remembering_errors(split_series, tab, tab.view.of(FitView).split)
    # In order of time, so that "before" is compared with "after", and not the reverse.
    return dict(sorted(groups.items(), key=lambda group: group[1].times.min()))


def _remembering_errors(function: Callable[..., R], tab: Tab, *arguments: Any) -> R:
    work = tab.view.of(FitView)
    if work.file is None:
        raise InputError("Open a data file first.")
    result = cached(_result_or_error, function, work.file, work.choices, arguments)
    if isinstance(result, InputError):
        raise result
    return result


def _result_or_error(
    function: Callable[..., R], file: DataFile, choices: DataChoices, arguments: tuple
) -> R | InputError:
    frame = frame_of(file)
    try:
        return function(frame, choices, *arguments)
    except InputError as error:
        return error


def _read(file: DataFile) -> pd.DataFrame:
    return read_data(load_part(file.part), file.name, file.sheet)


def _columns(file: DataFile) -> tuple[list[Column], tuple[str, ...]]:
    frame = frame_of(file)
    return columns(frame), tuple(frame.attrs.get("sheets", ()))
