"""From the regression paths of a discrete-time model, whichever tool fitted it, to a lagged matrix."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ctdash.model import Array, InputError
from ctdash.model.arrays import as_array, as_covariance
from ctdash.model.limits import MAX_VARIABLES
from ctdash.model.model import as_names
from ctdash.model.numbers import listed
from ctdash.readers.models.reading import Reading

_MAX_CONDITION = 1e8


class Path(NamedTuple):
    """A `lag` of 0 is an effect within one occasion."""

    outcome: str
    predictor: str
    lag: float
    estimate: float
    error: float | None = None


def variables_of(paths: Sequence[Path]) -> list[str]:
    """A predictor without an equation of its own is a covariate."""
    names = list(dict.fromkeys(path.outcome for path in paths))
    if len(names) > MAX_VARIABLES:
        raise InputError(f"The model has {len(names)} variables. Keep at most {MAX_VARIABLES}.")
    return names


def lagged_reading(
    paths: Sequence[Path], tool: str, block: str, residual: Array | None = None, caveats: tuple[str, ...] = ()
) -> Reading:
    """y(t) = S·y(t) + B·y(t−1) + e gives the lagged matrix (I − S)⁻¹·B. `residual` is the covariance of e."""
    names = variables_of(paths)
    inner = [path for path in paths if path.predictor in names]
    _require_first_order(inner, tool)
    p = len(names)
    same_time, lagged, errors = np.zeros((3, p, p))
    for path in inner:
        cell = names.index(path.outcome), names.index(path.predictor)
        if path.lag == 1:
            lagged[cell], errors[cell] = path.estimate, path.error or 0
        elif path.lag == 0:
            same_time[cell] = path.estimate
    has_errors = all(path.error is not None for path in inner if path.estimate) and bool(errors.any())
    if covariates := [path.predictor for path in paths if path.predictor not in names]:
        caveats += (
            f"The effects of {listed(list(dict.fromkeys(covariates)))} were left out, as covariates.",
        )
    if absent := [name for name, effect in zip(names, lagged.diagonal(), strict=True) if not effect]:
        caveats += (f"The table gives no auto-effect for {listed(absent)}, so 0 was used.",)
    if same_time.any():
        if np.linalg.cond(np.eye(p) - same_time) > _MAX_CONDITION:
            raise InputError(
                f"The same-time paths of this {tool} model have no solution. Check that it converged."
            )
        spread = np.linalg.inv(np.eye(p) - same_time)
        lagged = spread @ lagged
        if residual is not None:
            residual = spread @ residual @ spread.T
        caveat = "The paths within one occasion were worked into the lagged matrix."
        if has_errors:
            caveat += " Its standard errors cannot be worked out from the file."
        caveats += (caveat,)
    if residual is not None:
        try:
            residual = as_covariance(residual, "The residual covariance", p)
        except InputError as error:
            residual = None
            caveats += (f"{error} It was left out.",)
    return Reading(
        as_array(lagged, "The lagged matrix"),
        as_names(names, p),
        rows_are_predictors=False,
        drift_se=errors if has_errors and not same_time.any() else None,
        residual=residual,
        is_lagged=True,
        format=f"{tool} output",
        block=block,
        caveats=caveats,
    )


def standardised_by_default(tool: str) -> str:
    """Its output does not show whether it did."""
    return f"{tool} standardises by default: unless you set scale = FALSE, effects are in SDs, not in scale points."


def _require_first_order(paths: list[Path], tool: str) -> None:
    if not any(path.lag == 1 and path.estimate for path in paths):
        raise InputError(
            f"This {tool} table has no lagged effects. Export the estimates of a model with lag 1."
        )
    seen = set()
    for outcome, predictor, lag, estimate, _ in paths:
        effect = f"effect of “{predictor[:40]}” on “{outcome[:40]}”"
        if estimate and (lag not in (0, 1) or (not lag and outcome == predictor)):
            raise InputError(
                f"This {tool} model has an {effect} at lag {lag:g}, which no drift matrix can give. "
                "Export a model with lag 1 only."
            )
        if (outcome, predictor, lag) in seen:
            raise InputError(f"This {tool} output has the {effect} twice. Keep one model, group or person.")
        seen.add((outcome, predictor, lag))


def symmetric(cells: dict[tuple[str, str], float], names: list[str]) -> Array:
    """A matrix from one of its triangles. An absent cell is 0."""
    return np.array(
        [[cells.get((row, column), cells.get((column, row), 0.0)) for column in names] for row in names]
    )
