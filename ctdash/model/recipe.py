"""How a model was fitted, so that a longer export can be fitted in the same way."""

import json
from dataclasses import dataclass, field
from typing import Any

from ctdash.model.arrays import as_finite
from ctdash.model.errors import InputError
from ctdash.model.limits import MAX_MAGNITUDE
from ctdash.model.time_units import as_time_unit


@dataclass(frozen=True, kw_only=True)
class Fingerprint:
    """It tells whether a file holds the fitted reports, and is too short to give them away.

    Attributes:
        start: the first day with a fitted report, as in `Written.days`.
        counts: by a salted hash of each person's id, how many of their reports it covers from that day on.
        digest: a salted hash of all their answers, in the order of time.
    """

    salt: str
    start: float
    counts: dict[str, int]
    digest: str

    def __post_init__(self) -> None:
        counts = dict(self.counts)
        if not counts or any(type(count) is not int or count < 1 for count in counts.values()):
            raise InputError("A fingerprint's counts must be whole numbers above 0.")
        start = float(as_finite(self.start, "A fingerprint's start", (), MAX_MAGNITUDE**2))
        vars(self).update(salt=str(self.salt), start=start, counts=counts, digest=str(self.digest))


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Plain values, and no reports.

    Attributes:
        sources: [variable], the column or merged score behind it, whatever it is called now.
        choices, options: the keywords of `ctdash.fit` that differ from their defaults, on the data and on the model.
        person: the id, if the model is one person's out of a pooled fit.
        rows: how many reports were fitted.
        last_time: of the last of them, counted as `Series.times + Series.zero`.
        time_unit: that of `last_time`. It stays when the model is converted to another.
        fingerprint: of those reports, if there were enough to hide them in it.
    """

    sources: tuple[str, ...]
    choices: dict[str, Any]
    options: dict[str, Any] = field(default_factory=dict)
    person: str | None = None
    rows: int
    last_time: float
    time_unit: str | None = None
    fingerprint: Fingerprint | None = None

    def __post_init__(self) -> None:
        try:
            choices, options = json.loads(
                json.dumps([dict(self.choices), dict(self.options)], allow_nan=False)
            )
        except (TypeError, ValueError):
            raise InputError("A recipe's choices and options must be plain values, by name.") from None
        rows = float(as_finite(self.rows, "A recipe's number of rows", ()))
        if rows < 1 or rows % 1:
            raise InputError("A recipe's number of rows must be a whole number above 0.")
        vars(self).update(
            sources=tuple(map(str, self.sources)),
            choices=choices,
            options=options,
            rows=int(rows),
            last_time=float(as_finite(self.last_time, "A recipe's last time", (), MAX_MAGNITUDE**2)),
            time_unit=as_time_unit(self.time_unit),
        )
        if len(set(self.sources)) < len(self.sources):
            raise InputError("A recipe names a source twice. Give each variable its own.")
