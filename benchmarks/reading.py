"""`read_model` on 4,000 draws of 10 variables, against `pandas.read_csv` on the same file.

Run `python -m benchmarks.reading`. The exit status is 1 if the target is missed.
"""

import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import ctdash
from benchmarks.bands import new_model
from benchmarks.measuring import Targets, seconds

DRAWS, P, ROUNDS, TARGET = 4000, 10, 11, 2


def write_like_r(path: Path, draws: np.ndarray, digits: int, sep: str, decimal: str) -> None:
    lines = [sep.join(['""', *(f'"X{cell + 1}"' for cell in range(P * P))])]
    for number, draw in enumerate(draws, 1):
        lines.append(sep.join([f'"{number}"', *(f"{value:.{digits}g}" for value in draw.ravel(order="F"))]))
    path.write_text("\n".join(lines).replace(".", decimal) + "\n")


def main(seed: int | None = None) -> int:
    rng, targets = np.random.default_rng(seed), Targets()
    for name, digits, sep, decimal in (
        ("write.csv", 15, ",", "."),
        ("write.csv", 5, ",", "."),
        ("write.csv2", 15, ";", ","),
    ):
        draws = new_model(rng, P, DRAWS).draws
        assert draws is not None
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "draws.csv")
            write_like_r(path, draws, digits, sep, decimal)
            ours = partial(ctdash.read_model, path)
            plain = partial(pd.read_csv, path, sep=sep, decimal=decimal)
            np.testing.assert_allclose(np.asarray(ours().draws), draws, rtol=10.0 ** (1 - digits), atol=1e-14)

            # Some versions of pandas read a path on several cores, and an open file on one.
            def one_core(path: Path = path, sep: str = sep, decimal: str = decimal) -> None:
                with path.open("rb") as file:
                    pd.read_csv(file, sep=sep, decimal=decimal)

            rounds = [(seconds(plain), seconds(one_core), seconds(ours)) for _ in range(ROUNDS)]
        baseline, serial, elapsed = map(statistics.median, zip(*rounds, strict=True))
        ratio = elapsed / baseline
        print(
            f"{name}, {digits} digits: pandas {baseline * 1e3:.0f} ms, ctdash {elapsed * 1e3:.0f} ms, "
            f"{ratio:.2f}x  at most {TARGET}x {targets.verdict(ratio <= TARGET)}"
            f"  ({elapsed / serial:.2f}x pandas on one core)"
        )
    return targets.exit_status


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(main())
