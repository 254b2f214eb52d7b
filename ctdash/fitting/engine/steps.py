"""From a model's matrices to the distribution of each row given the one before it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctdash.fitting.engine.transitions import Intervals, Picker, split, transposed
from ctdash.model import Array


class System(NamedTuple):
    """Any of the models, or a gradient with respect to one. Each person has standard normal effects ξ.

    Attributes:
        intercept: (p, 1 + effects); a person's b is this times (1, ξ).
        initial: the same for the mean of their first state.
        initial_covariance: of the first state, given ξ.
        errors: the covariance of the momentary part, or of measurement error.
        course: [term, variable], the coefficients of the terms that move the levels over time.
        strain: z-scores under a prior that spans several blocks. Their squares add to −2LL.
    """

    drift: Array
    diffusion: Array
    intercept: Array
    initial: Array
    initial_covariance: Array
    errors: Array
    course: Array
    strain: Array


class Steps(NamedTuple):
    """For each row, or a gradient of that: state = phi·previous state + shift·(1, ξ) + N(0, covariance)."""

    phi: Array
    shift: Array
    covariance: Array


class Timeline:
    """Each row follows the one before it, or, if it is `fresh`, the first state."""

    def __init__(self, elapsed: Array, fresh: NDArray[np.bool_], bind: Callable[[Array], Intervals]) -> None:
        self.elapsed, self.fresh, self.bind = elapsed, fresh, bind
        dts, index = np.unique(np.r_[0, elapsed], return_inverse=True)
        self._intervals, self._rows = bind(dts[1:]), Picker(index[1:], len(dts))
        self._fresh = np.flatnonzero(fresh)

    def steps(self, system: System) -> tuple[Steps, Callable[[Steps], System]]:
        """The steps, and a function that carries their gradient back to the system."""
        p, fresh = len(system.drift), self._fresh
        table, table_back = self._intervals(system.drift, system.diffusion)
        blocks = self._rows.pick(np.concatenate([np.eye(p, 3 * p)[None], table]))
        phi, h, covariance = split(blocks)
        shift = _times(h, system.intercept)
        opening = phi[fresh]
        spread = _times(opening, system.initial_covariance)
        shift[fresh] += _times(opening, system.initial)
        covariance[fresh] += spread @ transposed(opening)
        phi[fresh] = 0

        def back(of: Steps) -> System:
            of_blocks = np.concatenate([of.phi, _times(of.shift, system.intercept.T), of.covariance], axis=-1)
            of_shift, of_covariance = of.shift[fresh], of.covariance[fresh]
            of_blocks[fresh, :, :p] = _times(of_shift, system.initial.T) + 2 * of_covariance @ spread
            return System(
                *table_back(self._rows.back(of_blocks)[1:]),
                intercept=_summed(h, of.shift),
                initial=_summed(opening, of_shift),
                initial_covariance=_summed(opening, of_covariance @ opening),
                errors=np.zeros_like(system.errors),
                course=np.zeros_like(system.course),
                strain=np.zeros_like(system.strain),
            )

        return Steps(phi, shift, covariance), back


def _times(stack: Array, matrix: Array) -> Array:
    """stack @ matrix, as one product."""
    return (stack.reshape(-1, len(matrix)) @ matrix).reshape(*stack.shape[:-1], -1)


def _summed(left: Array, right: Array) -> Array:
    """Σ leftᵀ·right over the stacks."""
    return left.reshape(-1, left.shape[-1]).T @ right.reshape(-1, right.shape[-1])
