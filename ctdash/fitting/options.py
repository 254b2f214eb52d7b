"""Which model is fitted."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class FitOptions:
    """The default is a stationary model for one person, or a panel with traits for several.

    Attributes:
        traits: whether persons differ in their equilibrium. None: if there are several.
        start: whether each person starts in their stationary distribution, or the first state is free.
            None: stationary for few persons, and otherwise whichever has the lower BIC.
        measurement_error: each variable is measured with its own independent error.
        dynamic_error: False fixes the diffusion at 0.
        origin: a time that all persons share, such as an age, at which the first state is defined.
        intercept: False fixes the intercept at 0, as in a proportional change model.
        zeros: (cause, outcome) pairs whose drift is fixed at 0.
        trend: each variable's level also changes linearly with time.
        standardize: by each variable's sample mean and SD, over all rows.
    """

    traits: bool | None = None
    start: Literal["stationary", "free"] | None = None
    measurement_error: bool = False
    dynamic_error: bool = True
    origin: float | None = None
    intercept: bool = True
    zeros: tuple[tuple[str, str], ...] = ()
    trend: bool = False
    standardize: bool = False
    method: Literal["bayes", "ml"] | None = None
    seed: int = 0
