"""The drift matrix: the continuous-time network."""

from ctdash.analysis.bands import drift_intervals
from ctdash.analysis.inputs import doubtful_effects
from ctdash.figures.inputs import with_inputs
from ctdash.figures.networks import Arrows, Network, ct_network
from ctdash.model import Model
from ctdash.model.numbers import chance
from ctdash.results.description import Description
from ctdash.results.of_model.result import Described, Figure, ModelResult
from ctdash.results.question import Question
from ctdash.results.table import Table, label_columns, matrix_columns
from ctdash.wording.effects import rate_unit


def mechanism(model: Model, arrows: Arrows = "strongest") -> Network:
    """The continuous-time network, with the outside influences."""
    drawn = ct_network(model, intervals=drift_intervals(model), arrows=arrows)
    return with_inputs(drawn, model, doubtful_effects(model))


def _table(model: Model, question: Question) -> Table:
    columns = label_columns({"from": model.variables, "to": model.variables})
    columns |= matrix_columns("drift", model.drift, drift_intervals(model))
    if model.drift_se is not None:
        columns |= matrix_columns("drift_se", model.drift_se)
    headings = {"from": "From", "to": "To", "drift": "Drift"}
    caption = f"Direct effects, in {rate_unit(model)}."
    if model.chance_of_links:
        caption += f" The intervals hold if there are links, and the chance of that is {chance(model.chance_of_links)}."
    return Table(DRIFT.title, columns, headings, caption, is_matrix=True)


def _printed(model: Model, question: Question) -> Description:
    return Description([_table(model, question)], {"drift": model.drift})


def _network(model: Model, question: Question) -> Described:
    lead = f"Continuous-time network: effects in {rate_unit(model)}."
    return Described(mechanism(model, question.arrows), lead)


DRIFT: ModelResult = ModelResult(
    key="drift",
    title="Drift",
    meaning="The effect of “from” on the rate of change of “to”.",
    table=_table,
    printed=_printed,
    figures=[Figure("ct-network", _network)],
)
