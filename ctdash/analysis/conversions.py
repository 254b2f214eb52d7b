"""From a lagged matrix Φ(Δt) back to the drift matrix: A = logm(Φ)/Δt."""

import warnings
from typing import Any

import numpy as np

from ctdash.analysis.transition import lagged, reachable
from ctdash.model import Array, InputError
from ctdash.model.arrays import as_array, as_finite
from ctdash.model.limits import MAX_MAGNITUDE, MAX_VARIABLES
from ctdash.model.numbers import format_number
from ctdash.model.time_units import format_duration

_LARGEST_LAGGED_MODULUS = 1.1
# Rounding moves a repeated eigenvalue by about the square root of the machine's precision.
_EIGENVALUE_ROUNDING = 1e-6
_ENTRY_ROUNDING = 1e-14
_ALLOWED_RESIDUAL = 1e-9
_FIX = "Fit a continuous-time model to the raw data instead."


def looks_lagged(matrix: Array) -> bool:
    """Whether a matrix is more likely to be Φ at some interval than a drift matrix."""
    diagonal = np.diag(matrix)
    if ((diagonal > 0) & (diagonal < 1)).all():
        return True
    eigenvalues = np.linalg.eigvals(matrix)
    # A singular drift matrix does not grow, on whichever side of 0 rounding puts its eigenvalue.
    grows = eigenvalues.real.max() > _EIGENVALUE_ROUNDING
    return bool(grows and np.abs(eigenvalues).max() <= _LARGEST_LAGGED_MODULUS + _EIGENVALUE_ROUNDING)


def drift_from_lagged(phi: Any, dt: float) -> Array:
    """The principal solution A of expm(A·dt) = Φ. `aliasing_caveats` says when there are others."""
    phi, dt = _as_lagged(phi), _as_interval(dt)
    _require_principal_logarithm(phi)
    return _logarithm(phi) / dt + 0.0


def aliasing_caveats(phi: Array, dt: float, time_unit: str | None = None) -> tuple[str, ...]:
    """What users must be told about `drift_from_lagged(phi, dt)`."""
    if _is_real(np.linalg.eigvals(phi)).all():
        return ()
    return (
        f"This drift matrix is not unique: others give the same lagged matrix at "
        f"{format_duration(dt, time_unit)} (aliasing). It is the one that oscillates most slowly, and is "
        f"wrong if a real cycle is shorter than {format_duration(2 * dt, time_unit)}.",
    )


def _as_lagged(values: Any) -> Array:
    phi = as_finite(values, "The lagged matrix", (-1, -1))
    if phi.shape[0] != phi.shape[1] or not 1 <= len(phi) <= MAX_VARIABLES:
        raise InputError(
            f"The lagged matrix must be square, with 1 to {MAX_VARIABLES} rows, but has shape {phi.shape}."
        )
    return phi


def _as_interval(value: Any) -> float:
    dt = as_array(value, "The lagged matrix's interval")
    if isinstance(value, bool) or dt.ndim or not 1 / MAX_MAGNITUDE <= dt <= MAX_MAGNITUDE:
        raise InputError(
            f"The lagged matrix's interval must be a number above 0 (from {1 / MAX_MAGNITUDE:g} to "
            f"{MAX_MAGNITUDE:g}). Give the time between measurements, such as 1 or 0.5."
        )
    return float(dt)


def _is_real(eigenvalues: np.ndarray) -> np.ndarray:
    return np.abs(eigenvalues.imag) <= _EIGENVALUE_ROUNDING * np.abs(eigenvalues)


def _require_principal_logarithm(phi: Array) -> None:
    if _is_singular(phi):
        raise InputError(
            "No drift matrix can be found: this lagged matrix has the eigenvalue 0, up to rounding, and a "
            "continuous-time process never forgets its past entirely. "
            "Give more decimals or a shorter interval, or fit a continuous-time model to the raw data."
        )
    eigenvalues = np.linalg.eigvals(phi)
    negative = np.sort(eigenvalues.real[_is_real(eigenvalues) & (eigenvalues.real < 0)])
    for value in negative:
        if np.isclose(negative, value, rtol=2 * _EIGENVALUE_ROUNDING, atol=0).sum() % 2:
            raise InputError(
                f"No real drift matrix exists: this lagged matrix has the negative eigenvalue "
                f"{format_number(value)}, a flip of sign at each step that no continuous-time process "
                f"gives. {_FIX}"
            )
    if negative.size:
        raise InputError(
            f"No drift matrix can be chosen: this lagged matrix has the repeated negative eigenvalue "
            f"{format_number(negative[0])}, so either no real one exists or many do, with opposite "
            f"effects. {_FIX}"
        )


def _is_singular(phi: Array) -> bool:
    """Judged within each feedback loop, so that the exact but tiny eigenvalue of a fast variable passes."""
    from scipy.linalg import matrix_balance

    paths = reachable(phi)
    loops = np.unique(paths * paths.T, axis=0) > 0
    blocks = (matrix_balance(phi[np.ix_(loop, loop)])[0] for loop in loops)
    return any(np.linalg.matrix_rank(block) < len(block) for block in blocks)


def _logarithm(phi: Array) -> Array:
    """A real matrix whose exponential is checked to be Φ, so that no imaginary part is ever lost."""
    from scipy.linalg import logm, matrix_balance

    # Balancing takes out the variables' units, and is exact: it scales by powers of 2.
    balanced, (scale, _) = matrix_balance(phi, permute=False, separate=True)
    with warnings.catch_warnings():
        # SciPy warns of inaccuracy, which is measured below.
        warnings.simplefilter("ignore")
        log = np.where(reachable(phi) > 0, logm(balanced).real, 0.0)
        size, inverse = np.abs(balanced), np.abs(np.linalg.inv(balanced))
        rounding = _ENTRY_ROUNDING * (size @ inverse + inverse @ size)
    # An absent direct effect comes back as rounding noise, which would be drawn as an arrow.
    for candidate in (np.where(np.abs(log) > rounding, log, 0.0), log):
        if _is_logarithm(candidate, balanced):
            return candidate * scale[:, None] / scale
    raise InputError(
        f"No drift matrix can be computed accurately: an eigenvalue of this lagged matrix is almost 0 or "
        f"almost negative. {_FIX}"
    )


def _is_logarithm(log: Array, phi: Array) -> bool:
    if not np.abs(log).max() <= MAX_MAGNITUDE**2:
        return False
    try:
        residual = lagged(log, np.ones(1))[0] - phi
    except InputError:
        return False
    return bool(np.abs(residual).max() <= _ALLOWED_RESIDUAL * np.abs(phi).max())
