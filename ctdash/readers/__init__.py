"""Files as users bring them: bytes → table → `Reading` → `Model`."""

from ctdash.readers.files import read_bytes, read_model
from ctdash.readers.pasted import read_cells
from ctdash.readers.reading import Reading

__all__ = ["Reading", "read_bytes", "read_cells", "read_model"]
