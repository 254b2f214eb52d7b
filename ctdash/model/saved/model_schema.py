"""The keys and types of the model file. Later versions only added keys, so one schema serves all.

Shapes, ranges and what must agree are checked by the values themselves, wherever those come from.
"""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, PlainValidator, model_validator

from ctdash.model.saved.document import profile_from
from ctdash.model.saved.validation import ByName, Flag, ListOf, Number, Record, Text

Vector = ListOf[Number]
Matrix = ListOf[Vector]


class EstimatesRecord(Record):
    level: Vector | None = None
    change: Vector | None = None
    changed: Flag = False
    half_life: Vector | None = None
    momentary: Vector | None = None
    swing: Vector | None = None
    rhythmic: Flag = False
    peak_hour: Number | None = None
    answers: Text = "varied"


class ProfileRecord(Record):
    mean: Number | None = None
    sd: Number | None = None
    minimum: Number | None = None
    maximum: Number | None = None
    valence: Text | None = None
    weight: Number = 1.0
    changeable: Flag = True
    spread: Number | None = None
    position: Vector | None = None
    findings: ListOf[ListOf[Text]] | None = None
    estimates: EstimatesRecord | None = None

    @model_validator(mode="after")
    def _check_values(self) -> Self:
        """Here the message gets its place: a profile does not know which variable it belongs to."""
        profile_from(**self.model_dump())
        return self


class _StepRecord(Record):
    kind: Text
    variable: Text
    size: Number
    start: Number = 0.0


class PulseRecord(_StepRecord):
    count: Number = 1
    every: Number | None = None


class PressRecord(_StepRecord):
    duration: Number | None = None


class _Kind(BaseModel):
    kind: Literal["pulse", "press"]


def _step(values: Any) -> _StepRecord:
    # A tagged union would put its tag into the place of a fault, where the file has no such key.
    record = PulseRecord if _Kind.model_validate(values).kind == "pulse" else PressRecord
    return record.model_validate(values)


class ScenarioRecord(Record):
    name: Text = "Scenario"
    present: ByName[Number] = Field(default_factory=dict)
    interventions: ListOf[Annotated[_StepRecord, PlainValidator(_step)]] = Field(default_factory=list)


class InputRecord(Record):
    name: Text
    kind: Text
    column: Text
    numeric: Flag = False
    assigned: Flag = False
    target: Text = ""
    note: Text = ""
    reference: Text = ""
    effect: Vector
    se: Vector
    draws: Matrix | None = None
    amount: Number = 1.0
    latest: Number = 0.0
    extremes: Vector | None = None
    dynamics_p: Number | None = None
    means: ListOf[Vector | None] | None = None
    means_p: Number | None = None


class FingerprintRecord(Record):
    salt: Text
    start: Number
    counts: ByName[Number]
    digest: Text


class RecipeRecord(Record):
    sources: ListOf[Text]
    choices: ByName[Any]
    options: ByName[Any] = Field(default_factory=dict)
    person: Text | None = None
    rows: Number
    last_time: Number
    time_unit: Text | None = None
    fingerprint: FingerprintRecord | None = None


class ModelRecord(Record):
    name: Text = "Model"
    origin: Text = ""
    caveats: ListOf[Text] = Field(default_factory=list)
    findings: ListOf[Text] = Field(default_factory=list)
    no_advice: Text = ""
    chance_of_links: Number | None = None
    edited: Flag = False
    level: Text | None = None
    time_unit: Text | None = None
    interval_range: Vector | None = None
    variables: ListOf[Text] | None = None
    drift: Matrix
    drift_se: Matrix | None = None
    lagged_interval: Number | None = None
    lagged_se: Matrix | None = None
    diffusion: Matrix | None = None
    momentary: Matrix | None = None
    levels_at: Text = ""
    latest: Vector | None = None
    profiles: ListOf[ProfileRecord] | None = None
    scenarios: ListOf[ScenarioRecord] = Field(default_factory=list)
    recipe: RecipeRecord | None = None
    inputs: ListOf[InputRecord] = Field(default_factory=list)
    covariance: Matrix | None = None
    pairing: Text = ""
    samples: ListOf[Text] | None = None
    level_draws: Matrix | None = None
    draws: ListOf[Matrix] | None = None
