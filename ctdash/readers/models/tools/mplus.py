"""The output of a time series model in Mplus (DSEM), with fixed or random slopes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ctdash.model import Array, InputError
from ctdash.model.numbers import listed, to_number
from ctdash.readers.models.reading import Reading
from ctdash.readers.models.tools.paths import Path, lagged_reading, symmetric, variables_of

_IS_MPLUS = re.compile(
    r"^[ \t]*(Mplus VERSION|MODEL RESULTS\s{1,99}(Posterior|Two-Tailed)|\S{1,12} +ON\s{1,80}\S{1,12}&1 +-?\d)",
    re.M,
)
_RESULTS = re.compile(r"^MODEL RESULTS *$(.*?)(?=^[A-Z][A-Z0-9-]+(?: [A-Z0-9(]|$)|\Z)", re.M | re.S)
_END_OF_INPUT = re.compile(r"INPUT READING|\*\*\* WARNING|SUMMARY OF ANALYSIS")
_LAGGED = re.compile(r"(.+?)(?:[&^](\d+)|(&))")
_WHOLE_FILE = "Open the whole .out file of a model with paths such as y ON y&1."
_MAX_INPUT_LENGTH = 30_000
_MAX_LENGTH = 5_000_000
# Mplus prints no more of a name than this.
_NAME_LENGTH = 8


class _Estimate(NamedTuple):
    """Such as the line "Y&1" under the heading "Y ON": `kind` is "ON" and `subject` is "Y"."""

    is_within: bool
    subject: str
    kind: str
    name: str
    value: float
    error: float


def read_mplus(text: str) -> Reading | None:
    """None if the text is something else."""
    if not _IS_MPLUS.search(text[:2000]):
        return None
    text = "\n".join(text[:_MAX_LENGTH].splitlines())
    results = _RESULTS.search(text)
    commands = _END_OF_INPUT.split(text.partition("INPUT INSTRUCTIONS")[2][:_MAX_INPUT_LENGTH])[0]
    if results is None:
        raise InputError(f"This Mplus output has no MODEL RESULTS. {_WHOLE_FILE}")
    estimates = list(_estimates(results[1]))
    between = [each for each in estimates if not each.is_within]
    # Only the input says which path a random slope stands for.
    if (between and not commands) or not any("Variances" in each.kind for each in between or estimates):
        raise InputError(f"This Mplus output is cut short. {_WHOLE_FILE}")
    syntax = re.sub(r"!\*.*?\*!|![^\n]*", "", commands, flags=re.S).upper()
    random = _random_effects(syntax, between)
    terms = [(each.subject, each.name, each) for each in estimates if each.is_within and each.kind == "ON"]
    terms += [(words[0], words[2], mean) for words, mean in random if len(words) == 3]
    # Residual DSEM has its dynamics among the residuals, y^, beside ordinary regressions.
    of_residuals = [term for term in terms if term[0].endswith("^")]
    paths = [_path(*term) for term in of_residuals or terms]
    if not any(path.lag for path in paths):
        raise InputError(f"This Mplus model has no lagged paths. {_WHOLE_FILE}")
    logs = {_short(words[0]): mean.value for words, mean in random if len(words) == 1}
    slopes = {mean.name for _, mean in random}
    moderators = _moderators(slopes, between)
    caveat = (
        f"The effects are those of a person whose {listed(moderators)} {'are' if moderators[1:] else 'is'} 0."
    )
    block = "The block read is MODEL RESULTS, which is not standardised"
    block += ", with the between-level mean or intercept of each random effect." if random else "."
    if of_residuals:
        block += " The paths are those among the residuals."
    if interval := re.search(r"\bTINTERVAL[^;(]{1,60}\(\s*([\d.]{1,12})\s*\)", syntax):
        block += f" One lag is {interval[1]} units of its time variable."
    residual = _residual(estimates, logs, variables_of(paths))
    return lagged_reading(paths, "Mplus", block, residual, (caveat,) if moderators else ())


def _estimates(results: str) -> Iterator[_Estimate]:
    is_within, subject, kind = True, "", ""
    for words in filter(None, map(str.split, results.splitlines())):
        numbers = [number for word in words[1:3] if (number := to_number(word)) is not None]
        if words[0] == "Group" or words[:2] == ["Latent", "Class"]:
            raise InputError(
                "This Mplus model has several groups or classes. Fit each alone, and open its output."
            )
        if words[-1] == "Level":
            is_within = words[0] == "Within"
        elif len(numbers) == 2:
            yield _Estimate(is_within, subject, kind, words[0], *numbers)
        elif words[-1] in ("ON", "WITH", "BY"):
            subject, kind = words[0], words[-1]
        elif kind in ("ON", "WITH") and words[0].isupper() and len(words) > 1:
            raise InputError(
                f"Mplus gives no number for {subject} {kind} {words[0][:40]}. Check that it converged."
            )
        else:
            subject, kind = "", " ".join(words)


def _random_effects(syntax: str, between: list[_Estimate]) -> list[tuple[list[str], _Estimate]]:
    """The words after the bar in "s | y ON y&1" or "logv | y", and the mean of what stands before it."""
    means = {each.name: each for each in between if each.kind in ("Means", "Intercepts")}
    model = re.split(r"^[ \t]*MODEL *:", syntax, maxsplit=1, flags=re.M)[-1]
    found: list[tuple[list[str], _Estimate]] = []
    for statement in re.sub(r"%[^%\n]*%", ";", model).split(";"):
        label, bar, definition = (part.strip() for part in statement.partition("|"))
        words = definition.split()
        if not bar or not (len(words) == 1 or "ON" in words):
            continue
        if len(words) > 3 or "-" in statement or label[:_NAME_LENGTH] not in means:
            raise InputError(
                f"The Mplus statement “{' '.join(statement.split())[:60]}” could not be matched to one mean. "
                "Give each random effect a statement of its own, or type the lagged matrix into a table."
            )
        if any(mean.name == label[:_NAME_LENGTH] for _, mean in found):
            raise InputError(
                f"Mplus prints several random effects as “{label[:_NAME_LENGTH]}”. Give them names that differ in "
                "their first eight letters, or type the lagged matrix into a table."
            )
        found.append((words, means[label[:_NAME_LENGTH]]))
    return found


def _moderators(slopes: set[str], between: list[_Estimate]) -> list[str]:
    """What must be 0 for the slopes to equal their intercepts: their predictors, also by way of a factor."""
    with_mean = {each.name for each in between if each.kind in ("Means", "Intercepts") and each.value}
    reached = set(slopes)
    factors: list[str] = []
    while (
        new := {e.subject for e in between if e.kind == "BY" and e.name in reached} - reached - set(factors)
    ):
        factors += sorted(new & with_mean)
        reached |= new - with_mean
    predictors = [each.name for each in between if each.kind == "ON" and each.subject in reached]
    return list(dict.fromkeys(predictors + factors))


def _short(name: str) -> str:
    return name.removesuffix("^")[:_NAME_LENGTH]


def _path(outcome: str, predictor: str, estimate: _Estimate) -> Path:
    lagged = _LAGGED.fullmatch(predictor)
    name, lag = (lagged[1], int((lagged[2] or "1")[:3])) if lagged else (predictor, 0)
    return Path(_short(outcome), _short(name), lag, estimate.value, estimate.error)


def _residual(estimates: list[_Estimate], logs: dict[str, float], names: list[str]) -> Array | None:
    """None if a variance is absent, or if a factor carries some of the covariance."""
    within = [each for each in estimates if each.is_within]
    cells = {(_short(e.subject), _short(e.name)): e.value for e in within if e.kind == "WITH"}
    cells |= {(_short(e.name), _short(e.name)): e.value for e in within if e.kind == "Residual Variances"}
    cells |= {(name, name): float(np.exp(min(value, 100))) for name, value in logs.items()}
    has_factor = any(each.kind == "BY" and each.name in names for each in within)
    return None if has_factor or any((name, name) not in cells for name in names) else symmetric(cells, names)
