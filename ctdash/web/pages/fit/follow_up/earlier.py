"""The model that a longer export follows, and the offer to refit it."""

from dataclasses import replace
from typing import NamedTuple

from dash import html
from dash.development.base_component import Component

from ctdash.exports.model_file import model_json
from ctdash.fitting.follow_up.continuity import Continuity, continuity, doubt, new_reports, own_series
from ctdash.fitting.follow_up.recipes import (
    as_before,
    recipe_of,
    require_columns,
    with_inputs_of,
    without_past_phases,
)
from ctdash.model import InputError, Model
from ctdash.model.numbers import counted
from ctdash.readers import read_bytes
from ctdash.readers.data import DataChoices, to_series
from ctdash.web.backend.cache import cached, keep_part, load_part
from ctdash.web.backend.faults import for_page
from ctdash.web.components.widgets import button, card, message
from ctdash.web.pages.fit.view import FitView, Followed
from ctdash.web.pages.fit.work import choices_of, choosing, fitting, frame_of
from ctdash.web.protocol.actions import action
from ctdash.web.protocol.tab import Tab
from ctdash.web.protocol.view import DataFile


class Earlier(NamedTuple):
    model: Model
    continuity: Continuity


class _Finding(NamedTuple):
    """What some rows of a file are to a model."""

    continuity: Continuity
    new_rows: int


@action(errors_at="refit")
def refit_as_before(tab: Tab) -> Tab:
    """The form takes the model's choices, so they can be seen, and added to. Inputs that it already has stay.

    Where the fingerprint does not show that it is the same diary, the button has the user say so.
    """
    choices, options = as_before(tab.model)
    if file := tab.view.of(FitView).file:
        found = cached(_finding, tab.model, file, None)
        if isinstance(found, _Finding) and found.continuity == "none":
            choices = without_past_phases(choices, frame_of(file), options)
    choices = with_inputs_of(choices, tab.view.of(FitView).choices)
    # A column that is only said to be assigned is an event, and the form must list it as one.
    placed = (*choices.events, *choices.conditions, choices.phase)
    choices = replace(
        choices, events=(*choices.events, *(name for name in choices.assigned if name not in placed))
    )
    mode = "shared" if options.shared and choices.id else "one"
    tab = choosing(tab, choices=choices, options=options, cohort=options.cohort, mode=mode, picking=False)
    return fitting(keeping(tab, _whose(choices))).changing(FitView, expected=None)


@action(errors_at="refit")
def stop_following(tab: Tab) -> Tab:
    return tab.changing(FitView, followed=None, afresh=True)


def following(tab: Tab) -> Tab:
    """A plain fit follows the open model too, if its rows are known to hold that model's reports, and new ones."""
    work = tab.view.of(FitView)
    if work.followed or work.afresh or work.has_several_fits or not (work.file and tab.model.recipe):
        return tab
    if tab.model.recipe.person is not None:  # Their model must not take the place of the group's.
        return tab
    found = cached(_finding, tab.model, work.file, choices_of(tab))
    if isinstance(found, InputError) or found.continuity != "same" or not found.new_rows:
        return tab
    return keeping(tab, None).changing(FitView, expected=None)


def keeping(tab: Tab, vouched: str | None) -> Tab:
    """The open model is put aside, so that the comparison outlasts opening the new one."""
    part = keep_part(model_json(tab.whole_model()).encode())
    return tab.changing(FitView, followed=Followed(part=part, opening=tab.view.opening, vouched=vouched))


def is_open(tab: Tab) -> bool:
    """Whether the followed model is still the one in the header, where it can be edited."""
    followed = tab.view.of(FitView).followed
    return bool(followed and followed.opening == tab.view.opening and tab.model.recipe)


