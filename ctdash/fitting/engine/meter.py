"""Progress through a search whose length is not known beforehand."""

import math
from dataclasses import dataclass

from ctdash.analysis.parallel import Progress


@dataclass
class Meter:
    """The share only ever approaches 1."""

    progress: Progress | None
    expected: int
    done: int = 0

    def tick(self) -> None:
        self.done += 1
        if self.progress:
            self.progress(self.done / math.hypot(self.done, 0.7 * self.expected))
