import re
from pathlib import Path

import pytest


def test_the_examples_run_and_give_what_they_say():
    page = (Path(__file__).parents[1] / "docs" / "python.md").read_text(encoding="utf-8")
    printed = []
    exec(
        "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)),
        {"print": lambda *values: printed.append(values[0])},
    )
    peak_dt, equilibrium = printed[4:6]
    assert [peak_dt, *equilibrium] == pytest.approx([1, -1, -0.8, -0.2])