def earlier_of(tab: Tab) -> Earlier | None:
    """None also while the form selects somebody else's rows."""
    work = tab.view.of(FitView)
    if work.followed is None or work.file is None:
        return None
    model = tab.whole_model() if is_open(tab) else cached(_read, work.followed.part)
    choices = choices_of(tab)
    found = model and cached(_finding, model, work.file, choices)
    if model is None or not isinstance(found, _Finding):
        return None
    is_theirs = found.continuity == "same" or work.followed.vouched == _whose(choices)
    return Earlier(model, found.continuity) if is_theirs else None


def offered_file(tab: Tab) -> str | None:
    """The part of the file, if it continues the open model with new reports."""
    if (file := tab.view.of(FitView).file) is None or tab.model.recipe is None:
        return None
    found = cached(_finding, tab.model, file, None)
    is_offered = isinstance(found, _Finding) and found.new_rows and not doubt(tab.model, found.continuity)
    return file.part if is_offered else None


def shows_another_diary(tab: Tab) -> bool:
    """Whether the page shows a file that may be of another patient than the open model."""
    work = tab.view.of(FitView)
    if (tab.view.page, work.section) != ("fit", "data") or work.file is None or tab.model.recipe is None:
        return False
    found = cached(_finding, tab.model, work.file, None)
    return (isinstance(found, InputError) or bool(doubt(tab.model, found.continuity))) and not earlier_of(tab)


def afresh_button() -> Component:
    return button("Start afresh instead", stop_following(), id="stop-following")


def cards(tab: Tab) -> list[Component]:
    work, name = tab.view.of(FitView), tab.model.name
    if not (work.fitting or work.has_several_fits) and (earlier := earlier_of(tab)):
        text = f"The next fit follows “{earlier.model.name}”, and keeps its names, goals and scenarios."
        return [
            card("Follow-up", None, html.P(text, id="following", className="lead"), tools=[afresh_button()])
        ]
    if work.file is None or tab.model.recipe is None or work.fitting:
        return []
    found = cached(_finding, tab.model, work.file, None)
    if isinstance(found, InputError):
        problem = html.P(for_page(found), id="refit-problem", className="caveat")
        return [
            card("Follow-up", "The open model cannot be refitted with this file. It stays as it is.", problem)
        ]
    if reason := doubt(tab.model, found.continuity):
        return [_doubting(reason)]
    if not found.new_rows:
        return []
    whose = f" of person {person}" if (person := recipe_of(tab.model).person) else ""
    lead = f"This file has {counted(found.new_rows, 'new report')}{whose} since “{name}” was fitted."
    if found.continuity == "same":
        advice = "It holds the earlier ones too. Fit it with the same columns and options."
    else:
        advice = "The earlier ones could not be checked one by one, so refit only if it is the same person’s diary."
    return [
        card(
            "Follow-up",
            None,
            html.P(lead, id="refit-offer", className="lead"),
            html.P(f"{advice} Your names, goals and scenarios stay.", className="caption"),
            message("refit"),
            tools=[button("Refit as before", refit_as_before(), "primary", id="refit")],
        )
    ]


def _doubting(reason: str) -> Component:
    """It does not name the open model, which may be another patient's."""
    advice = "If it is the same person’s, with corrections or only the new days, refit it to keep your work."
    return card(
        "This file starts afresh",
        None,
        html.P(reason, id="refit-doubt"),
        html.P(advice, className="caption"),
        message("refit"),
        tools=[button("It is the same diary: refit", refit_as_before(), id="same-diary")],
    )


def _whose(choices: DataChoices) -> str:
    return repr((choices.id, choices.where, sorted(choices.keep)))


def _finding(model: Model, file: DataFile, choices: DataChoices | None) -> _Finding | InputError:
    """Without `choices`, the file is read as the model's was."""
    try:
        frame, choices = frame_of(file), choices or as_before(model)[0]
        require_columns(frame, choices)
        series = to_series(frame, choices)
        new_rows = new_reports(model, own_series(model, series))
        return _Finding(continuity(model, frame, choices, series), new_rows)
    except InputError as error:
        return error


def _read(part: str) -> Model | None:
    return read_bytes(load_part(part), "model.json").model


ACTIONS = (refit_as_before, stop_following)
