"""What is known about one variable besides its effects."""

from dataclasses import dataclass

from ctdash.model.arrays import as_finite


@dataclass(frozen=True)
class Profile:
    """`position` is the node's place in the networks, on a canvas where the default circle has radius 1."""

    position: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        if self.position is not None:
            object.__setattr__(self, "position", tuple(as_finite(self.position, "A position", (2,)).tolist()))
