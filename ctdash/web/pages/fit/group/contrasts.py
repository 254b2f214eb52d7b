"""A card for each question about a difference: between arms, between periods, or between the arms' changes."""

from dataclasses import replace
from typing import Any, Literal, NamedTuple

from dash import html
from dash.development.base_component import Component
from pydantic import NonNegativeInt

from ctdash.analysis.bands import CLEAR_P
from ctdash.analysis.comparing.contrasts import Contrast
from ctdash.exports.spreadsheets import table_csv
from ctdash.fitting.result import Fit
from ctdash.fitting.several import Fits
from ctdash.model import InputError, Model
from ctdash.results.differences import all_effects
from ctdash.results.fits.contrast import drift_table, levels_table
from ctdash.results.of_model.phases import phase_table
from ctdash.web.components.estimates import estimate_table, named_variables, phrase_table
from ctdash.web.components.widgets import (
    Widget,
    button,
    card,
    folded,
    paragraphs,
)
from ctdash.web.pages.compare.view import CompareView
from ctdash.web.pages.fit.fits import finished_fit, finished_fits
from ctdash.web.pages.fit.view import FitView
from ctdash.web.protocol.actions import Download, action
from ctdash.web.protocol.tab import Tab
from ctdash.wording.comparison import contrast_sentences, persons_sentences

_MOST_UNFOLDED, _MOST_CAVEATS = 5, 3


class _Question(NamedTuple):
    """`models` are the contrast's, under names that tell them apart in Compare."""

    title: str
    contrast: Contrast
    models: tuple[Model, ...]


@action(errors_at="result")
def open_contrast(tab: Tab, position: NonNegativeInt, side: Literal[0, 1] = 0) -> Tab:
    """Compare takes two models, so of two changes it shows the one of `side`."""
    models = _asked(tab, position).models
    first, second = (models[2 + side], models[side]) if len(models) == 4 else models
    return comparing(tab, first, second)


@action(errors_at="result")
def save_contrast(tab: Tab, position: NonNegativeInt) -> Download:
    return Download("difference.csv", table_csv(_asked(tab, position).contrast.to_frame()))


def comparing(tab: Tab, first: Model, second: Model) -> Tab:
    return tab.opening(second).comparing(first).viewing(page="compare").changing(CompareView, pooling=False)


def cards(found: Fit | Fits) -> list[Component]:
    fits = [found] if isinstance(found, Fit) else found.fits.values()
    doubts = [fit.verdict.suitability for fit in fits if fit.verdict and fit.verdict.suits != "good"]
    caveats = list(dict.fromkeys(doubts))[:_MOST_CAVEATS]  # Once, before the first answer.
    first = len(found.contrasts) if isinstance(found, Fit) else 0  # The phases have a card of their own.
    questions = list(enumerate(_questions(found)))[first:]
    drawn = [_card(k, question, caveats if k == first else []) for k, question in questions]
    rest = drawn[_MOST_UNFOLDED:]
    if len(rest) < 2:
        return drawn
    return [*drawn[:_MOST_UNFOLDED], folded(f"{len(rest)} more comparisons", *rest, id="more-contrasts")]


def phase_details(fit: Fit) -> list[Any]:
    """The numbers behind the answer on the phases. Those of several are folded."""
    positions = {each.title: k for k, each in enumerate(fit.contrasts)}
    parts: dict[str, list[Component]] = {}
    for n, phase in enumerate(each for each in fit.model.inputs if each.kind == "phase"):
        described = phase_table(fit.model.variables, phase)
        title = described.title
        names = named_variables(fit.model.variables)
        parts[title] = [phrase_table(described, names, id=f"phase-{n}-levels", className="words compact")]
        if (k := positions.get(title)) is not None:  # A phase that cannot be fitted alone has no dynamics.
            parts[title].append(_single_effects(k, fit.contrasts[k], _tools(k, fit.contrasts[k])))
    if len(parts) == 1:
        return next(iter(parts.values()))
    return [folded(title, *parts[title], id=f"phase-{n}") for n, title in enumerate(parts)]


