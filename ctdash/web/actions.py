"""Actions: the only way in which a tab's state changes."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic import ConfigDict, InstanceOf, validate_call

from ctdash.web.tab import Tab


@dataclass(frozen=True)
class Download:
    filename: str
    content: bytes

    @classmethod
    def of(cls, tab: Tab, ending: str, content: bytes) -> "Download":
        """Named after the tab's model; `ending` is such as ".csv" or "-network.svg"."""
        return cls((re.sub(r"[^\w-]+", "-", tab.model.name).strip("-") or "model") + ending, content)


@dataclass(frozen=True)
class Action:
    """A function of the tab and checked arguments. Its errors appear in the `Message` named `errors_at`."""

    name: str
    errors_at: str
    run: Callable[..., Tab | Download]

    def __call__(self, **arguments: Any) -> dict[str, Any]:
        """What a widget sends to run this action; the widget adds what the user entered."""
        return {"type": self.name, **arguments}


def action(errors_at: str) -> Callable[[Callable[..., Tab | Download]], Action]:
    def define(function: Callable[..., Tab | Download]) -> Action:
        function.__annotations__["tab"] = InstanceOf[Tab]
        checked = validate_call(config=ConfigDict(allow_inf_nan=False))(function)
        return Action(function.__name__, errors_at, checked)

    return define
