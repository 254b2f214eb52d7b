"""The methods paragraph, in Markdown. It says only what the model itself records, and marks the rest as gaps."""

import platform
import re
from importlib.metadata import version

from ctdash.analysis.bands import drift_draws, unstable_share
from ctdash.analysis.dynamics import dynamics
from ctdash.analysis.stationary import momentary_share
from ctdash.exports.sharing import WITH_COHORT, is_built_in
from ctdash.figures.networks import Arrows, strongest_count
from ctdash.model import Model
from ctdash.model.numbers import counted, listed, percent, plural
from ctdash.model.scales import state_unit
from ctdash.model.time_units import format_duration
from ctdash.model.version import VERSION
from ctdash.results.question import Question
from ctdash.wording.uncertainty import WHAT_IF, links_sentence

_LIBRARIES = {"numpy": "NumPy", "scipy": "SciPy", "pandas": "pandas", "matplotlib": "Matplotlib"}
_SOURCE = (
    "Ryan and Hamaker, “Time to Intervene: A Continuous-Time Approach to Network Analysis and Centrality”."
)
_OWN_PRIORS = (
    "The priors were ctdash's defaults, set with time in median intervals and each variable in its own SD: "
    "log-normal on the rates of return, logit-normal on the momentary shares, and on the links a mixture of "
    "normal distributions that includes having no links. The posterior was found by Laplace's approximation. "
    "The estimate is averaged over that mixture, so doubtful links are drawn towards zero."
)
_MOVING_LEVEL = (
    "Each variable's level could follow a linear trend, slow bends and a daily rhythm, as far as the data "
    "supported them, and *A* describes the fluctuations around that level."
)


def methods_markdown(model: Model, question: Question, dt: float, arrows: Arrows) -> str:
    """Of a `shareable` model."""
    parts = [
        *_data(model),
        *_model(model),
        _priors(model),
        *_uncertainty(model),
        *_results(model, question, dt, arrows),
    ]
    cautions = [*model.caveats, model.no_advice]
    if model.edited:
        cautions.insert(0, WHAT_IF)
    sections = {
        "Methods": " ".join(filter(None, [*parts, _versions()])),
        "Cautions": "\n".join(f"- {_escaped(each)}" for each in cautions if each),
        "Sources": "\n".join(
            f"- {each}" for each in [_SOURCE, *re.findall(r"Data: .*", _escaped(model.origin))]
        ),
    }
    return "\n".join(f"# {title}\n\n{text}\n" for title, text in sections.items() if text)


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>&$~^|@])", r"\\\1", text)


def _gap(what: str) -> str:
    return f"**\\[To complete: {what}.\\]**"


def _is_fitted(model: Model) -> bool:
    return bool(re.search("[Ff]itted (?:with|by)", model.origin))


def _data(model: Model) -> list[str]:
    names = listed([_escaped(name) for name in model.variables], model.size)
    unit = model.time_unit
    sentences = [f"The model has {counted(model.size, 'variable')}: {names}.", *_origin(model)]
    if model.edited or not is_built_in(model):
        sentences.append(_gap("the participants, the measures and how the data were collected"))
    if state_unit(model) == "SD":
        sentences.append("The variables were standardised.")
    sentences.append(f"Time is in {unit}." if unit else _gap("the unit of time"))
    if model.interval_range:
        shortest, longest = (format_duration(end, unit) for end in model.interval_range)
        span = shortest if shortest == longest else f"{shortest} to {longest}"
        sentences.append(f"Measurements were {span} apart, and effects at other intervals are extrapolated.")
    return sentences


def _origin(model: Model) -> list[str]:
    """That of an edited model says nothing of its present numbers."""
    opening = "What it started as" if model.edited else "Its origin"
    sentences = [f"{opening}: {_escaped(model.origin[0].lower() + model.origin[1:])}"] if model.origin else []
    if model.edited:
        sentences.append(_gap("which effects were set by hand, and on what grounds"))
    return sentences


