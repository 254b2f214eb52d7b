"""The document of `ctdash analyze`, as tables for people."""

from collections.abc import Iterator
from typing import Any

from ctdash.analysis.dynamics import Dynamics
from ctdash.cli.output import cell, matrix_table, table, wrapped
from ctdash.model.numbers import format_interval
from ctdash.model.time_units import unit_name
from ctdash.wording.effects import dynamics_sentence
from ctdash.wording.uncertainty import draws_sentence

_MEASURES = {"tec": "TEC", "iec": "IEC", "ei1": "EI1", "ei2": "EI2", "betweenness": "betweenness"}
_LISTED_SIGN_CHANGES = 6

Document = dict[str, Any]


def as_tables(document: Document, found: Dynamics) -> str:
    sections = [
        _heading(document, found),
        *_inputs(document),
        matrix_table("Drift matrix", document["variables"], document["drift"]),
        _eigenvalues(document),
        *_networks(document),
        _landmarks(document),
        *_path(document),
        *_responses(document),
    ]
    return "\n\n".join(sections)


def _heading(document: Document, found: Dynamics) -> str:
    unit = document["time_unit"]
    lines = [
        f"{document['name']} (times in {unit_name(unit)})",
        document["origin"],
        f"{found.kind.capitalize()}. {dynamics_sentence(found, unit)}",
        document["n_draws"] and draws_sentence(document["n_draws"], document["unstable_share"]),
        *(f"Note: {caveat}" for caveat in document["caveats"]),
    ]
    return "\n".join(filter(None, lines))


def _inputs(document: Document) -> Iterator[str]:
    if document["inputs"]:
        yield "\n".join(
            ["Outside influences", *(wrapped(line, "  ") for line in document["input_sentences"])]
        )
    for k, each in enumerate(document["inputs"]):
        rows = []
        # A phase does not unfold over time.
        for at in document["at"][: 1 if each["kind"] == "phase" else None]:
            found = {name: values[k] for name, values in at["inputs"].items()}
            rows.append(
                ["any" if each["kind"] == "phase" else f"{at['dt']:.10g}", *map(cell, found["effect"])]
            )
            rows += [["  95%", *_spans(found["lower"], found["upper"])]] if "lower" in found else []
        amount = f" {cell(each['amount'])} of" * each["numeric"]
        yield table(
            f"Effect of{amount} {each['name']} ({each['kind']}), in scale points",
            ["Δt", *document["variables"]],
            rows,
        )


def _eigenvalues(document: Document) -> str:
    rows = (
        [mode["real"], mode["imaginary"], mode["half_life"], mode["period"]]
        for mode in document["eigenvalues"]
    )
    return table("Eigenvalues", ["real", "imaginary", "half-life", "period"], rows)


def _networks(document: Document) -> Iterator[str]:
    variables = document["variables"]
    for at in document["at"]:
        yield matrix_table(f"Lagged matrix at Δt = {at['dt']:.10g}", variables, at["lagged"])
        rows = zip(variables, *(at[measure] for measure in _MEASURES), strict=True)
        yield table(f"Centrality at Δt = {at['dt']:.10g}", ["variable", *_MEASURES.values()], rows)
        if "bands" in at:
            yield from _bands(variables, at["bands"], f"95% bands at Δt = {at['dt']:.10g}")


def _bands(variables: list[str], bands: Document | None, title: str) -> Iterator[str]:
    if bands is None:
        yield f"{title}: none, because too many draws overflow. Choose shorter values of Δt."
        return
    lagged = zip(bands["lagged"]["lower"], bands["lagged"]["upper"], strict=True)
    yield matrix_table(f"{title}, lagged matrix", variables, (_spans(*ends) for ends in lagged))
    rows = zip(variables, _spans(**bands["tec"]), _spans(**bands["iec"]), strict=True)
    yield table(f"{title}, centrality", ["variable", "TEC", "IEC"], rows)
    if "total" in bands:
        parts = (
            [part, bands[part]["lower"], bands[part]["upper"]] for part in ("total", "direct", "indirect")
        )
        yield table(f"{title}, the chosen effect", ["part", "lower", "upper"], parts)


def _spans(lower: list[float], upper: list[float]) -> list[Any]:
    return [format_interval(low, high).replace("−", "-") for low, high in zip(lower, upper, strict=True)]


def _landmarks(document: Document) -> str:
    marks = document["landmarks"]
    keys = {"from": "cause", "to": "outcome", "peak": "peak", "at Δt": "peak_dt"}
    columns = {head: [mark[key] for mark in marks] for head, key in keys.items()}
    if any(bands := [mark.get("peak_dt_band") for mark in marks]):
        columns["95% interval of Δt"] = [band and " to ".join(map(cell, band.values())) for band in bands]
    columns["course"] = list(map(_course, marks))
    title = f"Peaks and sign changes up to Δt = {document['until']:.10g}"
    return table(title, list(columns), zip(*columns.values(), strict=True))


def _course(mark: Document) -> str:
    changes, notes = mark["sign_changes"], []
    if changes:
        unlisted = len(changes) - _LISTED_SIGN_CHANGES
        listed = ", ".join(map(cell, changes[:_LISTED_SIGN_CHANGES]))
        notes.append(f"changes sign at {listed}" + (f" and {unlisted} more" if unlisted > 0 else ""))
    if mark["peak"] is None:
        notes.append("largest at the end" if mark["growing"] else "no effect")
    return "; ".join(notes) or "keeps its sign"


def _path(document: Document) -> Iterator[str]:
    if path := document["at"][0].get("path"):
        parts = ("total", "direct", "indirect")
        rows = ([f"{at['dt']:.10g}", *(at["path"][part] for part in parts)] for at in document["at"])
        mediators = ", ".join(path["mediators"]) or "none"
        yield table(
            f"Effect from {path['cause']} to {path['outcome']} (mediators: {mediators})", ["Δt", *parts], rows
        )


def _responses(document: Document) -> Iterator[str]:
    for kind in ("pulse", "press"):
        if response := document["at"][0].get(kind):
            title = f"{kind.capitalize()} of {response['value']:.10g} on {response['variable']}"
            rows = [[f"{at['dt']:.10g}", *at[kind]["state"]] for at in document["at"]]
            if response["stable"]:
                rows.append(["in the end", *response["equilibrium"]])
            else:
                title += " (not stable, so there is no equilibrium to settle at)"
            yield table(title, ["Δt", *document["variables"]], rows)
