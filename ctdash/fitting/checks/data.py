"""Checks of whether the data behave as the model assumes.

With many rows even a harmless departure is significant, so each must also be large enough to matter.
"""

from statistics import NormalDist

import numpy as np

from ctdash.fitting.lagged_data import data_spreads, row_pairs
from ctdash.fitting.prediction import residuals
from ctdash.fitting.result import Fit
from ctdash.fitting.scales import centred
from ctdash.fitting.shown.verdict import Check, Level, named
from ctdash.model import Array, InputError
from ctdash.model.numbers import plural
from ctdash.model.series import Series

_FALSE_ALARMS = 0.01
# The change in level over the study, in SDs.
_NOTABLE_TREND = 0.5
_NOTABLE_CORRELATION, _GROSS_CORRELATION = 0.1, 0.5
_NOTABLE_RATIO = 2.5
_LAGS = (1, 2, 3)
# The share of a variable's values at one end.
_PILED_UP = 0.4
# The look for a momentary part goes this many rows back. A miss costs more than a false alarm, hence a low z.
_OLDEST, _SIGN_OF_NOISE, _NOTABLE_SHARE = 4, 1.64, 0.1

_TRENDS, _PATTERN = "Trends", "Residual autocorrelation"
_USE_DEFAULT = "The default method allows for that."


def data_checks(fit: Fit, series: Series) -> tuple[Check, ...]:
    try:
        surprises = residuals(fit, series)
    except (InputError, np.linalg.LinAlgError):
        return _ends(series), Check(
            _PATTERN, "unchecked", "Not checked: this fit gives no usable predictions."
        )
    checks = (
        *_kept(series),
        *_untimed(series),
        _ends(series),
        _pattern(series, surprises),
        _steadiness(series, surprises),
    )
    if (
        fit.method == "bayes"
    ):  # It has the slow change, the rhythm and the momentary part that these look for.
        return checks
    return (
        *checks,
        _trends(fit, series, surprises),
        _rhythm(fit, series, surprises),
        _momentary(fit, series, surprises),
    )


def _kept(series: Series) -> list[Check]:
    kept = [odd for odd in series.odd if odd.kept]
    if not kept:
        return []
    rows = f"{plural('row', len(kept))} {named([str(odd.row) for odd in kept])}"
    text = (
        f"{kept[0].finding} One such row can decide a fit, so compare it with a fit that leaves out {rows}."
    )
    return [Check("Odd rows", "caution", text, f"it rests on the odd {rows}", fakes_links=True)]


def _untimed(series: Series) -> list[Check]:
    if not series.by_row_order:
        return []
    text = (
        "The rows count as equal steps, because no times were given. A night, or a missed prompt without a row, "
        "then looks like any other interval, which can bias the effects. Time is counted in rows."
    )
    return [Check("Times", "caution", text, "the rows count as equal steps, without their times")]


def _steadiness(series: Series, surprises: Array) -> Check:
    """The size of the prediction errors in each person's first and last third."""
    title, first = "Steady ups and downs", np.flatnonzero(series.is_first)[series.person]
    thirds = 3 * (np.arange(len(first)) - first) // np.bincount(series.person)[series.person]
    sizes = [np.ma.masked_invalid(np.abs(surprises[thirds == k])) for k in (0, 2)]
    ratios = np.ma.abs(np.ma.log(sizes[1].mean(axis=0) / sizes[0].mean(axis=0))).filled(0)
    # The log of a mean of n absolute normal values has a variance of 0.57 / n.
    errors = np.sqrt(sum(0.57 / np.maximum(each.count(axis=0), 1) for each in sizes))
    flagged = ratios > np.maximum(np.log(_NOTABLE_RATIO), _critical(len(ratios)) * errors)
    if not (names := named(series.variables, flagged)):
        return Check(
            title, "good", "The ups and downs do not clearly differ in size between the start and the end."
        )
    text = (
        f"The ups and downs of {names} are up to {np.exp(ratios[flagged].max()):.1f} times as large at one end "
        "of the data as at the other. The model takes them to be steady, so try a shorter period."
    )
    return Check(title, "caution", text, f"the ups and downs of {names} change in size", fakes_links=True)


def _rhythm(fit: Fit, series: Series, surprises: Array) -> Check:
    title, clock = "Daily rhythm", fit.forecaster.clock
    if clock.day is None:
        return Check(title, "unchecked", "Not checked: the times show no days with several reports.")
    angles = 2 * np.pi * clock.read(series).phase
    waves = np.column_stack([np.cos(angles), np.sin(angles)])
    terms = np.nan_to_num(surprises).T[..., None] * (waves - waves.mean(axis=0))
    # Half of the score test's χ² with two degrees of freedom, which is exponential without a rhythm.
    ratios = (terms.sum(axis=1) * np.linalg.pinv(terms).sum(axis=2)).sum(axis=1) / 2
    if not (names := named(series.variables, ratios > np.log(len(ratios) / _FALSE_ALARMS))):
        return Check(title, "good", "No variable follows the time of day more than the model expects.")
    text = f"The level of {names} follows the time of day. {_USE_DEFAULT}"
    return Check(title, "caution", text, f"there is a daily rhythm in {names}", fakes_links=True)


