"""The Learn page's part of the view."""

from typing import Annotated

from pydantic import Field, NonNegativeInt

from ctdash.web.protocol.view import DataFile, PageView

LessonValue = bool | int | float | Annotated[str, Field(max_length=200)]


class LearnView(PageView):
    page = "learn"
    lasting = True
    not_shared = frozenset({"file"})

    lesson: str = ""  # Empty: the first.
    values: dict[str, LessonValue] = Field(default_factory=dict, max_length=40)
    own_model: bool = False
    guess: NonNegativeInt | None = None
    revealed: bool = False
    presenting: bool = False
    file: DataFile | None = None
