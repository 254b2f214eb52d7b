"""The versioned model file, as JSON values. docs/reference/model-file.md describes it."""

from typing import Any

from ctdash.model.errors import InputError
from ctdash.model.model import Model
from ctdash.model.saved.document import from_document, to_document

FORMAT = "ctdash-model"
VERSION = 4
# What people read comes before the long arrays.
_WRITING_ORDER = (
    *("name", "origin", "caveats", "findings", "no_advice", "chance_of_links", "edited", "level"),
    *("time_unit", "interval_range", "variables", "drift", "drift_se", "lagged_interval", "lagged_se"),
    *("diffusion", "momentary", "levels_at", "latest", "profiles", "scenarios", "recipe", "inputs"),
    *("covariance", "pairing", "samples", "level_draws", "draws"),
)


def to_file_document(model: Model) -> dict[str, Any]:
    document = to_document(model)
    ordered = {key: document[key] for key in sorted(document, key=_WRITING_ORDER.index)}
    return {"format": FORMAT, "version": VERSION, **ordered}


def is_model_file(document: Any) -> bool:
    """Whether it says that it is one, of any version."""
    return isinstance(document, dict) and document.get("format") == FORMAT


def from_file_document(document: Any) -> Model:
    # Imported late: pydantic is slow.
    from ctdash.model.saved.model_schema import ModelRecord
    from ctdash.model.saved.validation import validated

    if not is_model_file(document):
        raise InputError(f"This is not a ctdash model file: its “format” must be “{FORMAT}”.")
    version = document.get("version")
    if type(version) not in (int, float) or version < 1 or version % 1:
        raise InputError(
            f"In the model file, “version” must be a whole number, such as {VERSION}. Correct it."
        )
    if version > VERSION:
        raise InputError(
            f"This model file is version {str(version)[:10]}, from a newer ctdash; "
            f"this one reads up to version {VERSION}. Update ctdash to open it."
        )
    content = {key: value for key, value in document.items() if key not in ("format", "version")}
    validated(ModelRecord, content, "model")
    return from_document(content)
