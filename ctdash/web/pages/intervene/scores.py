"""What the card of every ranking has."""

from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from ctdash.analysis.bands import Band
from ctdash.analysis.targets.levers import LeverRanking
from ctdash.analysis.targets.rankings import Ranking
from ctdash.model import Array
from ctdash.results.advice.rankings import RankingCard
from ctdash.web.components.widgets import Widget, named, table


def _score_bars(score: Array, band: Band | None) -> list[dict[str, Any]]:
    """The geometry of a bar for each score, on one scale. What overflowed is drawn as 0."""
    ends = np.array([score] if band is None else [score, band.lower, band.upper])
    usable = np.isfinite(ends)
    low, high = ends.min(where=usable, initial=0), ends.max(where=usable, initial=0)

    def share(value: Any) -> Any:
        return np.clip((np.nan_to_num(value) - low) / (high - low or 1), 0, 1).tolist()

    return [
        {"zero": share(0), "value": share(each[0]), "interval": share(each[1:]) or None} for each in ends.T
    ]


def ranking_parts(card: RankingCard, ranking: Ranking | LeverRanking) -> list[Component]:
    """The title, the answer and the table."""
    bars = _score_bars(ranking.score, ranking.score_band)
    rows = [
        [
            named(row.name, row.position) if isinstance(ranking, Ranking) else row.name,
            Widget(
                "Bar",
                **bars[row.position],
                colour=row.colour,
                text=row.score.value,
                note=row.reason,
                title=row.score.interval and f"95% interval: {row.score.interval}",
            ),
            row.chance.replace("under ", "<").replace("over ", ">"),
        ][: len(card.head)]
        for row in card.rows()
    ]
    look = "lead answer" if card.is_sure else "lead answer unsure"
    return [
        html.H2(card.title),
        html.P(card.meaning, className="caption meaning"),
        html.P(card.answer, id=f"{card.kind}-answer", className=look),
        table(card.head, rows, id=f"{card.kind}-scores", className="ranking"),
    ]
