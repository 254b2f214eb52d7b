"""Which model is fitted, and the button that fits it."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal

from dash import html
from dash.development.base_component import Component

from ctdash.fitting.options import FitOptions
from ctdash.fitting.requirements import why_shared
from ctdash.model import InputError
from ctdash.model.numbers import typed_number
from ctdash.web.components.widgets import (
    button,
    card,
    check,
    exact,
    field,
    folded,
    labelled,
    menu,
    message,
    paragraphs,
)
from ctdash.web.pages.fit import people_form
from ctdash.web.pages.fit.follow_up.earlier import following
from ctdash.web.pages.fit.view import FitMode, FitView
from ctdash.web.pages.fit.work import (
    as_fitted,
    choosing,
    columns_of,
    fitting,
    groups_of,
    options_of,
    series_of,
    without_fit,
)
from ctdash.web.protocol.actions import action
from ctdash.web.protocol.tab import Tab

Flag = Literal["traits", "measurement_error", "dynamic_error", "intercept", "trend", "standardize"]

_FLAGS: dict[Flag, str] = {
    "traits": "Persons differ in their usual levels (traits)",
    "measurement_error": "Answers have measurement error",
    "trend": "Levels drift steadily over time (linear trend)",
    "dynamic_error": "Random input (off: needs measurement error)",
    "intercept": "A usual level other than 0 (the intercept)",
}
_METHODS = {"bayes": "with priors, for real diaries", "ml": "maximum likelihood"}
_STARTS = {"": "as the data suggest", "stationary": "stationary", "free": "free"}
_MOST_VARIABLES_WITH_ZEROS = 30
_MODES: dict[FitMode, tuple[str, str]] = {
    "one": (
        "the group, and each person in it",
        "Each person gets a model of their own, which borrows from the others where their diary says little.",
    ),
    "shared": (
        "one model that all persons share",
        "Persons may differ in their usual levels, but in nothing else.",
    ),
    "each": ("one model for each person", "Each person is fitted alone, which takes long diaries."),
    "split": (
        "one model for each value of…",
        "For periods, such as before and after. The parts are compared.",
    ),
}


@action(errors_at="model")
def set_fit_mode(tab: Tab, value: FitMode) -> Tab:
    return choosing(tab, mode=value)


@action(errors_at="model")
def set_split_column(tab: Tab, value: str) -> Tab:
    return choosing(tab, mode="split", split=value or None, baseline=None, pair=(0, 1))


@action(errors_at="model")
def set_baseline(tab: Tab, value: str) -> Tab:
    return choosing(tab, baseline=value, pair=(0, 1))


@action(errors_at="model")
def set_fit_method(tab: Tab, value: Literal["bayes", "ml"]) -> Tab:
    if value == "ml":
        return _with(tab, method=value)
    # The options that only maximum likelihood shows must not go on acting unseen.
    kept = tab.view.of(FitView).options
    links = tuple(pair for pair in kept.zeros if pair[0] != pair[1])
    options = FitOptions(kept.traits, kept.start, zeros=links, standardize=kept.standardize)
    return choosing(tab, options=options)


@action(errors_at="model")
def set_fit_flag(tab: Tab, name: Flag, value: bool) -> Tab:
    return _with(tab, **{name: value})


@action(errors_at="model")
def set_fit_start(tab: Tab, value: Literal["", "stationary", "free"]) -> Tab:
    return _with(tab, start=value or None)


@action(errors_at="model")
def set_fit_origin(tab: Tab, value: str) -> Tab:
    return _with(tab, origin=typed_number(value, "The time origin") if value.strip() else None)


@action(errors_at="model")
def toggle_zero(tab: Tab, value: tuple[str, str]) -> Tab:
    return _with(tab, zeros=tuple(sorted(set(tab.view.of(FitView).options.zeros) ^ {value})))


@action(errors_at="model")
def start_fit(tab: Tab) -> Tab:
    return fitting(following(tab))


@action(errors_at="model")
def cancel_fit(tab: Tab) -> Tab:
    return choosing(without_fit(tab), fitted=tab.view.of(FitView).last_finished)


@action(errors_at="model")
def restore_fit_settings(tab: Tab) -> Tab:
    return as_fitted(tab)


def cards(tab: Tab) -> list[Component]:
    work = tab.view.of(FitView)
    try:
        found = columns_of(work.file)[0] if work.file else None
    except InputError:
        found = None
    if found is None:
        return []
    modes = {mode: label for mode, (label, _) in _MODES.items()}
    if not work.choices.id:
        modes = {"one": "one model", "split": modes["split"]}
    splits = [column.name for column in found if len(column.levels) > 1]
    return [
        card(
            "Model",
            None,
            labelled("Fit", menu("What to fit", modes, work.mode, set_fit_mode(), id="fit-mode")),
            *paragraphs([_meaning(tab)], "caption"),
            *(_split(tab, splits) if work.mode == "split" else []),
            *people_form.sections(tab),
            check(
                "Standardise the variables",
                work.options.standardize,
                set_fit_flag(name="standardize"),
                showLabel=True,
            ),
            folded(
                "More options",
                *_options(tab),
                id="fit-options",
                in_use=work.options != FitOptions(standardize=work.options.standardize),
            ),
            message("model"),
            button("Fit the model", start_fit(), "primary", id="fit"),
        )
    ]


def _meaning(tab: Tab) -> str:
    work = tab.view.of(FitView)
    if work.mode == "one":
        if not work.choices.id:
            return ""
        with suppress(InputError):
            if len((series := series_of(tab)).persons) == 1:
                return ""
            if reason := why_shared(series, options_of(tab)):
                return f"Here all persons share one model, as {reason}."
    return _MODES[work.mode][1]


def _split(tab: Tab, columns: list[str]) -> list[Component]:
    splits = {"": "choose…"} | {name: name for name in columns}
    controls: list[Any] = [
        menu("Split by", splits, tab.view.of(FitView).split or "", set_split_column(), id="split")
    ]
    with suppress(InputError):  # The fit will say why.
        if len(parts := list(groups_of(tab))) > 1:
            options = {name: name for name in sorted(parts)}
            controls += ["against", menu("Compare against", options, parts[0], set_baseline(), id="baseline")]
    return [labelled("Split by", *controls)]


def _options(tab: Tab) -> list[Any]:
    work = tab.view.of(FitView)
    options = work.options
    names = tuple(map(work.choices.name_of, work.choices.variables))
    is_panel = bool(work.choices.id) and work.mode != "each"
    is_ml = options.chosen_method == "ml"
    flags = [
        check(label, getattr(options, name) is not False, set_fit_flag(name=name), showLabel=True)
        for name, label in _FLAGS.items()
        if (is_panel if name == "traits" else is_ml)
    ]
    pairs = [
        (cause, outcome)
        for cause in names[:_MOST_VARIABLES_WITH_ZEROS]
        for outcome in names[:_MOST_VARIABLES_WITH_ZEROS]
        if is_ml or cause != outcome
    ]
    free = {pair: " → ".join(pair) for pair in pairs if pair not in options.zeros}
    zeros = [
        button(f"{' → '.join(pair)}  ×", toggle_zero(value=pair), title="Free this effect again")
        for pair in options.zeros
    ]
    panel = []
    if is_panel:
        start = menu("First state", _STARTS, options.start or "", set_fit_start(), id="fit-start")
        panel.append(labelled("First state", start))
    if is_panel and is_ml:
        origin = field("Time origin", exact(options.origin), set_fit_origin(), "number", id="origin-time")
        panel.append(labelled("Time origin", origin, "shared by all, such as an age"))
    return [
        labelled(
            "Method", menu("Method", _METHODS, options.chosen_method, set_fit_method(), id="fit-method")
        ),
        *flags,
        *panel,
        labelled(
            "Fix at zero",
            html.Div([*zeros, menu("Effect", free, None, toggle_zero(), id="zeros")], className="tools"),
        ),
    ]


def _with(tab: Tab, **changes: Any) -> Tab:
    return choosing(tab, options=replace(tab.view.of(FitView).options, **changes))


ACTIONS = (
    set_fit_mode,
    set_split_column,
    set_baseline,
    set_fit_method,
    set_fit_flag,
    set_fit_start,
    set_fit_origin,
    toggle_zero,
    start_fit,
    cancel_fit,
    restore_fit_settings,
    *people_form.ACTIONS,
)
