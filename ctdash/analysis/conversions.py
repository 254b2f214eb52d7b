"""From a lagged matrix Φ(Δt) back to the drift matrix: A = logm(Φ)/Δt."""

import warnings
from typing import Any

import numpy as np

from ctdash.analysis.spectrum import eigenvalues
from ctdash.analysis.transition import lagged, reachable
from ctdash.model import Array, InputError
from ctdash.model.arrays import as_array, as_finite
from ctdash.model.limits import MAX_MAGNITUDE, MAX_VARIABLES
from ctdash.model.numbers import format_number
from ctdash.model.time_units import format_duration

_LARGEST_LAGGED_MODULUS = 1.1
_ENTRY_ROUNDING = 3e-14
_ALLOWED_RESIDUAL = 1e-9
_FIX = "Fit a continuous-time model to the raw data instead."


def looks_lagged(matrix: Array) -> bool:
    """Whether a matrix is more likely to be Φ at some interval than a drift matrix."""
    diagonal = np.diag(matrix)
    if ((diagonal > 0) & (diagonal < 1)).all():
        return True
    values = eigenvalues(matrix)
    return bool(values.real.max() > 0 and np.abs(values).max() <= _LARGEST_LAGGED_MODULUS)


def drift_from_lagged(phi: Any, dt: float) -> Array:
    """The principal solution A of expm(A·dt) = Φ. `aliasing_caveats` says when there are others."""
    phi, dt = _as_lagged(phi), as_interval(dt)
    _require_principal_logarithm(phi)
    return _logarithm(phi) / dt + 0.0


def aliasing_caveats(phi: Array, dt: float, time_unit: str | None = None) -> tuple[str, ...]:
    """What users must be told about `drift_from_lagged(phi, dt)`."""
    if not eigenvalues(phi).imag.any():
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


def as_interval(value: Any) -> float:
    dt = as_array(value, "The lagged matrix's interval")
    if isinstance(value, bool) or dt.ndim or not 1 / MAX_MAGNITUDE <= dt <= MAX_MAGNITUDE:
        raise InputError(
            f"The lagged matrix's interval must be a number above 0 (from {1 / MAX_MAGNITUDE:g} to "
            f"{MAX_MAGNITUDE:g}). Give the time between measurements, such as 1 or 0.5."
        )
    return float(dt)


def _require_principal_logarithm(phi: Array) -> None:
    values = eigenvalues(phi)
    if not values.all():
        raise InputError(
            "No drift matrix can be found: this lagged matrix has the eigenvalue 0, up to rounding, and a "
            "continuous-time process never forgets its past entirely. "
            "Give more decimals or a shorter interval, or fit a continuous-time model to the raw data."
        )
    negative = values.real[(values.imag == 0) & (values.real < 0)]
    for value in negative:
        if np.isclose(negative, value, rtol=_ALLOWED_RESIDUAL, atol=0).sum() % 2:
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


def _logarithm(phi: Array) -> Array:
    """A real matrix whose exponential is checked to be Φ, so that no imaginary part is ever lost."""
    from scipy.linalg import logm, matrix_balance

    # Balancing takes out the variables' units, and is exact: it scales by powers of 2.
    balanced, (scale, _) = matrix_balance(phi, permute=False, separate=True)
    with warnings.catch_warnings():
        # SciPy warns of inaccuracy, which is measured below.
        warnings.simplefilter("ignore")
        log = _without_noise(logm(balanced).real, balanced)
    if _is_logarithm(log, balanced):
        return log * scale[:, None] / scale
    raise InputError(
        f"No drift matrix can be computed accurately: an eigenvalue of this lagged matrix is almost 0 or "
        f"almost negative. {_FIX}"
    )


def _without_noise(log: Array, phi: Array) -> Array:
    """An absent direct effect comes back as rounding noise, which would be drawn as an arrow."""
    paths = reachable(phi)
    onward = paths - np.eye(len(phi))
    # Where no path leads through a third variable, a lagged effect is direct, however small it is.
    may_be_indirect = onward @ onward > 0
    rounding = min(_ENTRY_ROUNDING * np.linalg.cond(phi), _ALLOWED_RESIDUAL / 100)
    return np.where((paths == 0) | (may_be_indirect & (np.abs(log) <= rounding)), 0.0, log)


def _is_logarithm(log: Array, phi: Array) -> bool:
    if not np.abs(log).max() <= MAX_MAGNITUDE**2:
        return False
    try:
        residual = lagged(log, np.ones(1))[0] - phi
    except InputError:
        return False
    return bool(np.abs(residual).max() <= _ALLOWED_RESIDUAL * np.abs(phi).max())
