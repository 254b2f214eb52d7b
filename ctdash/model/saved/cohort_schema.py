"""The keys of the cohort file, and the values that they may have."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator

from ctdash.model.errors import InputError
from ctdash.model.limits import MAX_MAGNITUDE, MAX_NAME_LENGTH
from ctdash.model.model import as_names
from ctdash.model.saved.validation import ListOf, MustBeError, Number, Record, Text
from ctdash.model.time_units import SECONDS_IN, as_time_unit


def _of_length(length: int, wanted: str) -> BeforeValidator:
    def check(value: Any) -> Any:
        if not isinstance(value, list | tuple) or len(value) != length:
            raise MustBeError(wanted)
        return value

    return BeforeValidator(check)


def _rising(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] >= ends[1]:
        raise MustBeError("the lowest score and then the highest")
    return ends


Finite = Annotated[Number, Field(allow_inf_nan=False, ge=-MAX_MAGNITUDE, le=MAX_MAGNITUDE)]
Positive = Annotated[Number, Field(allow_inf_nan=False, gt=0, le=MAX_MAGNITUDE)]
Chance = Annotated[Number, Field(allow_inf_nan=False, ge=0, le=1)]
Ends = Annotated[tuple[Finite, Finite], _of_length(2, "two scores, or null"), AfterValidator(_rising)]
Parameter = Annotated[tuple[Text, Finite, Positive], _of_length(3, "a name, a mean and an SD")]


class CohortRecord(Record):
    name: Text
    persons: Annotated[Positive, AfterValidator(int)]
    variables: ListOf[Text]
    time_unit: Text | None
    interval: Positive
    centres: ListOf[Finite]
    scales: ListOf[Positive]
    scale_ends: ListOf[Ends | None]
    chance_of_links: Chance
    parameters: Annotated[ListOf[Parameter], Field(min_length=1)]

    @field_validator("name")
    @classmethod
    def _on_one_line(cls, name: str) -> str:
        return " ".join(name.split())[:MAX_NAME_LENGTH]

    @field_validator("variables")
    @classmethod
    def _as_names(cls, names: list[str]) -> list[str]:
        return list(as_names(names, len(names)))

    @field_validator("time_unit")
    @classmethod
    def _by_its_full_name(cls, unit: str | None) -> str | None:
        try:
            return as_time_unit(unit)
        except InputError:
            raise MustBeError(f"null or one of: {', '.join(SECONDS_IN)}") from None

    @field_validator("centres", "scales", "scale_ends")
    @classmethod
    def _one_for_each_variable(cls, values: list[Any], info: ValidationInfo) -> list[Any]:
        variables = info.data.get("variables")  # Absent if they have a fault of their own.
        if variables is not None and len(values) != len(variables):
            raise MustBeError(f"a list of {len(variables)}, with an entry for each variable")
        return values

    @field_validator("parameters")
    @classmethod
    def _each_once(cls, parameters: list[Parameter]) -> list[Parameter]:
        if len({name for name, _, _ in parameters}) < len(parameters):
            raise MustBeError("a list that has no name twice")
        return parameters
