"""An app's export is fitted by following the messages, and refitted without repeating the choices."""

import json
import shlex
from pathlib import Path

import pytest

DIARIES = Path(__file__).parents[1] / "readers" / "data" / "diaries"
ANSWERS = "Not at all < A little < Moderately < Quite a bit < Extremely"


@pytest.mark.parametrize(
    ("kind", "more", "rows"),
    [
        ("row_per_question", ["--time-zone", "Europe/London"], 159),
        ("text_answers", ["--answers", ANSWERS], 159),
        ("question_headers", ["--rename", "worried=Worry", "--zero", "tense:Worry"], 159),
        ("no_time", [], 159),
        ("days_restart", ["--beep-hours", "3"], 60),
        ("parts_of_day", ["--day-parts", "am=8,mid=13:30,pm=20"], 60),
        ("id_case", ["--id-case", "same"], 159),
    ],
)
def test_the_proposed_command_fits_and_a_refit_repeats_it(kind, more, rows, printed, refusal, tmp_path):
    file, model = DIARIES / f"diary_{kind}.csv", tmp_path / "model.json"
    options = shlex.split(refusal("fit", file).partition("try: ")[2])
    first = json.loads(printed("fit", file, *options, *more, "--method", "ml", "--json"))
    assert first["n_rows"] == rows
    assert ("equal steps" in first["verdict"]["summary"]) == (kind == "no_time")
    printed("fit", file, *options, *more, "--method", "ml", "--output", model)
    again = json.loads(printed("refit", model, file, "--json"))
    assert again["new_rows"] == 0 and again["fit"]["variables"] == first["variables"]
    assert again["fit"]["minus2ll"] == pytest.approx(first["minus2ll"])
