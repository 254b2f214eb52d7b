"""The Variable Table: what each column of wide data is."""

from dataclasses import asdict, dataclass, field, fields
from typing import Literal, get_args

from ctdash.model.arrays import DataFrame
from ctdash.model.display import Tabular
from ctdash.model.errors import InputError

VariableType = Literal["continuous", "ordinal", "categorical", "ignore"]


@dataclass(frozen=True)
class VariableEntry:
    """One column.

    Attributes:
        construct: what it measures, in the researcher's words.
        epoque: when it was measured, earliest lowest; None if that is not known.
        parent: the higher-level variable that it is part of, such as the scale of an item.
    """

    name: str
    type: VariableType = "continuous"
    construct: str = ""
    epoque: int | None = None
    parent: str | None = None

    def __post_init__(self) -> None:
        if self.type not in get_args(VariableType):
            raise InputError(
                f"The type of “{self.name}” must be one of: {', '.join(get_args(VariableType))}."
            )


@dataclass(frozen=True, repr=False)
class VariableTable(Tabular):
    """A parent is another entry, or else a new name that only gathers its children.

    `notes` say what in its file was not read, or was unclear.
    """

    entries: tuple[VariableEntry, ...]
    notes: tuple[str, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        parents: dict[str, str | None] = {}
        for entry in self.entries:
            if entry.name in parents:
                raise InputError(f"The Variable Table lists “{entry.name}” twice. Keep one row.")
            parents[entry.name] = entry.parent
        cleared: set[str] = set()
        for name in parents:
            chain: dict[str, None] = {}
            above: str | None = name
            while above is not None and above not in cleared:
                if above in chain:
                    cycle = " → ".join([*list(chain)[list(chain).index(above) :], above])
                    raise InputError(
                        f"The Variable Table's parents form a cycle: {cycle}. Clear one of them."
                    )
                chain[above] = None
                above = parents.get(above)
            cleared.update(chain)

    def to_frame(self) -> DataFrame:
        import pandas as pd

        frame = pd.DataFrame(map(asdict, self.entries), columns=[each.name for each in fields(VariableEntry)])
        return frame.astype({"epoque": "Int64"}).rename(columns={"name": "variable"})
