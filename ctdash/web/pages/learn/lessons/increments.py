"""The linear increments model finds the mechanism in frequent waves, and a false arrow in rare ones."""

from functools import cache
from itertools import permutations
from typing import Any, Literal

import numpy as np
from dash import html
from dash.development.base_component import Component

from ctdash.analysis.bands import Band
from ctdash.figures.charts import on_one_scale
from ctdash.figures.lessons.change import cumulative_figure
from ctdash.lessons.increments import Increments, linear_increments
from ctdash.lessons.waves import every_kth_wave, simulate_waves
from ctdash.model import InputError, Model
from ctdash.model.numbers import counted, format_number
from ctdash.model.series import Series
from ctdash.readers.data import DataChoices
from ctdash.results.rounding import number_cells
from ctdash.web.backend.cache import cached
from ctdash.web.backend.faults import for_page
from ctdash.web.components.widgets import Widget, card, chart, menu, paragraphs, switch, table
from ctdash.web.pages.learn.lesson import Choice, Control, Lesson, Prediction, Setup, Slider
from ctdash.web.pages.learn.lessons import panel_upload
from ctdash.web.pages.learn.view import LearnView, setting
from ctdash.web.protocol.actions import action
from ctdash.web.protocol.tab import Tab
from ctdash.web.protocol.view import DataFile
from ctdash.wording.series import rows_sentence

_MONTHS = 72
_PERSONS = Choice("persons", "Persons", {100: "100", 300: "300", 1000: "1,000"}, 1000)


@action(errors_at="lesson")
def set_increments_choice(tab: Tab, name: Literal["persons", "cause", "outcome"], value: int) -> Tab:
    return setting(tab, **{name: value})


@cache
def _model() -> Model:
    return Model(
        [[-0.05, 0, 0], [-0.05, -0.05, 0], [0, 0.05, -0.05]],
        ["Virus", "Immune cells", "Haemoglobin"],
        0.1 * np.eye(3),
        name="Virus, immune cells and haemoglobin",
        origin="Made-up numbers for the chain that Aalen and others found in the Swiss HIV Cohort Study.",
        time_unit="months",
    )


def _controls(model: Model) -> list[Control]:
    return [
        Slider("k", "Keep one wave in", 1, 1, 24, 1),
        Choice("baseline", "Regress on", {"yes": "Lagged and baseline", "no": "Lagged only"}),
    ]


def _extra(setup: Setup) -> list[Any]:
    persons = switch(
        "Persons",
        _PERSONS.options,
        _persons(setup),
        set_increments_choice(name="persons"),
        id="control-persons",
    )
    return [
        *([] if setup.tab.view.of(LearnView).file else ["Persons", persons]),
        *panel_upload.controls(setup.tab),
    ]


def _persons(setup: Setup) -> int:
    return int(_PERSONS.read(setup.values.get("persons")))


@cache
def _simulated(persons: int) -> Series:
    return simulate_waves(_model(), range(_MONTHS + 1), persons)


def _panel(source: int | tuple[DataFile, DataChoices]) -> Series:
    """`source` is a number of simulated persons, or an upload; either makes a short cache key."""
    return _simulated(source) if isinstance(source, int) else cached(panel_upload.read_panel, *source)


def _fit(source: int | tuple[DataFile, DataChoices], k: int, baseline: bool) -> Increments:
    return linear_increments(every_kth_wave(_panel(source), k), baseline)


def _notes(source: tuple[DataFile, DataChoices]) -> list[str]:
    series = _panel(source)
    return [f"{source[0].name}: {rows_sentence(series)}", *series.notes]


def _draw(setup: Setup) -> list[Component]:
    file, k, baseline = setup.tab.view.of(LearnView).file, round(setup["k"]), setup["baseline"] == "yes"
    source = (file, panel_upload.choices_of(setup.tab, file)) if file else _persons(setup)
    try:
        full, thinned = (cached(_fit, source, step, baseline) for step in (1, k))
    except InputError as error:
        raise InputError(for_page(error)) from None
    truth = None if file else setup.model
    names = dict(enumerate(full.variables))
    cause = Choice("cause", "From", names).read(setup.values.get("cause"))
    others = {position: name for position, name in names.items() if position != cause}
    outcome = Choice("outcome", "To", others, max(others)).read(setup.values.get("outcome"))
    menus: list[Any] = [
        menu("From", names, cause, set_increments_choice(name="cause"), id="control-cause"),
        "→ change in",
        menu(
            "To the change in", others, outcome, set_increments_choice(name="outcome"), id="control-outcome"
        ),
    ]
    figures = on_one_scale([cumulative_figure(found, cause, outcome, truth) for found in (full, thinned)])
    arrow = f"{names[cause]} → {names[outcome]}"
    plots = [
        card(
            title,
            _steps_sentence(found, id),
            chart(f"increments-{id}", figure, f"Cumulative coefficient of {arrow}. {title}"),
        )
        for id, title, found, figure in zip(
            ("full", "thinned"), ("Every wave", f"One wave in {k}"), (full, thinned), figures, strict=True
        )
    ]
    key = "The line adds up each step’s coefficient, within its 95% band."
    if truth:
        key += " Dashed: its exact value."
    return [
        html.Div([*menus, html.Span(key, className="caption")], className="tools"),
        html.Div(plots, className="columns"),
        card(
            "Every arrow, summed to the last wave",
            "Marked: the 95% interval leaves out zero, as it does by chance for 1 in 20 absent arrows.",
            _arrow_table(full, thinned, k, truth),
            *paragraphs([] if isinstance(source, int) else cached(_notes, source), "caption"),
        ),
    ]


