"""A matrix as a file gives it, before anybody has said what kind of matrix it is."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ctdash.analysis import conversions, from_lagged
from ctdash.model import Array, InputError, Model
from ctdash.model.edits import with_time_unit
from ctdash.model.time_units import as_time_unit, format_duration, parse_duration, unit_in

_EXTRAS = ("drift_se", "draws", "diffusion", "covariance")


@dataclass(frozen=True, eq=False)
class Reading:
    """What was found in a file.

    Attributes:
        matrix: as in the file, with its rows put in the order of its columns.
        variables: the names, or None if the file has none.
        name: the file's name, without its ending.
        rows_are_predictors: the direction that the corner cell states, or None if it states none.
        direction_doubt: if not empty, a sentence on why the direction is unclear, so that it must be asked.
        drift_se: the standard errors of `matrix`, be it a drift or a lagged one, and laid out like it.
        draws: [n, p, p], each laid out like `matrix`.
        diffusion: Q, in the order of the variables.
        residual: the covariance of a lagged model's residuals (innovations), in the order of the variables.
        covariance: of the p² cells of `matrix`, taken row by row.
        is_drift: the file itself says that it holds a drift matrix.
        is_lagged: the file itself says that it holds a lagged matrix.
        block: a sentence on which of the file's several sets of estimates was read.
        format: a few words for the kind of file, such as "ctsem parmatrices".
        caveats: sentences that go with the model.
        sheets: the usable sheets, or R objects, in the file.
        sheet: the one that was read.
        time_unit: the one that the file states, if any.
        model: the model, if the file is a whole ctdash model.
    """

    matrix: Array
    variables: tuple[str, ...] | None = None
    name: str = "Model"
    rows_are_predictors: bool | None = None
    drift_se: Array | None = None
    draws: Array | None = None
    diffusion: Array | None = None
    covariance: Array | None = None
    is_drift: bool = False
    format: str = "matrix"
    caveats: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    time_unit: str | None = None
    model: Model | None = None
    residual: Array | None = None
    is_lagged: bool = False
    block: str = ""
    direction_doubt: str = ""

    @property
    def looks_lagged(self) -> bool:
        if self.is_drift or self.model is not None:
            return False
        return self.is_lagged or conversions.looks_lagged(self.matrix)

    def to_model(
        self,
        lagged: float | str | None = None,
        drift: bool = False,
        transpose: bool = False,
        time_unit: str | None = None,
    ) -> Model:
        """The model. A matrix that looks lagged needs either `lagged` or `drift`.

        Args:
            lagged: the matrix is Φ at this interval, and is converted to a drift matrix. Text such as
                "30 min" also gives the time unit, if nothing else does.
            drift: the matrix is a drift matrix, whatever it looks like.
            transpose: its rows are the predictors. A corner cell that says so too does not undo this.
            time_unit: of the drift and of `lagged`.
        """
        self._require_one_kind(lagged, drift)
        time_unit = self._agreed_time_unit(time_unit)
        if self.model is not None:
            return _saved_model(self.model, lagged is not None or transpose, time_unit)
        if self.direction_doubt and not transpose:
            raise InputError(
                f"{self.direction_doubt} If the rows are the predictors, give --transpose (in Python, "
                "transpose=True). If they are the outcomes, head the table with “to \\ from” alone."
            )
        read = self._transposed() if transpose or self.rows_are_predictors else self
        caveats = self.caveats
        if transpose and self.rows_are_predictors is False:
            caveats += ("The file was transposed as asked, against the direction that it states.",)
        if lagged is not None and self.is_drift:
            caveats += ("The matrix was read as lagged as asked, although the file calls it a drift.",)
        if lagged is None and self.is_lagged:
            caveats += ("The matrix was read as a drift as asked, although the file calls it lagged.",)
        if lagged is None and self.residual is not None:
            caveats += (f"{from_lagged.ABOUT_RESIDUALS}was left out: it belongs to a lagged matrix.",)
        as_read = Model(
            read.matrix,
            self.variables,
            name=self.name,
            time_unit=time_unit,
            origin=f"Read from a file ({self.format}). {self.block}".strip(),
            caveats=caveats,
            **read._extras(),
        )
        return as_read if lagged is None else _converted(as_read, self.residual, lagged)

    def _agreed_time_unit(self, asked: str | None) -> str | None:
        unit, stated = as_time_unit(asked), self.time_unit if self.model is None else self.model.time_unit
        if unit and stated and unit != stated:
            raise InputError(
                f"The file's time unit is {stated}, not {unit}. Drop --time-unit (in Python, time_unit)."
            )
        return unit or stated

    def _extras(self) -> dict[str, Any]:
        return {field: value for field in _EXTRAS if (value := getattr(self, field)) is not None}

    def _transposed(self) -> "Reading":
        """The diffusion has no direction. The covariance follows the cells to their new places."""
        p = len(self.matrix)
        cells = np.arange(p * p).reshape(p, p).T.ravel()
        return replace(
            self,
            matrix=self.matrix.T,
            drift_se=None if self.drift_se is None else self.drift_se.T,
            draws=None if self.draws is None else self.draws.swapaxes(1, 2),
            covariance=None if self.covariance is None else self.covariance[np.ix_(cells, cells)],
        )

    def _require_one_kind(self, lagged: float | str | None, drift: bool) -> None:
        if lagged is not None and drift:
            raise InputError(
                "A matrix is either lagged or a drift matrix. Give only one of --lagged and --drift "
                "(in Python, lagged and drift)."
            )
        if lagged is None and not drift and self.looks_lagged:
            raise InputError(
                "This looks like a lagged (discrete-time) matrix, not a drift matrix. Give its interval with "
                "--lagged INTERVAL, or confirm that it is a drift matrix with --drift "
                "(in Python, lagged=INTERVAL or drift=True)."
            )


def _converted(read: Model, residual: Array | None, interval: float | str) -> Model:
    """`read` holds Φ in the place of the drift. What cannot be converted with it is named in a caveat."""
    unit = read.time_unit
    if isinstance(interval, str):
        unit = unit or unit_in(interval, "The interval")
        interval = parse_duration(interval, "The interval", unit)
    dt, notes = conversions.as_interval(interval), []
    if residual is None and read.diffusion is not None:
        residual = read.diffusion
        notes.append(f"{from_lagged.ABOUT_RESIDUALS}was taken from what the file calls the diffusion.")
    model = Model(
        conversions.drift_from_lagged(read.drift, dt),
        read.variables,
        lagged_interval=dt,
        lagged_se=read.drift_se,
        name=read.name,
        time_unit=unit,
        origin=f"{read.origin} Converted from a lagged matrix at {format_duration(dt, unit)}.",
        caveats=read.caveats + conversions.aliasing_caveats(read.drift, dt, unit),
    )
    try:
        if read.draws is not None:
            model = from_lagged.with_lagged_draws(model, read.draws)
        elif read.covariance is not None:
            model = from_lagged.with_lagged_covariance(model, read.covariance)
        elif read.drift_se is not None:
            model = from_lagged.with_lagged_errors(model, read.drift_se)
    except InputError as error:
        notes.append(f"{from_lagged.ABOUT_UNCERTAINTY}uncertainty was left out. {error}")
    try:
        model = model if residual is None else from_lagged.with_residual_covariance(model, residual)
    except InputError as error:
        notes.append(f"{from_lagged.ABOUT_RESIDUALS}was left out, so the model has no diffusion. {error}")
    return replace(model, caveats=(*model.caveats, *notes))


def _saved_model(model: Model, reinterpreted: bool, time_unit: str | None) -> Model:
    if reinterpreted:
        raise InputError(
            "A ctdash model file holds a drift matrix with outcomes in rows. Drop --lagged and --transpose "
            "(in Python, lagged and transpose)."
        )
    return model if time_unit == model.time_unit else with_time_unit(model, time_unit)
