"""The direction that a matrix's corner cell states."""

import re

from ctdash.model import InputError

TO_FROM = "to \\ from"

_WORDS = re.compile(r"[^\W_]+|[↓→]")
_IS_PREDICTOR = dict.fromkeys(("from", "predictor", "source", "sender", "cause"), True) | dict.fromkeys(
    ("to", "outcome", "target", "receiver"), False
)
_IS_ROW = {"row": True, "↓": True, "column": False, "col": False, "→": False}
_FILLERS = {"effect", "variable", "node", "drift", "is", "are", "in", "the", "and"}


def rows_are_predictors(corner: str) -> bool | None:
    """True for "from \\ to", False for "to \\ from", and None for other text, such as "Data from 2020".

    The first word describes the rows, unless the cell itself says which is which.
    """
    words = _words(corner)
    roles = _roles(words)
    if not roles:
        return None
    axes = [_IS_ROW[word] for word in words if word in _IS_ROW]
    # In "from → to" the arrow is the effect, and does not point at the columns.
    if not axes or (len(roles) == 2 and len(axes) == 1 and "→" in words):
        return roles[0]
    if len(axes) != len(roles):
        raise InputError(
            f"The direction in the corner cell, “{corner[:40]}”, is unclear. Write “{TO_FROM}” if the rows "
            "are the outcomes, or “from \\ to” if they are the predictors."
        )
    return roles[0] == axes[0]


def names_both_sides(corner: str) -> bool:
    """Whether this can only be a corner cell. "Outcome" alone could be a variable."""
    return len(set(_roles(_words(corner)))) == 2


def _words(text: str) -> list[str]:
    return [word if word == "is" else word.removesuffix("s") for word in _WORDS.findall(text.casefold())]


def _roles(words: list[str]) -> list[bool]:
    roles = _IS_PREDICTOR | ({"effect": False} if "cause" in words else {})
    if any(word not in roles and word not in _IS_ROW and word not in _FILLERS for word in words):
        return []
    return [roles[word] for word in words if word in roles]
