"""A matrix as a file gives it, before anybody has said what kind of matrix it is."""

from dataclasses import dataclass

from ctdash.analysis import conversions
from ctdash.model import Array, InputError, Model
from ctdash.model.time_units import as_time_unit


@dataclass(frozen=True, eq=False)
class Reading:
    """What was found in a file.

    Attributes:
        matrix: as in the file, with its rows put in the order of its columns.
        variables: the names, or None if the file has none.
        name: the file's name, without its ending.
        rows_are_predictors: the direction that the corner cell states, or None if it states none.
    """

    matrix: Array
    variables: tuple[str, ...] | None = None
    name: str = "Model"
    rows_are_predictors: bool | None = None

    @property
    def looks_lagged(self) -> bool:
        return conversions.looks_lagged(self.matrix)

    def to_model(
        self,
        lagged: float | None = None,
        drift: bool = False,
        transpose: bool = False,
        time_unit: str | None = None,
    ) -> Model:
        """The model. A matrix that looks lagged needs either `lagged` or `drift`.

        Args:
            lagged: the matrix is Φ at this interval, and is converted to a drift matrix.
            drift: the matrix is a drift matrix, whatever it looks like.
            transpose: its rows are the predictors. A corner cell that says so too does not undo this.
            time_unit: of the drift and of `lagged`.
        """
        self._require_one_kind(lagged, drift)
        matrix = self.matrix.T if transpose or self.rows_are_predictors else self.matrix
        caveats: tuple[str, ...] = ()
        if transpose and self.rows_are_predictors is False:
            caveats += ("The file was transposed as asked, against the direction in its corner cell.",)
        if lagged is not None:
            phi, matrix = matrix, conversions.drift_from_lagged(matrix, lagged)
            caveats += conversions.aliasing_caveats(phi, float(lagged), as_time_unit(time_unit))
        return Model(matrix, self.variables, name=self.name, time_unit=time_unit, caveats=caveats)

    def _require_one_kind(self, lagged: float | None, drift: bool) -> None:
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
