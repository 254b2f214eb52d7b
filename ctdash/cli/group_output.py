"""How the persons of a pooled fit, or the studies of a meta-analysis, differ: as text and as JSON."""

from __future__ import annotations

from itertools import combinations
from typing import TYPE_CHECKING, Any

from ctdash.cli.difference_output import contrast_document
from ctdash.cli.output import estimated_document, finite_or_none, table, wrapped
from ctdash.model.numbers import counted
from ctdash.wording.group import steady_sentences, variation_sentences

if TYPE_CHECKING:
    from ctdash.analysis.bands import Estimated
    from ctdash.fitting.shown.group import Group, Variation

_MOST_PAIRS = 10


def group_document(group: Group) -> dict[str, Any]:
    each = zip(group.persons, group.rows, group.levels, group.sds, group.drifts, strict=True)
    return {
        "contrasts": list(map(contrast_document, group.contrasts)),
        "variation": variation_document(group.variation, "persons"),
        "notes": steady_sentences(group),
        "level_sds": estimated_document(group.level_sds),
        "between": estimated_document(group.between),
        "persons": {
            id: {
                "rows": int(rows),
                "levels": list(map(finite_or_none, levels)),
                "sds": sds.tolist(),
                "drift": drift.tolist(),
            }
            for id, rows, levels, sds, drift in each
        },
    }


def variation_document(variation: Variation, members: str) -> dict[str, Any]:
    return {
        "sentences": variation_sentences(variation, members),
        "chances": variation.chances,
        "drift": estimated_document(variation.drift),
    }


def variation_texts(variation: Variation, members: str) -> list[str]:
    sentences = (wrapped(line, "  ") for line in variation_sentences(variation, members))
    rows = variation.to_frame().to_numpy().tolist()
    return [
        "\n".join([f"How the {members} differ", *sentences]),
        table(f"SD of the drift over {members}", ["From", "To", "SD", "2.5%", "97.5%"], rows),
    ]


def group_texts(group: Group, together: Estimated) -> list[str]:
    names, sds = group.variables, group.level_sds
    rows = zip(names, sds.value, sds.lower, sds.upper, strict=True)
    parts = [
        *variation_texts(group.variation, "persons"),
        table("SD of the levels over persons, in scores", ["variable", "SD", "2.5%", "97.5%"], rows),
    ]
    if notes := steady_sentences(group):
        parts.append("\n".join(map(wrapped, notes)))
    if len(names) > 1:
        parts.append(_network("In the same moment", names, together))
        parts.append(_network("Between persons", names, group.between))
    return parts


def _network(title: str, names: tuple[str, ...], found: Estimated) -> str:
    pairs = list(combinations(range(len(names)), 2))
    clear = sorted((at for at in pairs if not found.holds_zero[at]), key=lambda at: -abs(found.value[at]))
    if not clear:
        return f"{title}: no partial correlation is clearly different from 0."
    rows = (
        [
            f"{names[a]} – {names[b]}",
            *(round(each[a, b], 2) for each in (found.value, found.lower, found.upper)),
        ]
        for a, b in clear[:_MOST_PAIRS]
    )
    title += f": the partial correlation is clearly not 0 for {len(clear):,} of {counted(len(pairs), 'pair')}"
    title += f"; the {_MOST_PAIRS} strongest" * (len(clear) > _MOST_PAIRS)
    return table(title, ["pair", "correlation", "2.5%", "97.5%"], rows)