def _steps_sentence(found: Increments, id: str) -> Component:
    used, skipped = found.persons[found.fitted], int((~found.fitted).sum())
    persons = " to ".join(f"{count:,}" for count in sorted({used.min(), used.max()}))
    text = f"{counted(len(used), 'step')} of {persons} persons."
    if skipped:
        text += f" Skipped, for too few persons or too little variation: {skipped:,}."
    return html.Span(text, id=f"steps-{id}")


def _arrow_table(full: Increments, thinned: Increments, k: int, truth: Model | None) -> Component:
    names = full.variables
    arrows = list(permutations(range(len(names)), 2))
    causes, outcomes = np.transpose(arrows)
    columns: dict[str, list[Any]] = {
        "Arrow": [f"{names[cause]} → {names[outcome]}" for cause, outcome in arrows]
    }
    for title, found in (("Every wave", full), (f"One wave in {k}", thinned)):
        columns[f"{title}, to time {format_number(found.times[-1], 6)}"] = _totals(found, causes, outcomes)
    if truth is not None:
        # The exact value tells an arrow that the interval made from one that chance made.
        exact = thinned.implied_by(truth)[-1].round(10)
        intervals = Band(thinned.lower[-1], thinned.upper[-1])[outcomes, causes]
        columns["Its exact value"] = [cell.value for cell in number_cells(exact[outcomes, causes], intervals)]
        columns["A true arrow"] = [
            "yes" if truth.drift[outcome, cause] else "no" for cause, outcome in arrows
        ]
    return table(list(columns), list(zip(*columns.values(), strict=True)), id="increments-table")


def _totals(found: Increments, causes: np.ndarray, outcomes: np.ndarray) -> list[Widget | str]:
    """Of each arrow, marked where its interval leaves out zero."""
    last = (-1, outcomes, causes)
    cells = number_cells(found.cumulative[last], Band(found.lower[last], found.upper[last]))
    return [
        Widget("Badge", text=cell.phrase, look="", title="The interval leaves out zero")
        if sign
        else cell.phrase
        for cell, sign in zip(cells, found.signs[outcomes, causes], strict=True)
    ]


LESSON = Lesson(
    key="increments",
    title="4c. Increments, wave by wave",
    question="How often must we measure to see the mechanism?",
    paragraphs=(
        "In this made-up cohort a virus lowers the immune cells, and immune cells raise haemoglobin. The virus "
        "has no direct effect on haemoglobin. Everybody is measured monthly for six years.",
        "At each wave we regress every variable’s change on the values at the wave before, and at baseline. One "
        "such coefficient is noisy, so we add them up over time. A steady slope is a steady effect; a flat line "
        "is none.",
        "Now throw waves away, as a cheaper study would. Or open your own panel: one row for each person and "
        "wave, at times that the persons share.",
    ),
    prediction=Prediction(
        "With monthly waves, Virus → Haemoglobin stays near zero. What does it do with one wave a year?",
        ("It stays near zero, in a wider band", "It turns clearly negative", "It turns clearly positive"),
        1,
        "Within a year the virus lowers the immune cells, and fewer cells mean less haemoglobin. Last year’s cell count "
        "cannot account for that, so the virus gets the credit. More persons only make the false arrow surer. "
        "(The marked Immune cells → Virus is mere chance: its exact value is 0.)",
    ),
    formulas=(
        (
            r"\Delta Y(t) = a(t) + B(t)\,Y(t-1) + C(t)\,Y(0) + \varepsilon(t)",
            "Fitted across persons at each wave. The plots show the running sum of one cell of B.",
        ),
        (
            r"B = e^{A \Delta t} - I = A \Delta t + \frac{1}{2} A^2 \Delta t^2 + \dots",
            "The first term holds the mechanism’s arrows. The second holds paths of two arrows, and grows faster.",
        ),
    ),
    source="Aalen and others, “Can we believe the DAGs?”, sections 7 and 8, and Figure 6.",
    model=_model,
    controls=_controls,
    draw=_draw,
    extra=_extra,
    actions=(set_increments_choice, *panel_upload.ACTIONS),
)
