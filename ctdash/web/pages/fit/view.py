"""The Fit page's part of the view."""

from typing import Literal

from pydantic import NonNegativeInt

from ctdash.analysis.sampling import Design
from ctdash.fitting.options import FitOptions
from ctdash.readers.data import DataChoices
from ctdash.web.protocol.view import DataFile, PageView

FitMode = Literal["one", "each", "split"]


class FitView(PageView):
    page = "fit"
    lasting = True
    not_shared = True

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
