"""Learn: live lessons on why time matters."""

from functools import cache
from typing import Any

from dash import html
from dash.development.base_component import Component

from ctdash.model import InputError
from ctdash.web.backend.context import context
from ctdash.web.components.widgets import (
    Panels,
    Widget,
    box,
    button,
    by_id,
    check,
    folded,
    menu,
    message,
    paragraphs,
    switch,
)
from ctdash.web.pages.learn.controls import control_widget, set_control
from ctdash.web.pages.learn.lesson import Lesson, Setup
from ctdash.web.pages.learn.lessons import LESSONS
from ctdash.web.pages.learn.view import LearnView, drawable
from ctdash.web.protocol.actions import action
from ctdash.web.protocol.tab import Tab

_MOST_VARIABLES_IN_ONE_WINDOW = 4


@action()
def show_lesson(tab: Tab, value: str) -> Tab:
    """A lesson starts afresh, unless it is the one already open."""
    learn = tab.view.of(LearnView)
    if value != learn.lesson:
        tab = tab.viewing(
            learn=LearnView(lesson=value if value in LESSONS else "", presenting=learn.presenting)
        ).saying(f"{learn.file.name} was closed with its lesson." if learn.file else "")
    return tab.viewing(page="learn", preview=None, dialog=None)


@action(errors_at="lesson")
def use_own_model(tab: Tab, value: bool) -> Tab:
    return drawable(tab.changing(LearnView, own_model=value, values={}))


@action(errors_at="lesson")
def reset_controls(tab: Tab) -> Tab:
    return tab.changing(LearnView, values={})


@action(errors_at="lesson")
def guess(tab: Tab, value: int) -> Tab:
    return tab.changing(LearnView, guess=value)


@action(errors_at="lesson")
def reveal(tab: Tab) -> Tab:
    return tab.changing(LearnView, revealed=True)


@action(errors_at="lesson")
def ask_again(tab: Tab) -> Tab:
    return tab.changing(LearnView, guess=None, revealed=False)


@action()
def present(tab: Tab, value: bool) -> Tab:
    return tab.changing(LearnView, presenting=value)


@action(errors_at="lesson")
def explore_lesson_model(tab: Tab) -> Tab:
    lesson, setup = _lesson(tab), _setup(tab)
    model = lesson.explored(setup) if lesson.explored else setup.model
    return (tab if model is tab.model else tab.opening(model)).viewing(page="explore")


def panels(tab: Tab) -> Panels:
    lesson = _lesson(tab)
    setup = _setup(tab)
    learn = tab.view.of(LearnView)
    try:
        figure = list(lesson.draw(setup))
    except InputError as error:
        if context().refuse_undrawable:
            raise
        figure = [html.P(str(error), id="lesson-problem", className="card caveat lead")]
    keys = list(LESSONS)
    position = keys.index(lesson.key)
    steps = [
        button(
            label,
            show_lesson(value=keys[(position + step) % len(keys)]),
            id=label.lower(),
            disabled=not 0 <= position + step < len(keys),
        )
        for label, step in (("Previous", -1), ("Next", 1))
    ]
    explore = button("Open this model in Explore", explore_lesson_model(), id="explore-lesson")
    presenter = button(
        "Stop presenting" if learn.presenting else "Present",
        present(value=not learn.presenting),
        id="present",
    )
    lessons = menu(
        "Lesson", {key: each.title for key, each in LESSONS.items()}, lesson.key, show_lesson(), id="lessons"
    )
    look = " presenting" if learn.presenting else ""
    crowded = " crowded" if setup.model.size > _MOST_VARIABLES_IN_ONE_WINDOW else ""
    return by_id(
        box("lesson-bar", lessons, presenter, *steps, explore, className="tools"),
        box("lesson-text", *_text(lesson, learn.presenting), className="card prose" + look),
        box("lesson-tools", *_tools(lesson, learn.own_model), className="tools"),
        box("lesson-controls", *_controls(lesson, setup), className="card" + look),
        box("prediction", *_prediction(lesson, learn.guess, learn.revealed), className="card" + look),
        # The key in the id makes each lesson a new page, so that no chart of the last one is reused.
        box(f"figure-{lesson.key}", *figure, className="page lesson-figure" + look + crowded),
    )


