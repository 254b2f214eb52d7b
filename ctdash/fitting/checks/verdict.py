"""Can this fit be trusted? All checks in a few plain words."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Literal

from ctdash.analysis.parallel import Progress
from ctdash.fitting.checks.check import Check
from ctdash.fitting.checks.data import data_checks
from ctdash.fitting.checks.measurement_error import measurement_error_check
from ctdash.fitting.checks.estimates import estimate_checks
from ctdash.fitting.result import Fit
from ctdash.model.series import Series

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Check", "Verdict", "assess", "with_verdict"]


@dataclass(frozen=True)
class Verdict:
    """`level` is that of the worst check, and `summary` names each problem."""

    level: Literal["good", "caution", "bad"]
    summary: str
    checks: tuple[Check, ...]

    @property
    def failed(self) -> tuple[Check, ...]:
        """The worst first."""
        return _failed(self.checks)

    @property
    def caveats(self) -> tuple[str, ...]:
        return (self.summary,) if self.failed else ()

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(map(asdict, self.checks), columns=["title", "level", "text"])


def assess(fit: Fit, series: Series, progress: Progress | None = None, thorough: bool = True) -> Verdict:
    """The verdict on a fit of `series`. If `thorough`, it is fitted again with measurement error."""
    checks = (
        *estimate_checks(fit, series),
        *data_checks(fit, series),
        measurement_error_check(fit, series, progress, thorough),
    )
    failed = _failed(checks)
    problems = "; ".join(check.problem for check in failed)
    if not failed:
        return Verdict("good", "The checks found no problem with this fit.", checks)
    if failed[0].level == "bad":
        return Verdict("bad", f"Do not rely on this fit: {problems}.", checks)
    return Verdict("caution", f"Read this fit with caution: {problems}.", checks)


def with_verdict(fit: Fit, verdict: Verdict) -> Fit:
    """The fit with this verdict in place of any earlier one. Its problems become a caveat of the model."""
    outdated = fit.verdict.caveats if fit.verdict else ()
    others = (caveat for caveat in fit.model.caveats if caveat not in outdated)
    return replace(fit, verdict=verdict, model=replace(fit.model, caveats=(*verdict.caveats, *others)))


def _failed(checks: tuple[Check, ...]) -> tuple[Check, ...]:
    return tuple(check for level in ("bad", "caution") for check in checks if check.level == level)
