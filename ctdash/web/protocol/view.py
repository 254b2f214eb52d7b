"""What a tab is looking at: everything in its state besides the model."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt

from ctdash.analysis.sampling import Design
from ctdash.discovery.inputs import SearchOptions
from ctdash.fitting.options import FitOptions
from ctdash.model.limits import MAX_MAGNITUDE
from ctdash.readers.data import DataChoices

Page = Literal["explore", "intervene", "fit", "learn", "discover", "compare"]
Step = Literal["variables", "network", "properties", "weak-points"]
EntryField = Literal["type", "construct", "epoque", "parent"]
LessonValue = bool | int | float | Annotated[str, Field(max_length=200)]
FitMode = Literal["one", "each", "split"]
Dialog = Literal["save", "link", "tools"]
Role = Literal["model", "reference"]
Section = Literal["targets", "scenarios", "mediation"]
Measure = Literal["tec", "iec", "ei1", "ei2", "betweenness"]
Time = Annotated[float, Field(ge=0, le=MAX_MAGNITUDE**2)]


class ViewPart(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Preview(ViewPart):
    """A file that was read, and the user's answers about it so far."""

    part: str
    filename: str
    role: Role = "model"
    sheet: str | None = None
    transpose: bool = False
    kind: Literal["drift", "lagged"] | None = None
    interval: Time | None = None
    time_unit: str | None = None


class DataFile(ViewPart):
    part: str
    name: str
    sheet: str | None = None


class FitWork(ViewPart):
    """The Fit page. It outlasts the opening of models, and is never put in a link."""

    section: Literal["data", "plan"] = "data"
    file: DataFile | None = None
    columns: str = ""  # A digest of the file's column names.
    choices: DataChoices = DataChoices()
    options: FitOptions = FitOptions(standardize=True)
    mode: FitMode = "one"
    split: str | None = None
    fitting: bool = False  # Whether the fit of these choices was asked for.
    correlated: NonNegativeInt = 0
    pair: tuple[NonNegativeInt, NonNegativeInt] = (0, 1)  # The two fits to compare.
    design: Design = Design()
    refits: int = 50
    planned: str | None = None  # What a plan was asked for.


class Learning(ViewPart):
    lesson: str = ""  # Empty: the first.
    values: Annotated[dict[str, LessonValue], Field(max_length=40)] = {}
    own_model: bool = False
    guess: NonNegativeInt | None = None
    revealed: bool = False
    presenting: bool = False
    file: DataFile | None = None


class DiscoverWork(ViewPart):
    """The Discover page. Like `FitWork`, it outlasts the opening of models, and is never put in a link."""

    step: Step = "variables"
    file: DataFile | None = None
    table: DataFile | None = None
    edges: DataFile | None = None  # In place of the other two.
    edits: dict[str, dict[EntryField, int | str | None]] = {}  # To the Variable Table, by variable.
    search: str = ""
    options: SearchOptions = SearchOptions()
    searching: bool = False  # Whether the network of these choices was asked for.
    resamples: Annotated[int, Field(ge=0, le=1000)] = 0
    outcome: str | None = None
    part: str = ""  # The sub-network of steps 2 and 3; empty for the whole.


class View(ViewPart):
    page: Page = "explore"
    opening: str = ""  # Changes whenever another model is opened, so that undo knows to restore the view too.
    dt: Time = 0
    end: Time | None = None  # None: follow the model's own time scales.
    selection: Annotated[
        tuple[NonNegativeInt, ...], Field(max_length=2)
    ] = ()  # (variable,) or (cause, outcome)
    measure: Measure = "tec"
    own_effects: bool = False
    fit: FitWork = FitWork()
    learn: Learning = Learning()
    discover: DiscoverWork = DiscoverWork()
    preview: Preview | None = None
    dialog: Dialog | None = None
    covariance_order: Literal["rows", "columns"] | None = None
    section: Section = "targets"
    horizon: Time | None = None  # None: follow the model's own time scales.
    outcome: NonNegativeInt | None = None  # None: the overall burden.
    scenario: NonNegativeInt = 0  # The one being edited.
    until: Time | None = None  # None: long enough to show every scenario.
    fluctuating: NonNegativeInt | None = 0  # The variable whose ordinary ups and downs are shown.
    mediators: tuple[NonNegativeInt, ...] | None = None  # None: all other variables.

    def lasting(self) -> dict[str, Any]:
        """The settings that are not about the model, and so stay when it is replaced."""
        return {"page": self.page, "fit": self.fit, "learn": self.learn, "discover": self.discover}
