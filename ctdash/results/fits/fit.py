"""One fit: what was used, what it shows, its estimates and its verdict."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ctdash.analysis.bands import drift_errors, drift_intervals
from ctdash.model import Model
from ctdash.model.numbers import counted
from ctdash.model.time_units import unit_name
from ctdash.results.description import Description, Part, Text, fields_of
from ctdash.results.fits.contrast import describe_contrast
from ctdash.results.fits.group import describe_group
from ctdash.results.fits.inputs import describe_inputs
from ctdash.results.fits.verdict import describe_verdict
from ctdash.results.rounding import own_digits
from ctdash.results.table import Table, estimate_columns, matrix_table
from ctdash.wording.group import own_share_sentence, unusable_sentences
from ctdash.wording.variables import column_meanings, findings_columns

if TYPE_CHECKING:
    from ctdash.fitting.result import Fit, Parameters
    from ctdash.fitting.several import Fits

_CLASSICAL = "These SEs are the classical ones. The model's intervals and bands are clustered by person."


def describe_fit(fit: Fit) -> Description:
    assert fit.verdict
    inputs = describe_inputs(fit)
    verdict = describe_verdict(fit.verdict)
    group = describe_group(fit, fit.group) if fit.group else None
    parts: list[Part] = [_used(fit), *inputs.parts]
    for contrast in fit.group.contrasts if fit.group else ():
        parts += describe_contrast(contrast).parts
    parts += _estimates(fit)
    if group:
        parts += group.parts
    parts += [Text(unusable_sentences(fit.unusable)), *verdict.parts]
    numbers = {
        **_numbers(fit),
        "inputs": inputs.numbers,
        "group": group.numbers if group else None,
        "verdict": verdict.numbers,
    }
    return Description(parts, numbers)


def findings_table(model: Model, of_group: bool) -> Table:
    """Its cells are phrases: a half-life has a unit of its own, and what is not clear has words."""
    return Table(
        "What these data show of the typical person" if of_group else "What these data show",
        {"Variable": model.variables, **findings_columns(model)},
        caption=" ".join(column_meanings(model)),
    )


def drift_table(fit: Fit) -> Table:
    model = fit.model
    title = "Drift estimates of the typical person" if fit.group else "Drift estimates"
    table = matrix_table(title, model.variables, model.drift, drift_intervals(model))
    return replace(table, caption=_drift_caption(fit))


def errors_table(model: Model) -> Table:
    assert model.drift_se is not None
    table = matrix_table("Their SEs, if there are links", model.variables, model.drift_se)
    return replace(table, rounded_by={"effect": own_digits(table.columns["effect"])})


def parameters_table(found: Parameters) -> Table:
    return Table(
        "Estimates",
        {
            "parameter": found.labels,
            **estimate_columns("estimate", found.estimates, found.intervals),
            "se": found.standard_errors,
        },
        {"parameter": "Parameter", "estimate": "Estimate", "se": "SE"},
        rounded_by={"se": own_digits(found.standard_errors)},
    )


def criteria_sentence(fit: Fit) -> str:
    criteria = {"−2LL": fit.minus2ll, "AIC": fit.aic, "BIC": fit.bic}
    named = [f"{name} {format_criterion(value)}" for name, value in criteria.items()]
    return " · ".join([*named, counted(fit.n_parameters, "parameter")])


def format_criterion(value: float) -> str:
    """Only its difference from another model's counts, so its size says nothing about its decimals."""
    return f"{value:.3f}"


def reading_sentences(found: Fit | Fits) -> list[str]:
    left_out = [f"Left out {counted(rows, 'row')}: {reason}." for reason, rows in found.left_out]
    return [*left_out, *found.notes]


def reading_numbers(found: Fit | Fits) -> dict[str, Any]:
    left_out = [{"reason": reason, "rows": rows} for reason, rows in found.left_out]
    return {"left_out": left_out, "notes": found.notes}


def _used(fit: Fit) -> Text:
    rows = f"{fit.n_rows:,} rows"
    if fit.n_persons > 1:
        rows += f" of {fit.n_persons:,} persons"
    sentences = [f"{fit.model.name}: {rows} used.", *reading_sentences(fit), fit.start_note]
    if fit.own_share:
        sentences.append(own_share_sentence(fit.own_share))
    return Text(sentences)


def _estimates(fit: Fit) -> list[Part]:
    model = fit.model
    if fit.findings and model.drift_se is not None:
        return [
            Text([" ".join(model.findings)], "The typical person" if fit.group else ""),
            findings_table(model, of_group=fit.n_persons > 1),
            drift_table(fit),
            errors_table(model),
        ]
    sentences = [criteria_sentence(fit)]
    if fit.method == "ml" and fit.n_persons > 1 and fit.identified:
        sentences.append(_CLASSICAL)
    return [drift_table(fit), parameters_table(fit.parameters), Text(sentences)]


def _drift_caption(fit: Fit) -> str:
    unit = f"Per {unit_name(fit.model.time_unit)[:-1]}"
    if fit.options.standardize:
        unit += ", standardised"
    if fit.chance_of_links:
        return f"{unit}, with 95% intervals that hold if there are links."
    if drift_errors(fit.model) is not None:
        return f"{unit}, with 95% intervals."
    return f"{unit}."


def _numbers(fit: Fit) -> dict[str, Any]:
    cohort = fit.options.cohort
    found = fit.parameters
    parameters = zip(found.labels, found.estimates.tolist(), found.standard_errors.tolist(), strict=True)
    return {
        **fields_of(fit.model, "name", "variables", "time_unit"),
        **fields_of(fit, "method", "chance_of_links"),
        **fields_of(fit.model, "drift", "drift_se", "diffusion", "momentary"),
        **fields_of(fit, "minus2ll", "aic", "bic", "converged", "identified", "n_rows", "n_persons"),
        **reading_numbers(fit),
        **fields_of(fit, "unusable", "start_note", "own_share"),
        "options": vars(fit.options) | {"cohort": cohort and fields_of(cohort, "name", "persons")},
        "parameters": [{"name": name, "estimate": value, "se": se} for name, value, se in parameters],
        "contrasts": [describe_contrast(each).numbers for each in fit.contrasts],
        "findings": fit.findings and fit.findings.to_frame().to_dict("records"),
        "together": fit.findings and fit.findings.together,
        "held_out": fit.held_out and fit.held_out.to_frame().to_dict("records"),
        "no_advice": fit.model.no_advice,
    }
