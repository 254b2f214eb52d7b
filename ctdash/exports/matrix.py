"""The drift matrix as a CSV file."""

import csv
import io

from ctdash.model import Model
from ctdash.readers.models.names import TO_FROM, as_text_cell


def matrix_csv(model: Model) -> str:
    """Text that reads back as exactly this drift and these names. Save it as "utf-8-sig" for Excel."""
    names = [as_text_cell(name) for name in model.variables]
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow([TO_FROM, *names])
    writer.writerows([name, *row] for name, row in zip(names, model.drift.tolist(), strict=True))
    return text.getvalue()
