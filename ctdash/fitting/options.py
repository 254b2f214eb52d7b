"""Which model is fitted."""

from dataclasses import dataclass
from typing import Literal

from ctdash.model import InputError
from ctdash.model.design import as_seed
from ctdash.model.saved.cohort import Cohort


@dataclass(frozen=True)
class FitOptions:
    """The default is a stationary model for one person, and a pooled one for several. `ctdash.fit` explains each field."""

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
    shared: bool | None = None
    cohort: Cohort | None = None

    def __post_init__(self) -> None:
        if self.method not in (None, "bayes", "ml"):
            raise InputError(f"The method is “bayes” or “ml”, not “{str(self.method)[:30]}”.")
        vars(self)["seed"] = as_seed(self.seed)

    @property
    def likelihood_only(self) -> str:
        """What is asked for that only maximum likelihood has, if anything."""
        asked = {
            "A time origin": self.origin is not None,
            "A model without dynamic error": not self.dynamic_error,
            "A model without an intercept": not self.intercept,
            "An auto-effect fixed at 0": any(len(set(pair)) == 1 for pair in self.zeros),
        }
        return next((what for what, is_asked in asked.items() if is_asked), "")

    @property
    def pooled(self) -> bool:
        """Once they are resolved."""
        return self.shared is False

    @property
    def chosen_method(self) -> Literal["bayes", "ml"]:
        return self.method or ("ml" if self.likelihood_only else "bayes")
