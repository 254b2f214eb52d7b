"""One line of a verdict."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

Level = Literal["good", "caution", "bad", "unchecked"]

_MOST_NAMES = 4


@dataclass(frozen=True)
class Check:
    """`text` says what was found and what to do. If the check failed, `problem` says it in a few words.

    Attributes:
        about: whether the model "suits" the data, or how much the data "say".
        fakes_links: whether the problem can look like links to a fit without priors.
    """

    title: str
    level: Level
    text: str
    problem: str = ""
    about: Literal["suits", "says"] = "suits"
    fakes_links: bool = False


def named(variables: Sequence[str], flagged: Iterable[bool]) -> str:
    """The flagged variables as "A, B and C"; empty if there are none."""
    names = [name for name, flag in zip(variables, flagged, strict=True) if flag]
    if len(names) > _MOST_NAMES:
        names[_MOST_NAMES - 1 :] = [f"{len(names) - _MOST_NAMES + 1} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
