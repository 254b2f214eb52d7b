"""The steps from a file to a model, put together."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from ctdash.model import InputError, Model
from ctdash.model.limits import MAX_FILE_BYTES
from ctdash.readers.formats.containers import open_container
from ctdash.readers.formats.contents import Container
from ctdash.readers.formats.table import Table, one_line, require_file_size
from ctdash.readers.models.additions import with_addition
from ctdash.readers.models.placement import NoMatrixError
from ctdash.readers.models.reading import Reading
from ctdash.readers.models.recognition import read_content
from ctdash.readers.models.tools.equations import refuse_gimme_errors
from ctdash.readers.models.tools.path_tables import by_person_or_group


def read_model(
    path: str | os.PathLike[str],
    lagged: float | str | None = None,
    drift: bool = False,
    transpose: bool = False,
    *,
    time_unit: str | None = None,
    sheet: str | None = None,
    diffusion: str | os.PathLike[str] | None = None,
    covariance: str | os.PathLike[str] | None = None,
    covariance_order: str | None = None,
    draws: str | os.PathLike[str] | None = None,
    residual: str | os.PathLike[str] | None = None,
) -> Model:
    """The model in a file. A matrix that looks lagged needs either `lagged` or `drift`.

    Args:
        lagged: the matrix is Φ at this interval: a number in the time unit, or text such as "30 min".
        drift: the matrix is a drift matrix, whatever it looks like.
        transpose: its rows are the predictors, not the outcomes.
        time_unit: of the drift and of `lagged`.
        sheet: of a workbook, or the object in an R file.
        diffusion: a file with the diffusion covariance, Q.
        covariance: a file with the covariance of the matrix's estimates, for bands.
        covariance_order: how that takes the cells, if it has no labels: by "rows" or "columns".
        draws: instead, a file with draws of the matrix.
        residual: with `lagged`, a file with the covariance of the residuals, which gives the diffusion.
    """
    if covariance is not None and transpose:
        raise InputError(
            "A covariance must be that of a matrix with outcomes in rows, so it cannot go with --transpose. "
            "Give that matrix itself, or draws of it."
        )
    reading = read_bytes(load(path), os.fspath(path), sheet)
    if sheet is None and len(reading.sheets) > 1:
        raise InputError(
            f"The file has several sheets or objects: {_listed(reading.sheets)}. Choose one with "
            "--sheet NAME (in Python, sheet=NAME)."
        )
    model = reading.to_model(lagged, drift, transpose, time_unit)
    return with_files(model, diffusion, covariance, covariance_order, draws, residual)


def with_files(
    model: Model,
    diffusion: str | os.PathLike[str] | None = None,
    covariance: str | os.PathLike[str] | None = None,
    covariance_order: str | None = None,
    draws: str | os.PathLike[str] | None = None,
    residual: str | os.PathLike[str] | None = None,
) -> Model:
    """The model with the additions in these files. See `with_addition`."""
    if covariance is not None and draws is not None:
        raise InputError("Bands come from either draws or a covariance. Give only one of the two.")
    if covariance is None and covariance_order is not None:
        raise InputError("--covariance-order describes a covariance. Give --covariance FILE too.")
    if residual is not None and diffusion is not None:
        raise InputError("The residual covariance gives the diffusion. Give only one of the two.")
    paths = {"diffusion": diffusion, "covariance": covariance, "draws": draws, "residual": residual}
    for kind, path in paths.items():
        if path is not None:
            model = with_addition(model, load(path), os.fspath(path), kind, covariance_order)
    return model


def read_bytes(data: bytes, filename: str = "", sheet: str | None = None) -> Reading:
    """The matrix in a file's content; without `sheet`, the first. The file name names the model."""
    container = open_container(data)
    if isinstance(table := container.parts.get(""), Table) and (models := by_person_or_group(table)):
        container = replace(container, parts=dict(models))
    if list(container.parts) != [""]:
        reading = _read_sheet(container, sheet)
    elif sheet is None:
        reading = read_content(container.parts[""])
    else:
        raise InputError("This file has no sheets. Drop --sheet (in Python, sheet).")
    if reading.model is not None:
        return reading
    # A Windows path is split at both kinds of slash.
    stem = PureWindowsPath(filename).stem
    refuse_gimme_errors(reading, stem)
    is_plain = reading.format == Reading.format
    return replace(
        reading,
        name=stem or reading.name,
        format=f"{reading.format}, {container.format}" if is_plain else reading.format,
    )


def _read_sheet(container: Container, sheet: str | None) -> Reading:
    results: dict[str, Reading | InputError] = {}
    for name, content in container.parts.items():
        try:
            results[name] = read_content(content)
        except InputError as error:
            results[name] = error
    if not results:
        raise InputError("The file has no sheet of cells. Save the table again, or as CSV.")
    # A matrix with a fault stays on offer. Otherwise its neighbour would silently be read in its place.
    offered = [name for name, result in results.items() if not isinstance(result, NoMatrixError)]
    readable = [name for name in offered if isinstance(results[name], Reading)]
    chosen = [*readable, *offered, *results][0] if sheet is None else one_line(sheet)
    if chosen not in results:
        raise InputError(f"There is no sheet or object “{chosen[:40]}”. Choose from: {_listed(results)}.")
    result = results[chosen]
    if isinstance(result, InputError):
        raise InputError(f"In “{chosen[:40]}”: {result}")
    return replace(result, sheets=tuple(offered), sheet=chosen)


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f"“{name[:100]}”" for name in names)


def load(path: str | os.PathLike[str]) -> bytes:
    """A file's bytes; of a pipe, up to one past the limit."""
    try:
        with Path(os.path.expanduser(path)).open("rb") as file:  # noqa: PTH111, Path's raises on "~name"
            # A pipe has no size. Asking a small file for the limit would reserve all that memory.
            size = os.fstat(file.fileno()).st_size or MAX_FILE_BYTES
            require_file_size(size)
            return file.read(size + 1)
    except InputError:
        raise
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        shown = " ".join(os.fspath(path).splitlines())
        raise InputError(f"Cannot read “{shown}”: {reason}. Check the file's name and folder.") from None
