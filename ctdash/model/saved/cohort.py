"""What a group of persons says about the next one. docs/reference/cohort-file.md describes its file."""

from dataclasses import asdict, dataclass
from typing import Any

from ctdash.model.errors import InputError

FORMAT, VERSION = "ctdash-cohort", 1
# An average over fewer would say too much about each of them.
FEWEST_PERSONS = 5
NO_COHORT = (
    f"A cohort needs a pooled fit of at least {FEWEST_PERSONS} persons for each item, with no effect fixed at 0. "
    "A person counts for less with fewer answers than the others, and not at all if those never vary."
)


@dataclass(frozen=True)
class Cohort:
    """Only averages and spreads over the whole group: no id, no report, and no one's own estimate.

    Attributes:
        interval: the median one, in which the parameters count time.
        centres, scales: [variable], the mean score, and the SD within persons in which the parameters count.
        scale_ends: [variable], the lowest and the highest possible score, where known.
        chance_of_links: that a new person has any.
        parameters: (name, mean, SD) of what is expected of a new person.
    """

    name: str
    persons: int
    variables: tuple[str, ...]
    time_unit: str | None
    interval: float
    centres: tuple[float, ...]
    scales: tuple[float, ...]
    scale_ends: tuple[tuple[float, float] | None, ...]
    chance_of_links: float
    parameters: tuple[tuple[str, float, float], ...]

    def __post_init__(self) -> None:
        vars(self).update(_checked(vars(self)))

    def to_document(self) -> dict[str, Any]:
        return {"format": FORMAT, "version": VERSION, **asdict(self)}


def is_cohort_file(document: Any) -> bool:
    return isinstance(document, dict) and document.get("format") == FORMAT


def cohort_from_document(document: Any) -> Cohort:
    if not is_cohort_file(document):
        raise InputError("This is not a cohort file. Fit several persons, and save them as a cohort.")
    if (version := document.get("version")) != VERSION:
        if isinstance(version, int) and version > VERSION:
            raise InputError("This cohort file is from a newer ctdash. Update ctdash to open it.")
        raise InputError(f"This cohort file's “version” must be the number {VERSION}. Save the cohort again.")
    content = {key: value for key, value in document.items() if key not in ("format", "version")}
    return Cohort(**_checked(content))


def _checked(values: dict[str, Any]) -> dict[str, Any]:
    # Imported late: pydantic is slow.
    from ctdash.model.saved.cohort_schema import CohortRecord
    from ctdash.model.saved.validation import validated

    record = validated(CohortRecord, values, "cohort")
    return {key: tuple(value) if isinstance(value, list) else value for key, value in record}
