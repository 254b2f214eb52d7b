"""What is known about one variable besides its effects."""

from dataclasses import dataclass
from typing import Literal, get_args

from ctdash.model.arrays import as_finite
from ctdash.model.errors import InputError
from ctdash.model.estimates import Estimates

Valence = Literal["worse", "better", "neither"]


@dataclass(frozen=True)
class Profile:
    """A variable's scale, its worth to the patient, and its place in the networks.

    States are deviations from equilibrium in the model's units; a scale score is `mean + sd·state`.

    Attributes:
        mean: the score at equilibrium.
        sd: the original SD, if the variable was standardised: scale points per model unit.
        minimum, maximum: the ends of the scale.
        valence: whether higher is "worse", "better" or "neither". None is not confirmed, and counts as worse.
        weight: how much the variable counts in the overall burden.
        changeable: whether it can be a target.
        spread: its usual spread in the model's units, for when the model cannot give one.
        position: of its node; the default layout runs from −1 to 1 both ways.
        findings: the (heading, text) cells that files of versions 2 and 3 hold in place of `estimates`.
        estimates: what the data behind a fit show about it.
    """

    mean: float | None = None
    sd: float | None = None
    minimum: float | None = None
    maximum: float | None = None
    valence: Valence | None = None
    weight: float = 1.0
    changeable: bool = True
    spread: float | None = None
    position: tuple[float, float] | None = None
    findings: tuple[tuple[str, str], ...] | None = None
    estimates: Estimates | None = None

    def __post_init__(self) -> None:
        if self.findings is not None:
            if any(isinstance(pair, str) or len(pair) != 2 for pair in self.findings):
                raise InputError("Each of a variable's findings is a heading and a text.")
            vars(self)["findings"] = tuple((str(head), str(text)) for head, text in self.findings)
        if not isinstance(self.estimates, Estimates | None):
            raise InputError("A profile's estimates are an Estimates object.")
        for name in ("mean", "sd", "minimum", "maximum", "weight", "spread"):
            value = getattr(self, name)
            if name == "weight" or not (value is None or (type(value) is float and abs(value) <= 1e9)):
                vars(self)[name] = float(as_finite(value, f"A variable's {name}", ()))
        if self.position is not None:
            vars(self)["position"] = tuple(as_finite(self.position, "A position", (2,)).tolist())
        if self.valence not in (None, *get_args(Valence)):
            raise InputError("A valence says what higher is: worse, better or neither.")
        if not isinstance(self.changeable, bool):
            raise InputError("Whether a variable is changeable must be true or false.")
        if self.weight < 0:
            raise InputError(
                "A weight cannot be negative. Use 0 to leave a variable out, or change its valence."
            )
        if any(value is not None and value < 1e-100 for value in (self.sd, self.spread)):
            raise InputError("A spread or SD must be above 0.")
        if self.minimum is not None and self.maximum is not None and self.minimum >= self.maximum:
            raise InputError("A scale's minimum must lie below its maximum.")
