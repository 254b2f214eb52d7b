"""The Explore page's part of the view."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, NonNegativeInt

from ctdash.figures.networks import Arrows
from ctdash.results.statistics import BY_KEY
from ctdash.web.protocol.view import PageView


def _known_statistic(key: str) -> str:
    if key not in BY_KEY:
        raise ValueError("There is no such statistic.")
    return key


Measure = Annotated[str, AfterValidator(_known_statistic)]
LaggedPicture = Literal["chart", "grid", "heatmap"]
Coordinate = Annotated[float, Field(ge=-1, le=1)]


class ExploreView(PageView):
    page = "explore"

    measure: Measure = "tec"
    lagged_picture: LaggedPicture | None = None  # None: the grid where one chart would be a tangle.
    arrows: Arrows = "strongest"  # Also those of saved networks.
    input: NonNegativeInt = 0  # The event, condition or phase whose effects are shown.
    homes: tuple[tuple[Coordinate, Coordinate], ...] = ()  # The layout from before the cells were edited.

    def forgetting_variables(self) -> Self:
        return self.model_copy(update={"homes": ()})
