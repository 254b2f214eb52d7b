"""What Intervene says in answer to a `Question`. The page and the report only lay it out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ctdash.analysis.bands import Band, EffectBands
from ctdash.analysis.effects import PathEffects
from ctdash.analysis.interventions import (
    ScenarioBands,
    SummaryBands,
    fluctuation,
    intervene,
    scenario_bands,
    summary_bands,
)
from ctdash.analysis.scenarios.grid import scenario_grid
from ctdash.analysis.scenarios.summary import summarize
from ctdash.analysis.targets.levers import Levers
from ctdash.analysis.targets.rankings import Targets, carries_advice
from ctdash.figures.charts import Figure, noted, time_chart, with_unobserved
from ctdash.figures.curves import held_note, split_traces, trajectory_figure
from ctdash.figures.theme import NEUTRAL, variable_colour
from ctdash.model import Model
from ctdash.model.numbers import format_decimals, format_interval, with_unit
from ctdash.model.scales import state_unit
from ctdash.model.scenario import Scenario
from ctdash.wording import levers as lever_words
from ctdash.wording import scenarios as scenario_words
from ctdash.wording import targets as target_words
from ctdash.wording.effects import effect_axis, part_meanings
from ctdash.wording.inputs import cause_sentences
from ctdash.wording.uncertainty import cautions, draws_sentence, links_sentence, origin_sentences

ScenarioDoubt = tuple[ScenarioBands, SummaryBands]


@dataclass(frozen=True)
class Answer:
    """To "what should we work on?". `further` answers it for what the headline is not about."""

    headline: str
    further: list[str]
    disagreement: str
    benefit: str
    doubts: list[str]
    assumed: list[str]
    origin: list[str]


@dataclass(frozen=True)
class Row:
    """The candidate at `position` in its ranking's arrays. Without draws, it has no `interval` or `chance`."""

    position: int
    name: str
    colour: str
    reason: str
    score: str
    interval: str
    chance: str
    is_advised: bool


@dataclass(frozen=True)
class RankingCard:
    """Not `is_sure` if the answer is in doubt, or only a what-if."""

    kind: str
    title: str
    meaning: str
    answer: str
    is_sure: bool
    rows: list[Row]
    sentences: list[str]

    @property
    def head(self) -> list[str]:
        return ["", "Benefit, in spreads", *["Chance best"] * bool(self.rows[0].chance)]


@dataclass(frozen=True)
class Story:
    """One scenario as it is told. `rows` has the cells of each variable, under all of `head` but the first."""

    steps: list[str]
    figure: Figure
    sentences: list[str]
    warnings: list[str]
    head: list[str]
    rows: list[list[scenario_words.Cell]]


def answer(model: Model, found: Targets, outside: Levers | None, has_draws: bool = False) -> Answer:
    """`has_draws`: they are kept apart from the model."""
    headline, *further = lever_words.headlines(found, outside)
    doubts = [
        links_sentence(found) * carries_advice(model),
        draws_sentence(found.n_draws, found.unstable_share) * bool(found.n_draws),
        *cautions(model, has_draws),
    ]
    return Answer(
        headline,
        further,
        target_words.disagreement(found),
        target_words.benefit_sentence(found),
        list(filter(None, doubts)),
        target_words.assumed(found),
        origin_sentences(model),
    )


def target_card(found: Targets, kind: str) -> RankingCard:
    ranking = found.rankings[kind]
    labels = [
        (name, variable_colour(k), target_words.reason(ranking, k)) for k, name in enumerate(found.variables)
    ]
    return RankingCard(
        kind,
        target_words.TITLES[kind],
        target_words.MEANINGS[kind],
        target_words.answer(found, kind),
        not (ranking.in_doubt or ranking.tied or found.edited),
        _rows(found, kind, labels, bool(ranking.advised) and not ranking.tied),
        target_words.ranking_sentences(found, kind),
    )


def lever_cards(found: Levers) -> list[RankingCard]:
    return [_lever_card(found, kind) for kind in reversed(found.rankings)]


def scenario_doubt(model: Model, scenario: Scenario, end: float) -> ScenarioDoubt | None:
    """The slow part of a story. None without draws."""
    paths = scenario_bands(model, scenario_grid(model, scenario, end), scenario)
    summary = summary_bands(model, scenario, end)
    return (paths, summary) if paths and summary else None


def story(
    model: Model,
    scenario: Scenario,
    end: float,
    doubt: ScenarioDoubt | None,
    emphasised: Sequence[int] = (),
    fluctuating: int | None = None,
) -> Story:
    dts, (bands, intervals) = scenario_grid(model, scenario, end), doubt or (None, None)
    paths, summary = intervene(model, dts, scenario), summarize(model, scenario, end)
    sds = None if fluctuating is None else fluctuation(model, dts, scenario)
    outline = None if fluctuating is None or sds is None else (fluctuating, sds)
    return Story(
        scenario_words.describe_scenario(model, scenario),
        trajectory_figure(model, paths, bands.state if bands else None, emphasised, outline),
        scenario_words.scenario_sentences(model, scenario, paths, summary, bands, intervals),
        scenario_words.off_scale_warnings(model, paths),
        *scenario_words.summary_table(model, summary, intervals),
    )


def path_figure(model: Model, split: PathEffects, bands: EffectBands | None, end: float) -> Figure:
    traces = split_traces(split, variable_colour(model.index(split.cause)), bands)
    figure = time_chart(traces, end, model.time_unit, effect_axis(model))
    return with_unobserved(noted(figure, held_note(split)), model.interval_range)


def path_rows(
    model: Model, split: PathEffects, bands: EffectBands | None, at: int
) -> list[tuple[str, str, str, str]]:
    """The name, the meaning, the size and the interval of each part, at one position of the Δt."""
    return [
        (
            part.title(),
            meaning,
            with_unit(format_decimals(getattr(split, part)[at], 3), state_unit(model)),
            _interval(getattr(bands, part)[at]) if bands else "",
        )
        for part, meaning in zip(("total", "direct", "indirect"), part_meanings(split), strict=True)
    ]


def _lever_card(found: Levers, kind: str) -> RankingCard:
    ranking = found.rankings[kind]
    has_advice = bool(ranking.advised) and not found.no_advice
    labels = [
        (lever_words.label(ranking, k), NEUTRAL, lever_words.reason(ranking, k))
        for k in range(len(ranking.inputs))
    ]
    return RankingCard(
        kind,
        lever_words.TITLES[kind],
        lever_words.meaning(found, kind),
        lever_words.answer(found, kind),
        has_advice and not found.edited,
        _rows(found, kind, labels, has_advice),
        cause_sentences(ranking.inputs),
    )


def _rows(
    found: Targets | Levers, kind: str, labels: list[tuple[str, str, str]], has_advice: bool
) -> list[Row]:
    """Best first. `labels` are the name, the colour and the reason of each."""
    ranking, chances = found.rankings[kind], target_words.shown_chances(found, kind)
    return [
        Row(
            k,
            *labels[k],
            score=target_words.shown_score(ranking, k),
            interval=_interval(ranking.score_band[k]) if ranking.score_band else "",
            chance=chances[k] if chances else "",
            is_advised=has_advice and k == ranking.order[0],
        )
        for k in ranking.order
    ]


def _interval(band: Band) -> str:
    ends = np.array([band.lower, band.upper])
    return format_interval(*ends) if np.isfinite(ends).all() else ""