def _momentary(fit: Fit, series: Series, surprises: Array) -> Check:
    """If answers are partly noise, older ones still say something that the latest do not."""
    title, problem = "Momentary part", "the answers have a momentary part"
    if fit.measurement_variances is not None:
        shares = fit.measurement_variances / data_spreads(fit, series) ** 2
        if (shares > _NOTABLE_SHARE).sum() < 2:
            return Check(title, "good", "At most one variable has much measurement error.")
        text = f"The model takes the errors of one report to be independent, which they seldom are. {_USE_DEFAULT}"
        return Check(
            title, "caution", text, "errors that go together would look like links", fakes_links=True
        )
    values = np.nan_to_num(
        (series.values - np.nanmean(series.values, axis=0)) / np.nanstd(series.values, axis=0)
    )
    before = np.zeros((_OLDEST, *values.shape))
    for lag, lagged in enumerate(before, 1):
        earlier, later = row_pairs(series, lag)
        lagged[later] = values[earlier]
    older = before[1:].sum(axis=0)
    news = older - before[0] @ np.linalg.lstsq(before[0], older)[0]
    terms = np.nansum(surprises * news, axis=1)
    if terms.sum() <= _SIGN_OF_NOISE * np.linalg.norm(terms):
        return Check(title, "good", "Older answers add nothing clear to the model's forecasts.")
    text = f"Older answers say more than the model expects, as they do when part of each answer is noise. {_USE_DEFAULT}"
    return Check(title, "caution", text, problem, fakes_links=True)


def _trends(fit: Fit, series: Series, surprises: Array) -> Check:
    """The level moves with time, and the model's predictions do not keep up with it."""
    times = np.where(np.isnan(series.values), np.nan, series.times[:, None])
    times = centred(times, series.person)
    spread = np.maximum(np.nansum(times**2, axis=0), np.finfo(float).tiny)
    slopes = np.nansum(times * centred(series.values, series.person), axis=0) / spread
    spans = series.times[np.roll(series.is_first, -1)] - series.times[series.is_first]
    duration = np.median(spans[_repeated(series)])
    rates = np.abs(slopes) / np.nanstd(series.values, axis=0)
    changes = rates * duration
    # One variable's trend leaks into the others' residuals, so it must show in the values too.
    z = np.minimum(np.abs(np.nansum(times * surprises, axis=0)) / np.sqrt(spread), rates * np.sqrt(spread))
    flagged = (z > _critical(z.size)) & (changes > _NOTABLE_TREND)
    if not (names := named(series.variables, flagged)):
        return Check(
            _TRENDS, "good", "No variable rises or falls over the study more than the model expects."
        )
    fix = "Fit a shorter period." if fit.options.trend else "Add a linear trend, or fit a shorter period."
    text = (
        f"The level of {names} shifts over the study, by up to {changes[flagged].max():.1f} SD. "
        f"That makes effects look longer-lasting than they are, and scenarios start from an outdated level. {fix}"
    )
    return Check(
        _TRENDS,
        "caution",
        text,
        f"there is a trend in {names}, whose latest level it misses",
        fakes_links=True,
    )


def _repeated(series: Series) -> np.ndarray:
    """The persons who have more than one row."""
    return np.unique(series.person[~series.is_first])


def _ends(series: Series) -> Check:
    title = "Floor and ceiling"
    values = series.values
    counts = np.isfinite(values).sum(axis=0)
    varies = np.nanmax(values, axis=0) > np.nanmin(values, axis=0)
    found, effects = [], []
    for effect, word, end in (("floor", "lowest", np.nanmin), ("ceiling", "highest", np.nanmax)):
        shares = np.where(varies, (values == end(values, axis=0)).sum(axis=0) / counts, 0)
        if names := named(series.variables, shares >= _PILED_UP):
            bound = "up to " if (shares >= _PILED_UP).sum() > 1 else ""
            found.append(f"For {names}, {bound}{shares.max():.0%} of the answers are the {word} score.")
            effects.append(f"a {effect} effect in {names}")
    if not found:
        return Check(title, "good", "No variable's answers pile up at its lowest or highest score.")
    advice = "The model assumes room to move both ways, so its effects and intervals are approximate."
    return Check(title, "caution", " ".join([*found, advice]), f"there is {', and '.join(effects)}")


def _pattern(series: Series, surprises: Array) -> Check:
    flagged, largest = np.zeros(len(series.variables), dtype=bool), 0.0
    variances = np.maximum(np.nanmean(surprises**2, axis=0), np.finfo(float).tiny)
    for lag in _LAGS:
        earlier, later = row_pairs(series, lag)
        products = surprises[earlier] * surprises[later] / variances
        counts = np.maximum(np.isfinite(products).sum(axis=0), 1)
        sizes = np.abs(np.nansum(products, axis=0)) / counts
        notable = sizes > np.maximum(
            _critical(sizes.size * len(_LAGS)) / np.sqrt(counts), _NOTABLE_CORRELATION
        )
        flagged, largest = flagged | notable, max(largest, sizes[notable].max(initial=0))
    if not (names := named(series.variables, flagged)):
        return Check(_PATTERN, "good", "The model's prediction errors show no clear pattern over time.")
    text = (
        f"The prediction errors for {names} resemble the ones before them (correlations up to {largest:.2f}). "
        "The model misses something, such as an outside cause, or a change in how things work."
    )
    level: Level = "bad" if largest > _GROSS_CORRELATION else "caution"
    return Check(_PATTERN, level, text, f"the model misses a pattern in {names}", fakes_links=True)


def _critical(tests: int) -> float:
    """The two-sided z value, shared out over this many tests."""
    return NormalDist().inv_cdf(1 - _FALSE_ALARMS / (2 * tests))
