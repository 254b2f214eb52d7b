"""What the phases, events and conditions of a fit did."""

from collections.abc import Sequence

from dash import html
from dash.development.base_component import Component

from ctdash.analysis.dynamics import curve_grid, natural_range
from ctdash.analysis.inputs import InputEffects, input_effects
from ctdash.analysis.targets.levers import levers
from ctdash.figures.inputs import input_figure
from ctdash.fitting.result import Fit
from ctdash.fitting.several import Fits
from ctdash.model import InputError, Model
from ctdash.model.numbers import listed
from ctdash.web.backend.cache import cached
from ctdash.web.backend.faults import for_page
from ctdash.web.components.widgets import card, chart, folded, legend, paragraphs
from ctdash.web.pages.fit.group.contrasts import phase_details
from ctdash.wording import levers as lever_words
from ctdash.wording.inputs import input_answers, input_notes, input_sentences, means_caption, response_caption

_MOST_UNFOLDED, _CURVE_STEPS = 4, 60


def cards(fit: Fit, tools: Sequence[Component]) -> list[Component]:
    """`tools` go to the first."""
    model = fit.model
    if not model.inputs:
        return []
    answers = [" ".join(each) for each in cached(input_answers, model)]
    on_phases = len(answers) - len(model.levers)
    whose = " for the typical person" if fit.n_persons > 1 else ""
    found = []
    if on_phases:
        found.append(_phases(fit, answers[:on_phases], whose, tools))
    if model.levers:
        found.append(_levers(model, answers[on_phases:], whose, () if found else tools))
    return found


def experiment_cards(model: Model, tools: Sequence[Component]) -> list[Component]:
    """The question that an experiment was planned for."""
    if not any(each.assigned and each.target for each in model.levers):
        return []
    try:
        found = cached(levers, model, natural_range(model))
    except InputError:
        return []  # The effects below say why.
    if found.others is None:
        return []
    better = [
        name for name, each in zip(model.variables, model.profiles, strict=True) if each.valence == "better"
    ]
    goal = f"Higher counts as better for {listed(better)}." if better else "Higher counts as worse."
    is_confirmed = all(each.valence for each in model.profiles)
    return [
        card(
            lever_words.TITLES["others"],
            None,
            html.P(
                lever_words.experiment_answer(found) or found.no_advice,
                id="experiment-answer",
                className="lead",
            ),
            html.P(
                goal
                if is_confirmed
                else f"{goal} If that is wrong for any variable, so is this answer: set the goals on Intervene.",
                id="experiment-goal",
                className="caption" if is_confirmed else "caveat",
            ),
            tools=tools,
        )
    ]


def cards_of_several(found: Fits) -> list[Component]:
    parts = [
        folded(name, *paragraphs(cached(input_sentences, fit.model)), id=f"inputs-of-{k}")
        for k, (name, fit) in enumerate(found.fits.items())
        if fit.model.inputs
    ]
    return [card("Events, conditions and phases in each", None, *parts)] if parts else []


def _phases(fit: Fit, answers: list[str], whose: str, tools: Sequence[Component]) -> Component:
    notes = input_notes([each for each in fit.model.inputs if each.kind == "phase"])
    return card(
        f"Did it change{whose}?",
        None,
        html.Div(paragraphs(answers, "lead"), id="phases-answer", className="stack"),
        *phase_details(fit),
        html.P(" ".join([means_caption(fit.model), *notes]), className="caption"),
        tools=tools,
    )


def _levers(model: Model, answers: list[str], whose: str, tools: Sequence[Component]) -> Component:
    kinds = " and ".join(f"{kind}s" for kind in dict.fromkeys(each.kind for each in model.levers))
    try:
        effects: InputEffects | str = cached(_effects, model)
    except InputError as error:
        effects = for_page(error)
    blocks: list[Component] = []
    for each, answer in zip(model.levers, answers, strict=True):
        k = model.inputs.index(each)
        words = [html.H3(each.name), html.P(answer, id=f"input-{k}-answer", className="lead")]
        if isinstance(effects, str):
            drawn: list[Component] = [html.P(effects, className="caveat")]
        else:
            drawn = [
                html.P(f"{response_caption(each)} Bands hold 95%.", className="caption"),
                chart(f"input-{k}", input_figure(effects, k), f"The effect of {each.name} over time"),
                legend(f"input-{k}-legend", model.variables),
            ]
        blocks.append(html.Div([html.Div(words), html.Div(drawn)], className="input-answer"))
    if len(rest := blocks[_MOST_UNFOLDED:]) > 1:
        blocks[_MOST_UNFOLDED:] = [folded(f"{len(rest)} more", *rest, id="more-inputs")]
    notes = html.P(" ".join(input_notes(model.levers)), id="input-notes", className="caveat")
    return card(f"What the {kinds} do{whose}", None, *blocks, notes, tools=tools)


def _effects(model: Model) -> InputEffects:
    return input_effects(model, curve_grid(model, natural_range(model), _CURVE_STEPS))
