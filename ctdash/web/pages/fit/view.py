"""The Fit page's part of the view."""

from typing import Literal

from pydantic import NonNegativeInt

from ctdash.analysis.sampling import Design
from ctdash.analysis.scenarios.exercises import SLOTS, Exercise
from ctdash.fitting.options import FitOptions
from ctdash.model.saved.cohort import Cohort
from ctdash.readers.data import DataChoices
from ctdash.web.protocol.view import DataFile, PageView, Time, ViewPart

FitMode = Literal["one", "shared", "each", "split"]


class Followed(ViewPart):
    """The model that a refit follows: the part with its file, and the view's `opening` while it was open.

    `vouched` names the selection of rows that the user said to be the same diary.
    """

    part: str
    opening: str
    vouched: str | None = None


class FitSettings(ViewPart):
    """All that decides the fit of a file."""

    choices: DataChoices = DataChoices()
    options: FitOptions = FitOptions(standardize=True)
    mode: FitMode = "one"
    split: str | None = None
    baseline: str | None = None  # The part that the others are compared with; None: the first.
    cohort: Cohort | None = None  # Small enough to travel with the state, so it outlasts the server's cache.


class FitView(PageView, FitSettings):
    page = "fit"
    lasting = True
    not_shared = True
    of_one_model = ("exercises", "first_day", "planned")
    not_undone = frozenset(
        {"section", "answers", "picking", "lingering", "followed", "expected", "correlated"}
        | {"pair", "person", "effect", "new_goal", "planned", "last_finished"}
    )

    section: Literal["data", "plan", "experiment"] = "data"
    file: DataFile | None = None
    columns: str = ""  # A digest of the file's column names.
    answers: tuple[str, ...] = ()  # Answers in words, as they are ordered while that is not yet confirmed.
    fitted: FitSettings | None = None  # Those of the fit that was last asked for.
    last_finished: FitSettings | None = None  # Those of the fit before it, to which Cancel goes back.
    picking: bool = False  # Whether phases are marked by dates, also before the first is picked.
    lingering: bool = False  # Whether the fits of its stretches were asked for.
    followed: Followed | None = None
    afresh: bool = False  # Whether the user said that this file does not follow the open model.
    expected: NonNegativeInt | None = None  # The followed model's scenario; None: going on as before.
    correlated: NonNegativeInt = 0
    pair: tuple[NonNegativeInt, NonNegativeInt] = (0, 1)  # The two fits to compare.
    person: NonNegativeInt = 0
    effect: tuple[NonNegativeInt, NonNegativeInt] | None = None  # (cause, outcome); None: the strongest.
    better: tuple[str, ...] = ()  # The variables for which higher is better.
    confirmed: tuple[str, ...] = ()  # Those for which the user has checked that.
    horizon: Time | None = None  # Of the persons' targets; None: follow the model's own time scales.
    new_goal: bool = False  # Whether these three changed since a fit was last opened.
    design: Design = Design()
    refits: int = 50
    exercises: tuple[Exercise, ...] = ()
    slots: int = SLOTS
    first_day: str | None = None  # Of an experiment; None: tomorrow.
    shuffle: NonNegativeInt = 0  # The seed of its schedule.
    planned: str | None = None  # What a plan was asked for.

    @property
    def settings(self) -> FitSettings:
        return FitSettings(**{name: getattr(self, name) for name in FitSettings.model_fields})

    @property
    def fitting(self) -> bool:
        """Whether the fit of the form's present settings was asked for."""
        return self.fitted is not None and self.fitted.model_dump_json() == self.settings.model_dump_json()

    @property
    def has_several_fits(self) -> bool:
        return self.mode in ("each", "split")
