"""The keywords that `fit` shares with its relatives: their types, their signatures and a clear error for a typo."""

from __future__ import annotations

import datetime
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import wraps
from inspect import Parameter, signature
from typing import Literal, ParamSpec, TypeAlias, TypedDict, TypeVar

from ctdash.model import DataFrame, InputError
from ctdash.model.saved.cohort import Cohort
from ctdash.model.series import DailyRow
from ctdash.readers.data.choices import DateOrder

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")

FilePath: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = DataFrame | FilePath
Names: TypeAlias = str | Iterable[str]
Values: TypeAlias = str | float | Iterable[str | float]
Moment: TypeAlias = str | float | datetime.date
ByName: TypeAlias = Mapping[str, Value] | Iterable[tuple[str, Value]]


class FitKeywords(TypedDict, total=False):
    """Those that `fit` explains, for type checkers and editors."""

    method: Literal["bayes", "ml"] | None
    sheet: str | None
    dates: DateOrder | None
    time_unit: str | None
    time_zone: str | None
    beep_hours: float | None
    day_parts: ByName[str | float]
    period: str | None
    row_order: bool
    since: Moment | None
    until: Moment | None
    where: str | None
    keep: Values
    keep_odd: bool | Values
    missing: Values
    scales: ByName[Sequence[float] | str | None]
    answers: Sequence[str] | Sequence[Sequence[str]]
    merge: ByName[Names]
    rename: ByName[str]
    daily: ByName[DailyRow]
    id_case: Literal["same", "different"] | None
    one_person: bool
    predictors: Names
    categorical: Names
    shared: bool | None
    cohort: Cohort | FilePath | None
    events: Names
    conditions: Names
    assigned: Names
    phase: str | None
    phase_starts: Moment | Iterable[Moment]
    schedule: Data | Sequence[Sequence[object]] | None
    start: Literal["stationary", "free"] | None
    trend: bool
    measurement_error: bool
    zeros: Sequence[tuple[str, str]]
    dynamic_error: bool
    intercept: bool
    origin: float | None
    seed: int


class RefitKeywords(FitKeywords, total=False):
    time: Names
    variables: Names
    id: str | None
    traits: bool | None
    standardize: bool


class AsBefore:
    """What the signature of `refit` shows as a default."""

    def __repr__(self) -> str:
        return "<as before>"


def refusing_typos(function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """A keyword that is not in the signature raises an `InputError` that names the closest one."""
    known = list(signature(function).parameters)

    @wraps(function)
    def checked(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Value:
        for name in keywords:
            if name not in known:
                close = get_close_matches(name, known, 1)
                fix = f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(known)}."
                raise InputError(f"“{name}” is not an option of a fit. {fix}")
        return function(*arguments, **keywords)

    return checked


def with_keywords_of(
    source: Callable[..., object], keywords: type, default: AsBefore | None = None
) -> Callable[[Callable[Arguments, Value]], Callable[Arguments, Value]]:
    """`help()` and `inspect.signature` show these `keywords` of `source` in place of the function's `**keywords`."""
    borrowed = [
        parameter.replace(kind=Parameter.KEYWORD_ONLY, default=default or parameter.default)
        for name, parameter in signature(source).parameters.items()
        if name in keywords.__annotations__
    ]

    def spelled_out(function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
        written = signature(function)
        own = [each for each in written.parameters.values() if each.kind != Parameter.VAR_KEYWORD]
        function.__signature__ = written.replace(parameters=[*own, *borrowed])  # type: ignore[attr-defined]
        return function

    return spelled_out