def _model(model: Model) -> list[str]:
    sentences = [
        "The model is a first-order continuous-time vector autoregressive model, d*Y* = *AY* d*t* + *G* d*W*, in which "
        "the drift matrix *A* holds the direct effects."
    ]
    if _is_fitted(model) and "maximum likelihood" not in model.origin:
        sentences.append(_MOVING_LEVEL)
    if _has_momentary_part(model):
        sentences.append("Each report also has a momentary part, which does not carry over.")
    influences = []
    for kind in ("event", "condition", "phase"):
        names = [f"“{_escaped(each.name)}”" for each in model.inputs if each.kind == kind]
        if names:
            influences.append(f"the {plural(kind, len(names))} {listed(names, len(names))}")
    if influences:
        sentences.append(f"It includes outside influences: {'; '.join(influences)}.")
    if model.lagged_interval:
        interval = format_duration(model.lagged_interval, model.time_unit)
        sentences.append(
            f"*A* was obtained from a lagged matrix at {interval}, as its principal logarithm over that interval."
        )
    if model.edited:
        sentences.append("*A* was afterwards changed by hand.")
    sentences.append(f"The system is {'stable' if dynamics(model).stable else 'not stable'}.")
    return sentences


def _has_momentary_part(model: Model) -> bool:
    """A panel of few waves is fitted with one that is next to nothing."""
    if model.momentary is None or model.diffusion is None:
        return model.momentary is not None
    return not (momentary_share(model.drift, model.diffusion, model.momentary) < 1e-4).all()


def _priors(model: Model) -> str:
    if not _is_fitted(model):
        return "" if is_built_in(model) else _gap("how the model was estimated, with any priors and software")
    if "maximum likelihood" in model.origin:
        return "No priors were used."
    if WITH_COHORT in model.origin:
        return f"The priors came from an earlier fit to a cohort. {_gap('that cohort')}"
    if model.level == "group" or "drawn towards" in model.origin:
        return "The priors were ctdash's defaults for several persons, and the posterior was approximated."
    return _OWN_PRIORS


def _uncertainty(model: Model) -> list[str]:
    draws = drift_draws(model)
    if draws is None:
        errors = "Intervals of *A* are ± 1.96 standard errors; other results have none."
        return [
            errors
            if model.drift_se is not None
            else "The model carries no uncertainty, so there are no intervals."
        ]
    if model.draws is not None:
        source = f"95% intervals are pointwise percentiles over {len(draws):,} draws of *A*."
    else:
        source = (
            "95% intervals of *A* are ± 1.96 standard errors. Those of other results are pointwise percentiles over "
            f"{len(draws):,} normal draws from the covariance of the estimates."
        )
    unstable, links = unstable_share(draws), links_sentence(model)
    return [
        source,
        f"Unstable draws ({percent(unstable)}) were kept." if unstable else "",
        links and f"{links} The intervals of effects hold if there are links.",
    ]


def _results(model: Model, question: Question, dt: float, arrows: Arrows) -> list[str]:
    unit = model.time_unit
    most = strongest_count(model.size)
    shown = ""
    if arrows == "clear":
        shown = ", with only the arrows whose 95% interval excludes zero"
    elif arrows == "strongest" and model.size * (model.size - 1) > most:
        shown = f", with at most the {most} strongest arrows between variables"
    sentences = [
        "Lagged effects are Φ(Δ*t*) = exp(*A*Δ*t*). Total, direct and indirect effects, and total and indirect effect "
        "centrality, follow Ryan and Hamaker.",
        f"Networks show *A*, and Φ at Δ*t* = {format_duration(dt, unit)}{shown}.",
    ]
    if question.horizon:
        horizon = format_duration(question.horizon, unit)
        sentences.append(f"Targets were ranked by their mean benefit over {horizon}.")
    return sentences


def _versions() -> str:
    libraries = listed([f"{name} {version(package)}" for package, name in _LIBRARIES.items()])
    return f"These results were computed with ctdash {VERSION}, on Python {platform.python_version()} with {libraries}."
