"""Which cell of the drift matrix a parameter's label stands for."""

import re
from collections.abc import Collection, Iterable, Sequence

from ctdash.model import InputError
from ctdash.model.limits import MAX_NAME_LENGTH, MAX_VARIABLES

Cell = tuple[int, int]

DRIFT_PREFIX = "drift_"
EXPORT_PARMATRICES = "Export summary(fit)$parmatrices instead."
# R turns "m.A[1,2]" into "m.A.1.2." in the names of a data frame.
_INDEXED = re.compile(
    r"(?:.{0,100}\.)?(?:A|(?i:(?:pop_)?drift))[\[.]([1-9]\d{0,5})[,.] ?([1-9]\d{0,5})[\].]?"
)


def indexed_cell(label: str) -> Cell | None:
    """The cell in a label such as DRIFT[1,2] or m.A[1,2], counted from 0."""
    match = _INDEXED.fullmatch(label)
    return (int(match[1]) - 1, int(match[2]) - 1) if match else None


def named_cell(label: str, variables: Sequence[str]) -> Cell | None:
    """The cell in ctsem's drift_a (the diagonal) or drift_a_b (row a, column b)."""
    if not label.startswith(DRIFT_PREFIX):
        return None
    rest = _names_part(label)
    pairs = _splits(rest, variables)
    if rest in variables:
        pairs.append((rest, rest))
    if len(pairs) > 1:
        raise InputError(
            f"“{label[:60]}” fits two different effects, because one name is part of another. "
            "Rename the variables without underscores, or export a table with row and column numbers."
        )
    return (variables.index(pairs[0][0]), variables.index(pairs[0][1])) if pairs else None


def variables_in(labels: Iterable[str]) -> list[str]:
    """The names in ctsem's labels, in the order of their auto-effects.

    A label that joins two names is a cross-effect, and any other is an auto-effect. The shortest go first,
    so that the names are known before the labels that join them.
    """
    labels = list(labels)
    rests = [_names_part(label) for label in labels if label.startswith(DRIFT_PREFIX)]
    names: set[str] = set()
    confirmed = {label.partition("_")[2] for label in labels if label.startswith(("mm_", "T0m_", "cint_"))}
    for rest in sorted(rests, key=len):
        splits = _splits(rest, names)
        confirmed.update(*splits)
        if not splits:
            names.add(rest)
        if len(names) > MAX_VARIABLES:
            raise InputError(f"The table has over {MAX_VARIABLES} variables. Keep at most {MAX_VARIABLES}.")
    ordered = [rest for rest in dict.fromkeys(rests) if rest in names]
    _require_auto_effects(ordered, confirmed)
    return ordered


def _names_part(label: str) -> str:
    """Older versions wrote drift_a_a for drift_a."""
    rest = label.removeprefix(DRIFT_PREFIX)
    half = rest[: len(rest) // 2]
    return half if rest == f"{half}_{half}" else rest


def _splits(text: str, names: Collection[str]) -> list[tuple[str, str]]:
    gaps = (gap for gap, char in enumerate(text[: MAX_NAME_LENGTH + 1]) if char == "_")
    pairs = ((text[:gap], text[gap + 1 :]) for gap in gaps)
    return [(row, column) for row, column in pairs if row != column and row in names and column in names]


def _require_auto_effects(names: list[str], confirmed: set[str]) -> None:
    """Without drift_b, drift_a_b would pass for the auto-effect of a variable "a_b"."""
    for name in (name for name in names if name not in confirmed):
        for other in names:
            if name.startswith(f"{other}_") or name.endswith(f"_{other}"):
                missing = name[len(other) + 1 :] if name.startswith(f"{other}_") else name[: -len(other) - 1]
                raise InputError(
                    f"There is “{DRIFT_PREFIX}{name[:60]}”, but no auto-effect “{DRIFT_PREFIX}{missing[:40]}”. "
                    "If the table is cut short, give all of it; if that effect was fixed, export "
                    "summary(fit)$parmatrices."
                )
