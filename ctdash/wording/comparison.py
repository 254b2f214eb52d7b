"""How two models differ, in words: the levels, one answer on the dynamics, and only then single effects."""

import numpy as np

from ctdash.analysis.bands import CLEAR_P, Band
from ctdash.analysis.comparing.contrasts import UNNAMED, Contrast
from ctdash.analysis.comparing.differences import Difference
from ctdash.analysis.comparison import Comparison
from ctdash.model import Array
from ctdash.model.numbers import (
    counted,
    format_interval,
    format_number,
    format_within,
    listed,
    signed_within,
    with_unit,
    without_trailing_zeros,
)
from ctdash.model.time_units import format_duration, unit_name

_MOST_NAMED, MOST_LEVELS = 3, 6
# Where effects cancel, TEC is itself near rounding, so its change is judged beside the effects.
_ROUNDING = 1e-10

Labels = tuple[str, str]


def contrast_sentences(contrast: Contrast) -> list[str]:
    """The levels, then the overall answer on the dynamics, and the single effects only if that is clear."""
    labels = (contrast.first, contrast.second)
    p = contrast.means_p if contrast.jumps else contrast.levels_p
    levels = _level_sentences(contrast, labels, contrast.of_changes, p)
    if contrast.dynamics_p is None:
        return [*levels, "Without usable draws, nothing can be said on whether the dynamics differ."]
    return [*levels, *_dynamics_sentences(contrast, labels, contrast.of_changes)]


def persons_sentences(contrast: Contrast) -> list[str]:
    """How many persons are behind it; nothing for one diary."""
    if sum(contrast.persons) <= 1:
        return []
    if len(contrast.persons) == 1:
        return [f"This rests on {counted(contrast.persons[0], 'person')}."]
    first, second = contrast.persons
    return [
        f"This rests on {counted(first, 'person')} in {contrast.first} and {second:,} in {contrast.second}."
    ]


def comparison_sentences(comparison: Comparison) -> list[str]:
    """As for a contrast, and then the largest change of TEC. Without an overall answer, single effects."""
    p = comparison.dynamics_p
    lines = _level_sentences(comparison, UNNAMED, of_changes=False, p=comparison.levels_p)
    lines += _dynamics_sentences(comparison, UNNAMED, of_changes=False)
    if not comparison.drift.difference.any():
        lines.append("The direct effects among the shared variables are the same in both models.")
    elif p is None:
        lines += _single_effects(comparison)
    return [*lines, *_centrality_sentence(comparison)] if p is None or _is_clear(p) else lines


def _single_effects(found: Comparison) -> list[str]:
    """The clear changes of the drift, or the largest if none is clear."""
    drift, sure = found.drift, _clear_cells(found.drift)
    named = sure or [
        (outcome, cause) for cause, outcome in found.ranked_cells() if drift.difference[outcome, cause]
    ]
    lines = [_drift_sentence(found, *cell, UNNAMED) for cell in named[:_MOST_NAMED]]
    if drift.band is None:
        return lines
    count = int(np.count_nonzero((drift.band.upper > drift.band.lower) | drift.is_clear))
    if not sure:
        return ["No direct effect clearly differs. A difference is neither shown nor ruled out.", *lines[:1]]
    return [
        f"The 95% interval excludes zero for {len(sure):,} of the {counted(count, 'direct effect')} "
        "compared. Chance alone does that for about 1 in 20.",
        *lines,
    ]


def _level_sentences(
    found: Comparison | Contrast, labels: Labels, of_changes: bool, p: float | None
) -> list[str]:
    levels, names = found.levels, found.variables
    if levels is None or levels.band is None or p is None:
        return []
    between = f"between {labels[0]} and {labels[1]} ({p_value(p)})"
    what = "changed differently" if of_changes else "differ"
    order = surest_first(levels.band)
    sure = [k for k in order if not levels.band.holds_zero[k]]
    if _is_clear(p) and sure:
        lines = [_level_sentence(names[k], levels[k], labels, of_changes) for k in sure[:MOST_LEVELS]]
        if more := [names[k] for k in sure[MOST_LEVELS:]]:
            lines.append(f"There is also a clear difference in {listed(more)}.")
        if unsure := listed([name for k, name in enumerate(names) if k not in sure]):
            lines.append(f"For {unsure}, a difference is neither shown nor ruled out.")
        return lines
    if _is_clear(p):
        return [f"Taken together, the levels {what} {between}, but no single one stands out."]
    unclear = f"No {'change in level' if of_changes else 'level'} clearly differs {between}."
    if sure:
        return [f"{unclear} {by_chance(listed([names[k] for k in sure]))}"]
    subject = f"the change in {names[order[0]]}" if of_changes else names[order[0]]
    return [" ".join([unclear, *still_possible(f"in {labels[1]}, {subject}", levels.band[order[0]])])]


