"""What a group of persons says about the next one. docs/reference/cohort-file.md describes its file."""

import math
from dataclasses import asdict, dataclass, fields
from typing import Any

from ctdash.model.arrays import as_finite
from ctdash.model.errors import InputError
from ctdash.model.limits import MAX_NAME_LENGTH
from ctdash.model.model import as_names
from ctdash.model.time_units import as_time_unit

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
        def numbers(values: Any, what: str, *shape: int, least: float = -math.inf) -> Any:
            found = as_finite(values, f"A cohort's {what}", shape)
            if (found <= least).any():
                raise InputError(f"A cohort's {what} must be above {least:g}. Save the cohort again.")
            return tuple(found.tolist()) if shape else float(found)

        p, (names, means, sds) = len(self.variables), zip(*self.parameters, strict=True)
        means, sds = numbers(means, "means", len(names)), numbers(sds, "SDs", len(names), least=0)
        if len(set(names)) < len(names):
            raise InputError("The cohort has a parameter twice. Keep one, or save the cohort again.")
        if len(self.scale_ends) != p:
            raise InputError(f"A cohort's scale ends must be a list of {p}. Save the cohort again.")
        ends = tuple(None if each is None else numbers(each, "scale ends", 2) for each in self.scale_ends)
        if any(each and each[0] >= each[1] for each in ends):
            raise InputError(
                "A cohort's scale ends must be the lowest score and then the highest. Correct them."
            )
        if not 0 <= (chance := numbers(self.chance_of_links, "chance of links")) <= 1:
            raise InputError(f"A cohort's chance of links must be from 0 to 1, not {chance:g}. Correct it.")
        vars(self).update(
            name=" ".join(str(self.name).split())[:MAX_NAME_LENGTH],
            persons=int(numbers(self.persons, "number of persons", least=0)),
            variables=as_names(self.variables, p),
            time_unit=as_time_unit(self.time_unit),
            interval=numbers(self.interval, "interval", least=0),
            centres=numbers(self.centres, "centres", p),
            scales=numbers(self.scales, "scales", p, least=0),
            scale_ends=ends,
            chance_of_links=chance,
            parameters=tuple(zip(map(str, names), means, sds, strict=True)),
        )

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
    keys = [field.name for field in fields(Cohort)]
    for key in (key for key in keys if key not in document):
        raise InputError(f"This cohort file lacks “{key}”. Save the cohort again.")
    for key in (key for key in document if key not in (*keys, "format", "version")):
        raise InputError(f"A cohort file has no key “{' '.join(key.split())[:40]}”. Remove it.")
    try:
        return Cohort(**{key: document[key] for key in keys})
    except InputError:
        raise
    except (TypeError, ValueError):
        raise InputError(
            "This cohort file's “variables”, “scale_ends” and “parameters” must be lists, and each parameter "
            "a name, a mean and an SD. Save the cohort again."
        ) from None
