"""A fit together with its verdict."""

from dataclasses import replace

from ctdash.analysis.parallel import Progress, part_of
from ctdash.fitting.estimate import fit_series
from ctdash.fitting.options import FitOptions
from ctdash.fitting.result import Fit
from ctdash.fitting.checks.verdict import assess, with_verdict
from ctdash.model.series import Series

# The second fit, with measurement error, is much the slower one.
_FIRST_SHARE = 0.15


def assessed_fit(
    series: Series, options: FitOptions, progress: Progress | None = None, thorough: bool = False
) -> Fit:
    """It also says which rows of the file were left out, and how the file was read."""
    share = _FIRST_SHARE if thorough and not options.measurement_error else 1.0
    fit = fit_series(series, options, part_of(progress, 0, share))
    verdict = assess(fit, series, part_of(progress, share, 1), thorough)
    if progress:
        progress(1.0)
    return with_verdict(replace(fit, left_out=series.left_out, notes=series.notes), verdict)