def layout(tab: Tab, panels: Panels) -> Component:
    side = [panels[id] for id in ("lesson-bar", "lesson-text", "prediction", "lesson-tools")]
    live = [panels["lesson-controls"], panels[f"figure-{_lesson(tab).key}"]]
    return html.Div(
        [html.Div(side, className="page"), html.Div(live, className="page live")], className="lesson"
    )


def _lesson(tab: Tab) -> Lesson:
    return LESSONS.get(tab.view.of(LearnView).lesson) or next(iter(LESSONS.values()))


def _setup(tab: Tab) -> Setup:
    lesson, learn = _lesson(tab), tab.view.of(LearnView)
    model = tab.model if learn.own_model and lesson.on_own_model else lesson.model()
    values = {
        control.name: control.read(learn.values.get(control.name)) for control in lesson.controls(model)
    }
    return Setup(tab, model, {**learn.values, **values})


def _text(lesson: Lesson, presenting: bool) -> list[Any]:
    formulas = [
        part
        for latex, meaning in lesson.formulas
        for part in (Widget("Formula", mathml=_mathml(latex)), html.P(meaning, className="caption"))
    ]
    question = html.H2(lesson.question, className="headline")
    source = html.P(f"Source: {lesson.source}", className="caption")
    if presenting:
        return [question, folded("The formula and source", *formulas, source, id="formula")]
    return [question, *paragraphs(lesson.paragraphs), folded("The formula", *formulas, id="formula"), source]


def _tools(lesson: Lesson, own_model: bool) -> list[Any]:
    own = check("Run it on my model", own_model, use_own_model(), showLabel=True, id="own-model")
    return [own if lesson.on_own_model else None, button("Reset", reset_controls(), "quiet")]


def _controls(lesson: Lesson, setup: Setup) -> list[Any]:
    shared = [control for control in lesson.controls(setup.model) if control not in lesson.in_cards]
    widgets = [control_widget(control, setup[control.name]) for control in shared]
    extra = html.Div(list(lesson.extra(setup)), className="tools") if lesson.extra else None
    return [html.Div([*widgets, extra], className="controls"), message("lesson")]


def _prediction(lesson: Lesson, guessed: int | None, revealed: bool) -> list[Any]:
    prediction = lesson.prediction
    guesses = dict(enumerate(prediction.guesses))
    question = [html.H2("Predict, then reveal"), html.P(prediction.prompt)]
    if not revealed:
        return [
            *question,
            switch("Your guess", guesses, guessed, guess(), id="guesses", className="guesses"),
            html.Div(button("Reveal", reveal(), "primary", id="reveal")),
        ]
    is_wrong = guessed in guesses and guessed != prediction.right
    wrong = [f"Your guess: {text}" for k, text in guesses.items() if is_wrong and k == guessed]
    mark = "Not quite. " if is_wrong else "Yes. " if guessed == prediction.right else ""
    return [
        *question,
        *paragraphs(wrong, "guessed wrong"),
        html.P(f"The answer: {guesses[prediction.right]}", className="guessed right"),
        html.P([html.B(mark), prediction.explanation], id="revealed"),
        html.Div(button("Ask again", ask_again(), id="ask-again")),
    ]


@cache
def _mathml(latex: str) -> str:
    """Browsers draw MathML themselves, so formulas need no script or font from elsewhere."""
    from latex2mathml.converter import convert

    return convert(latex, display="block")


ACTIONS = (
    show_lesson,
    set_control,
    use_own_model,
    reset_controls,
    guess,
    reveal,
    ask_again,
    present,
    explore_lesson_model,
    *(each for lesson in LESSONS.values() for each in lesson.actions),
)