def _asked(tab: Tab, position: int) -> _Question:
    questions = _questions(finished_fits(tab) if tab.view.of(FitView).has_several_fits else finished_fit(tab))
    if position >= len(questions):
        raise InputError("That comparison is no longer on the page.")
    return questions[position]


def _questions(found: Fit | Fits) -> list[_Question]:
    """Differences between changes come first: in a trial, they are the question."""
    if isinstance(found, Fit):
        return [_Question(each.title, each, each.models) for each in (*found.contrasts, *_own(found))]
    renamed: dict[int, Model] = {}
    within = []
    for fit in found.fits.values():
        for each in _own(fit):
            models = tuple(replace(model, name=f"{model.name}, {fit.model.name}") for model in each.models)
            renamed |= dict(zip(map(id, each.models), models, strict=True))
            within.append(_Question(f"{each.title}, within {fit.model.name}", each, models))
    across = [
        _Question(each.title, each, tuple(renamed.get(id(model), model) for model in each.models))
        for each in sorted(found.contrasts, key=lambda each: not each.of_changes)
    ]
    return across + within


def _own(fit: Fit) -> tuple[Contrast, ...]:
    return fit.group.contrasts if fit.group else ()


def _card(position: int, question: _Question, caveats: list[str]) -> Component:
    found = question.contrast
    return card(
        question.title,
        "Did the two change differently?" if found.of_changes else None,
        *paragraphs(caveats, "caveat"),
        html.Div(_badges(found), className="tools"),
        html.Div(
            paragraphs(contrast_sentences(found), "lead"),
            id=f"contrast-{position}-answer",
            className="sentences",
        ),
        html.Div(paragraphs(persons_sentences(found), "caption"), id=f"contrast-{position}-persons"),
        _levels(position, found),
        _single_effects(position, found, []),
        tools=_tools(position, found),
    )


def _levels(position: int, found: Contrast) -> Component | None:
    if found.levels is None:
        return None
    described = levels_table(found)
    return estimate_table(
        described,
        described.title,
        named_variables(found.variables),
        range(len(found.variables)),
        id=f"contrast-{position}-levels",
        className="compact with-bars sides",
    )


def _single_effects(position: int, found: Contrast, tools: list[Component]) -> Component:
    id = f"contrast-{position}"
    described = drift_table(found)
    effects = estimate_table(
        described,
        described.title,
        described.columns["effect"],
        all_effects(len(found.variables)).causes.tolist(),
        id=f"{id}-effects",
        className="compact with-bars sides scrolling",
    )
    uncorrected = "These intervals are not corrected for their number, so trust the overall answer first."
    more = [effects, *paragraphs([uncorrected, *found.notes], "caption")]
    if tools:
        more.append(html.Div(tools, className="tools"))
    return folded("The single effects", *more, id=f"{id}-more")


def _tools(position: int, found: Contrast) -> list[Component]:
    return [
        *_openers(position, found),
        button("CSV", save_contrast(position=position), id=f"contrast-{position}-save"),
    ]


def _badges(found: Contrast) -> list[Component]:
    return [
        Widget(
            "Badge",
            text=f"{what}: {'clear' if p < CLEAR_P else 'no clear'} difference",
            look="stable" if p < CLEAR_P else "plain",
        )
        for what, p in (("Levels", found.levels_p), ("Dynamics", found.dynamics_p))
        if p is not None
    ]


def _openers(position: int, found: Contrast) -> list[Component]:
    id = f"contrast-{position}-open"
    if not found.of_changes:
        return [button("Open in Compare", open_contrast(position=position), id=id)]
    return [
        button(
            f"Open {label} in Compare", open_contrast(position=position, side=k), "clipped", id=f"{id}-{k}"
        )
        for k, label in enumerate((found.first, found.second))
    ]


ACTIONS = (open_contrast, save_contrast)