def surest_first(band: Band) -> list[int]:
    return [int(k) for k in np.argsort(-_sureness(band), kind="stable")]


def still_possible(subject: str, band: Band) -> list[str]:
    lower, upper = float(band.lower), float(band.upper)
    if not lower < upper:
        return []
    possible = f"{subject} could be from {shifted(lower, band)} to {shifted(upper, band)}"
    return [f"A difference is not ruled out: {possible}."]


def dynamics_answer(size: int, differ: str, p: float) -> str:
    meaning = "how the variables act on each other, and how fast they fade"
    claim = f"the dynamics ({meaning if size > 1 else 'how fast a change fades'}) {differ}"
    if _is_clear(p):
        return f"Overall, {claim}."
    return f"Overall, it is not clear whether {claim}. A difference is neither shown nor ruled out."


def size_within(value: float, band: Band | None = None) -> str:
    """Without its sign, and with the digits of its interval if it has one."""
    if band is None:
        return format_number(abs(value), 2)
    return without_trailing_zeros(format_within(abs(float(value)), float(band.lower), float(band.upper)))


def shifted(value: float, band: Band | None = None) -> str:
    return f"{with_unit(size_within(value, band), 'point')} {'lower' if value < 0 else 'higher'}"


def size_range(band: Band) -> str:
    """Of the size of something that is surely not zero."""
    return " to ".join(
        size_within(end, band) for end in sorted([float(band.lower), float(band.upper)], key=abs)
    )


def _level_sentence(name: str, level: Difference, labels: Labels, of_changes: bool) -> str:
    if of_changes:
        return f"{name} {_two_changes(float(level.first), float(level.second), level, labels, 'point')}."
    return f"{name} is {shifted(float(level.difference), level.band)} in {labels[1]} than in {labels[0]} ({_range(level)})."


def _dynamics_sentences(found: Comparison | Contrast, labels: Labels, of_changes: bool) -> list[str]:
    if (p := found.dynamics_p) is None:
        return []
    verb = f"changed differently in {labels[0]} and in" if of_changes else f"differ between {labels[0]} and"
    answer = dynamics_answer(len(found.variables), f"{verb} {labels[1]} ({p_value(p)})", p)
    sure = _clear_cells(found.drift)
    if not _is_clear(p):
        return [answer, by_chance(_arrows(found, sure))] if sure else [answer]
    if not sure:
        return [f"{answer} No single direct effect stands out."]
    sentence = _drift_changes if of_changes else _drift_sentence
    lines = [answer, *(sentence(found, *cell, labels) for cell in sure[:_MOST_NAMED])]
    if rest := sure[_MOST_NAMED:]:
        lines.append(f"The 95% interval also excludes zero for {_arrows(found, rest)}.")
    return lines


def by_chance(names: str) -> str:
    return f"Taken singly, the 95% interval excludes zero for {names}, but with no clear overall answer that can be chance."


def _drift_changes(found: Comparison | Contrast, outcome: int, cause: int, labels: Labels) -> str:
    cell, source, target = found.drift[outcome, cause], *_names(found, outcome, cause)
    what, sign = f"The direct effect of {source} on {target}", 1
    if cause == outcome:
        what, sign = f"The rate at which {source} fades by itself", -1
    changes = _two_changes(sign * float(cell.first), sign * float(cell.second), cell, labels, _per(found))
    return f"{what} {changes}."


