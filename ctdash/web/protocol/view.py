"""What a tab is looking at: everything in its state besides the model."""

from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt

from ctdash.model.limits import MAX_MAGNITUDE
from ctdash.web.backend.cache import digest

Page = Literal["explore", "intervene", "fit", "learn", "discover", "compare"]
Dialog = Literal["save", "making", "link", "tools", "open"]
Role = Literal["model", "reference"]
Time = Annotated[float, Field(ge=0, le=MAX_MAGNITUDE**2)]


class ViewPart(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Preview(ViewPart):
    """A file that was read, and the user's answers about it so far."""

    part: str
    filename: str
    role: Role = "model"
    sheet: str | None = None
    transpose: bool | None = False  # None: the file leaves it in doubt, and the user has not said.
    kind: Literal["drift", "lagged"] | None = None
    interval: str = ""  # As typed, so that "30 min" stays that in any time unit.
    time_unit: str | None = None


class DataFile(ViewPart):
    part: str
    name: str
    sheet: str | None = None


class PageView(ViewPart):
    """The settings that one page owns."""

    page: ClassVar[Page]
    lasting: ClassVar[bool] = False  # Whether they stay when another model is opened.
    of_one_model: ClassVar[tuple[str, ...]] = ()  # Lasting settings that still go with their model.
    not_shared: ClassVar[frozenset[str] | Literal[True]] = frozenset()  # What links leave out; True for all.
    durations: ClassVar[tuple[str, ...]] = ()  # The settings that are in the model's time unit.
    not_undone: ClassVar[frozenset[str] | Literal[True]] = True  # Those whose change is no step for Undo.

    def chosen(self) -> str:
        """A digest of the settings whose change is a step for Undo."""
        if self.not_undone is True:
            return ""
        return digest(self.model_dump_json(exclude=set(self.not_undone)).encode())

    def for_another_model(self) -> Self:
        blank = type(self)()
        return self.model_copy(update={name: getattr(blank, name) for name in self.of_one_model})

    def forgetting_variables(self) -> Self:
        """Without the settings that name a variable by its position."""
        return self


P = TypeVar("P", bound=PageView)


class View(ViewPart):
    """What all pages share. `screen.WholeView` adds a field for each page's own settings."""

    page: Page = "explore"
    opening: str = ""  # Changes whenever another model is opened, so that undo knows to restore the view too.
    dt: Time = 0
    end: Time | None = None  # None: follow the model's own time scales.
    selection: Annotated[
        tuple[NonNegativeInt, ...], Field(max_length=2)
    ] = ()  # (variable,) or (cause, outcome)
    own_effects: bool = False  # Whether effects on oneself are shown; it follows the selection.
    preview: Preview | None = None
    dialog: Dialog | None = None
    making: Annotated[str, Field(pattern="^[a-z-]{1,40}$")] = "bundle"  # The file that that dialog makes.
    keep_names: bool = False  # Whether the user agreed to share the names of the model, scenarios and phases.
    pasted: str = ""  # The text in the box of Open…
    covariance_order: Literal["rows", "columns"] | None = None

    def of(self, kind: type[P]) -> P:
        return getattr(self, kind.page)

    def pages(self) -> list[PageView]:
        return [value for _, value in self if isinstance(value, PageView)]

    def lasting(self) -> dict[str, Any]:
        """The settings that are not about the model, and so stay when it is replaced."""
        return {"page": self.page, **{own.page: own for own in self.pages() if own.lasting}}
