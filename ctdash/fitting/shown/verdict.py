"""Does the model suit these data, and how much do they say? What the checks found."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Literal

from ctdash.model import Array, DataFrame
from ctdash.model.display import Tabular
from ctdash.model.numbers import listed
from ctdash.tidy import tidy_frame

Level = Literal["good", "caution", "bad", "unchecked"]

Grade = Literal["good", "caution", "bad"]

_MOST_NAMES = 4
# A difference in forecasts is clear at this many standard errors.
_CLEAR = 2.0


@dataclass(frozen=True)
class Check:
    """`text` says what was found and what to do. If the check failed, `problem` says it in a few words.

    Attributes:
        about: whether the model "suits" the data, or how much the data "say".
        fakes_links: whether the problem can look like links to a fit without priors.
    """

    title: str
    level: Level
    text: str
    problem: str = ""
    about: Literal["suits", "says"] = "suits"
    fakes_links: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class HeldOut(Tabular):
    """By how much the model with links beats each rival's forecasts of `n_rows` later rows.

    `gains` are mean differences in log density for a report, and `errors` their standard errors.
    """

    n_rows: int
    rivals: tuple[str, ...]
    gains: Array
    errors: Array

    def standing(self, rival: int) -> str:
        gain, margin = self.gains[rival], _CLEAR * self.errors[rival]
        return "better than" if gain > margin else "worse than" if gain < -margin else "about as well as"

    def to_frame(self) -> DataFrame:
        return tidy_frame({"against": self.rivals}, {"gain": self.gains, "se": self.errors})


@dataclass(frozen=True, repr=False)
class Verdict(Tabular):
    """`level` is that of the worst check, and `summary` names each problem.

    Attributes:
        suits: the level of the worst check on whether the model suits the data. Only "bad" is unusable.
        says_little: the data leave the links open. The rest of the model can be used.
        more_days: about how many would show a link; infinite if more would not help.
    """

    level: Grade
    summary: str
    checks: tuple[Check, ...]
    suits: Grade
    says_little: bool
    more_days: float | None

    @property
    def failed(self) -> tuple[Check, ...]:
        """The worst first."""
        return _failed(self.checks)

    @property
    def caveats(self) -> tuple[str, ...]:
        return (self.summary,) if self.failed else ()

    @property
    def links(self) -> Check:
        return next(check for check in self.checks if check.about == "says")

    @property
    def suitability(self) -> str:
        return suitability(self.checks)[1]

    def to_frame(self) -> DataFrame:
        import pandas as pd

        return pd.DataFrame(map(asdict, self.checks), columns=["title", "level", "text"])


def suitability(checks: tuple[Check, ...]) -> tuple[Grade, str]:
    failed = [check for check in _failed(checks) if check.about == "suits"]
    problems = "; ".join(check.problem for check in failed)
    if not failed:
        return "good", "The checks found no sign that the model misses something."
    if failed[0].level == "bad":
        return "bad", f"The model does not suit these data: {problems}. Do not rely on this fit."
    return "caution", f"Read this fit with caution: {problems}."


def _failed(checks: tuple[Check, ...]) -> tuple[Check, ...]:
    return tuple(check for level in ("bad", "caution") for check in checks if check.level == level)


def named(items: Sequence[str], flagged: Iterable[bool] | None = None) -> str:
    """The flagged items, or all, as "A, B and C"; empty if there are none."""
    names = list(items) if flagged is None else [k for k, flag in zip(items, flagged, strict=True) if flag]
    return listed(names, _MOST_NAMES, "others")
