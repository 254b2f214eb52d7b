"""What `ctdash fit` prints on phases, events and conditions."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ctdash.analysis.bands import CLEAR_P
from ctdash.analysis.inputs import input_band
from ctdash.cli.difference_output import contrast_texts
from ctdash.cli.output import table, wrapped
from ctdash.fitting.phases import phase_title
from ctdash.wording.inputs import input_sentences, means_caption, phase_table

if TYPE_CHECKING:
    from ctdash.fitting.result import Fit
    from ctdash.model import Model
    from ctdash.model.inputs import Input

_AS_THEY_ARE = ("kind", "column", "numeric", "amount", "assigned", "target", "reference", "note", "means_p")


def inputs_document(model: Model) -> dict[str, Any]:
    return {
        each.name: {
            **{name: getattr(each, name) for name in _AS_THEY_ARE},
            "effect": each.effect.tolist(),
            "lower": band.lower.tolist(),
            "upper": band.upper.tolist(),
            "means": each.means and [means and means._asdict() for means in each.means],
        }
        for each, band in zip(model.inputs, map(input_band, model.inputs), strict=True)
    }


def input_texts(fit: Fit) -> list[str]:
    model = fit.model
    if not model.inputs:
        return []
    phases = tuple(each for each in model.inputs if each.kind == "phase")
    # Among several contrasts one is easily clear by chance, so single effects wait for the answer on all.
    limit = CLEAR_P / max(len(fit.contrasts), 1)
    clear = (each for each in fit.contrasts if each.dynamics_p is not None and each.dynamics_p < limit)
    title = (
        "In scale points for each unit: an event’s jump, a condition’s shift, or a phase’s jump net of trend"
    )
    return [
        *_section("Phases", model, phases),
        *_phase_tables(model),
        *contrast_texts(clear),
        *_section("Events and conditions", model, model.levers),
        table(title, ["input", "kind", "variable", "effect", "2.5%", "97.5%"], _rows(model)),
    ]


def _section(title: str, model: Model, inputs: tuple[Input, ...]) -> list[str]:
    if not inputs:
        return []
    lines = (wrapped(line, "  ") for line in input_sentences(replace(model, inputs=inputs)))
    return ["\n".join([title, *lines])]


def _phase_tables(model: Model) -> list[str]:
    tables = []
    for phase in (each for each in model.inputs if each.means):
        columns = phase_table(phase)
        rows = zip(model.variables, *columns.values(), strict=True)
        tables.append(table(phase_title(phase), ["", *columns], rows))
    return [*tables, wrapped(means_caption(model))] if tables else []


def _rows(model: Model) -> Iterator[tuple[Any, ...]]:
    for each in model.inputs:
        band = input_band(each)
        for row in zip(model.variables, each.effect, band.lower, band.upper, strict=True):
            yield each.name, each.kind, *row