def _two_changes(first: float, second: float, cell: Difference, labels: Labels, unit: str) -> str:
    def amount(value: float) -> str:
        size = size_within(value, cell.band)
        return with_unit(size, unit) if unit == "point" else size + unit

    def moved(value: float) -> str:
        return f"{'rose' if value > 0 else 'fell'} by {amount(value)}" if value else "did not move"

    return (
        f"{moved(second)} in {labels[1]} and {moved(first)} in {labels[0]}: "
        f"the changes are {amount(float(cell.difference))} apart ({_range(cell)})"
    )


def _drift_sentence(found: Comparison | Contrast, outcome: int, cause: int, labels: Labels) -> str:
    cell, source, target = found.drift[outcome, cause], *_names(found, outcome, cause)
    first, second = float(cell.first), float(cell.second)
    verb, other = ("raises", "lowers") if second > 0 else ("lowers", "raises")
    if cause == outcome and max(first, second) < 0:
        what = f"by itself, a change in {source} fades {'faster' if second < first else 'more slowly'}"
    elif cause == outcome:
        what = f"the effect of {source} on itself is {'higher' if second > first else 'lower'}"
    elif second == 0:
        what = f"{source} has no direct effect on {target}"
    elif first == 0:
        what = f"{source} {verb} {target}, on which it has no direct effect in {labels[0]}"
    elif (first > 0) != (second > 0):
        what = f"{source} {verb} {target}, which it {other} in {labels[0]}"
    else:
        what = f"{source} {verb} {target} {'more' if abs(second) > abs(first) else 'less'} strongly"
    return f"In {labels[1]}, {what} ({_numbers(cell, _per(found))})."


def _centrality_sentence(comparison: Comparison) -> list[str]:
    sizes = np.abs(comparison.tec.difference)
    if sizes.max() <= _ROUNDING * np.abs(comparison.lagged.second).max():
        return []
    row, variable = divmod(int(sizes.argmax()), sizes.shape[1])
    after = format_duration(comparison.dts[row], comparison.time_unit)
    return [
        f"The total effect on the others (TEC) changes most for {comparison.variables[variable]}, "
        f"after {after} ({_numbers(comparison.tec[row, variable])})."
    ]


def _is_clear(p: float) -> bool:
    return p < CLEAR_P


def p_value(p: float) -> str:
    """Rounded down where it is clear, so that a clear answer never reads 0.05."""
    if p > 0.99:
        return "p > 0.99"
    return "p < 0.01" if p < 0.01 else f"p = {np.floor(p * 100) / 100 if _is_clear(p) else p:.2f}"


def _sureness(band: Band) -> Array:
    """How far the middle of each interval is from zero, in half-widths. Over 1, it excludes zero."""
    lower, upper = band.lower, band.upper
    return np.abs(upper + lower) / np.maximum(upper - lower, 1e-200)


def _clear_cells(drift: Difference) -> list[tuple[int, int]]:
    """The (outcome, cause) of the differences whose interval excludes zero, surest first."""
    if drift.band is None:
        return []
    is_sure = drift.is_clear.ravel()
    order = np.argsort(-_sureness(drift.band), axis=None, kind="stable")
    return [divmod(int(position), len(drift.difference)) for position in order[is_sure[order]]]


def _names(found: Comparison | Contrast, outcome: int, cause: int) -> tuple[str, str]:
    return found.variables[cause], found.variables[outcome]


def _arrows(found: Comparison | Contrast, cells: list[tuple[int, int]]) -> str:
    return listed(["{} → {}".format(*_names(found, *cell)) for cell in cells])


def _per(found: Comparison | Contrast) -> str:
    return f" per {unit_name(found.time_unit)[:-1]}"


def _range(cell: Difference) -> str:
    assert cell.band
    return f"95%: {size_range(cell.band)}"


def _numbers(cell: Difference, per: str = "") -> str:
    def signed(value: Array) -> str:
        if cell.band is None:
            return format_number(float(value), signed=True)
        return signed_within(float(value), float(cell.band.lower), float(cell.band.upper))

    text = f"from {signed(cell.first)} to {signed(cell.second)}{per}; change {signed(cell.difference)}"
    if cell.band is None:
        return text
    text += f", 95%: {format_interval(float(cell.band.lower), float(cell.band.upper))}"
    return f"{text}, so it could be zero" if cell.band.holds_zero else text
