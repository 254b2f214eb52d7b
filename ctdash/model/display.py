"""What models and results inherit for a notebook: `plot()`, a table for display, and a short `repr`.

A dataclass that inherits these needs `repr=False`, or its generated `repr` hides the short one.
"""

from __future__ import annotations

import reprlib
from dataclasses import Field, fields
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Arrows = Literal["strongest", "all", "clear"]  # Which to show. A clear arrow's interval excludes zero.
_MOST_FIELDS = 8


class Displayed:
    """A dataclass that a notebook shows as a table, and a terminal in one line."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    def __repr__(self) -> str:
        """The first few fields that are set, with arrays by their shape."""
        texts = {field.name: _brief(getattr(self, field.name)) for field in fields(self) if field.repr}
        given = [f"{name}={text}" for name, text in texts.items() if text not in ("None", "''", "()")]
        if len(given) > _MOST_FIELDS:
            given = [*given[:_MOST_FIELDS], "…"]
        return f"{type(self).__name__}({', '.join(given)})"

    def _repr_html_(self) -> str:
        from ctdash.notebook import as_html

        return as_html(self)


class Tabular(Displayed):
    """A result with `to_frame()`."""

    def plot(self, column: str | None = None) -> Figure:
        """A matplotlib figure, which a notebook shows and `savefig` saves.

        Args:
            column: of `to_frame()`, drawn as curves over time or else as bars. Without one, lagged effects give
                a grid of curves, or a heatmap for one Δt; a split effect its total, direct and indirect parts;
                a comparison the network of differences in drift; and a causal network, its properties, its weak
                points and an experiment's plan their main picture on the page.
        """
        from ctdash.notebook import plot_result

        return plot_result(self, column)


class Pictured(Displayed):
    """A model or a fit."""

    def plot(
        self,
        key: str = "ct-network",
        dt: float | None = None,
        input: str | None = None,
        arrows: Arrows = "strongest",
    ) -> Figure:
        """A matplotlib figure with bands and units, which a notebook shows and `savefig` saves.

        Args:
            key: "ct-network", "dt-network", "lagged", "lagged-grid", "heatmap", "tec", "iec" or "input".
            dt: the interval of a dt-network or a heatmap, or where curves end. By default it suits the model.
            input: the event or condition of an "input" picture; by default the first.
            arrows: which of a network's to draw. A "clear" one has an interval that excludes zero.
        """
        from ctdash.notebook import plot_model

        return plot_model(self, key, dt, input, arrows)


def _brief(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"<{'×'.join(map(str, value.shape))} array>"
    if isinstance(value, float):
        return f"{value:.6g}"
    items = value if isinstance(value, tuple) else [value]
    is_plain = all(isinstance(item, str | int | float | None) for item in items)
    return reprlib.repr(value) if is_plain else f"<{type(value).__name__}>"
