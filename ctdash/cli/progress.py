"""A progress bar for long work."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ctdash.analysis.parallel import Progress

_DELAY_SECONDS = 0.7


@contextmanager
def progress_bar(label: str) -> Iterator[Progress | None]:
    """On standard error, if that is a terminal. It appears after a moment, and is wiped at the end."""
    if not sys.stderr.isatty():
        yield None
        return
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}% |{bar}| {elapsed}"
    with tqdm(desc=label, total=1, delay=_DELAY_SECONDS, leave=False, miniters=0, bar_format=layout) as bar:

        def show(share: float) -> None:
            bar.update(min(share, 1) - bar.n)

        yield show
