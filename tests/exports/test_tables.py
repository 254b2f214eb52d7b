import csv
import io
import pickle
import re
import subprocess
import sys
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import expm

import ctdash
from ctdash import Estimates, InputError, Model, Press, Profile, Pulse, Scenario
from ctdash.exports import spreadsheets
from ctdash.exports.paper.rounded import rounded_tables
from ctdash.exports.script import python_script
from ctdash.exports.spreadsheets import model_notes, model_workbook, table_csv, workbook
from ctdash.results import catalogue
from ctdash.results.catalogue import RESULTS
from ctdash.results.question import Question
from tests.analysis.cases import diary_model
from tests.analysis.influenced import made_input

NAMES = ["=1+1", "<b>x</b>", 'a"b\\', "<r>&</r>"]
DRIFT = ctdash.example("stress").drift
DRAWS = DRIFT + np.random.default_rng(1).normal(0, 0.2, (60, 4, 4))
ESTIMATES = Estimates(half_life=(1 / 3, 0.1, 0.7))
MODEL = Model(
    DRIFT,
    NAMES,
    np.eye(4) / 3,
    DRAWS,
    name='"""{model}',
    origin="one\n'''two\\",
    caveats=["=SUM(A1)"],
    time_unit="hours",
    interval_range=(0.1, 2),
    profiles=[
        Profile(k + 1, 2 + k, changeable=k > 0, position=(0, k), estimates=ESTIMATES) for k in range(4)
    ],
    scenarios=[
        Scenario((Pulse(NAMES[1], 1),), name="@a"),
        Scenario((Press(NAMES[1], -1, 0.1),), {NAMES[0]: 0.5}, name="@a"),
    ],
    inputs=[
        made_input("=walk", "event", [1, -2, 0, 3], draws=60, assigned=True, target=NAMES[1]),
        made_input("dose", "condition", [1, 2, 0, 0], draws=0, numeric=True, amount=5),
        made_input(
            "after",
            "phase",
            [1, 0, 0, 2],
            draws=0,
            reference="before",
            means=[(3, 5, 1, 3)] * 4,
            means_p=0.01,
        ),
    ],
)
QUESTION = Question([0, 0.3, 1], horizon=2, until=3, path=(1, 3, [2]))


def table(key, model, question):
    return catalogue.table(key, model, question).to_frame()


def table_titles(model, question):
    return {result.key: result.title for result in catalogue.results_of(model, question)}


def sheets(content):
    return pd.read_excel(io.BytesIO(content), sheet_name=None, engine="openpyxl")


def ends(row, column):
    return [row[f"{column}_lower"], row[f"{column}_upper"]]


def interval(values):
    return pytest.approx(np.percentile(values, [2.5, 97.5]))


def records(key):
    return table(key, MODEL, QUESTION).to_dict("records")


@pytest.mark.parametrize(("key", "column"), [("drift", "drift"), ("lagged", "lagged"), ("peaks", "peak")])
def test_effects_and_intervals_run_from_cause_to_outcome(key, column):
    for row in records(key):
        cell = (..., NAMES.index(row["to"]), NAMES.index(row["from"]))
        dt = row.get("dt", row.get("peak_dt"))
        estimate, draws = (each if dt is None else expm(each * dt) for each in (DRIFT, DRAWS))
        assert row[column] == pytest.approx(estimate[cell])
        assert ends(row, column) == interval(draws[cell])


def test_each_sign_change_has_a_row():
    rows = records("sign-changes")
    assert rows
    for row in rows:
        phi = expm(DRIFT * row["dt"])
        assert phi[NAMES.index(row["to"]), NAMES.index(row["from"])] == pytest.approx(0, abs=1e-7)


@pytest.mark.parametrize(
    ("key", "columns"),
    [
        ("centrality", ["tec", "iec", "ei1", "ei2", "betweenness"]),
        ("path", ["total", "direct", "indirect"]),
        ("time-scales", ["real"]),
    ],
)
def test_intervals_are_percentiles_of_the_table_of_each_draw(key, columns):
    frame, each = table(key, MODEL, QUESTION), [table(key, Model(draw), QUESTION) for draw in DRAWS]
    for column in columns:
        expected = np.percentile([one[column] for one in each], [2.5, 97.5], axis=0)
        np.testing.assert_allclose(ends(frame, column), expected, atol=1e-10)


def test_scenarios_come_with_scale_scores():
    for row in [row for row in records("trajectories") if row["number"] == 1][::37]:
        k = NAMES.index(row["variable"])
        assert row["state_score"] == pytest.approx(k + 1 + (2 + k) * expm(DRIFT * row["time"])[k, 1])
        assert ends(row, "state_score") == interval(k + 1 + (2 + k) * expm(DRAWS * row["time"])[:, k, 1])
    held = records("summaries")[5]
    assert (held["number"], held["equilibrium"], held["equilibrium_score"]) == (2, -1, -1)


def test_phases_have_their_plain_means_and_their_jump():
    row = records("phases")[3]
    assert (row["phase"], row["against"], row["variable"]) == ("after", "before", NAMES[3])
    assert [row[name] for name in ("reference", "own", "difference", "jump")] == [3, 5, 2, 2]
    assert ends(row, "difference") == [1, 3]


def test_a_paper_and_the_report_show_the_same_benefits_and_scenarios():
    page = ctdash.report(MODEL, QUESTION.horizon, until=QUESTION.until)
    printed = rounded_tables(catalogue.all_tables(MODEL, QUESTION)[0], MODEL, 1)
    cells = [
        cell
        for each in printed
        for head, *column in zip(each.head, *each.rows, strict=True)
        for cell in column
        if head.startswith(("Benefit", "Peak change", "Cumulative")) and "[" in cell
    ]
    assert len(cells) > 20
    stacked = [re.sub(r" \[(.*), (.*)\]", r"<small>\1 to \2</small>", cell) for cell in cells]
    assert [cell for cell in stacked if f"<td>{cell}</td>" not in page] == []


def test_targets_and_pairs_are_those_of_the_ranking():
    found = ctdash.targets(MODEL, 2)
    assert [row["probability"] for row in records("targets")[:4]] == found.pulse.probability.tolist()
    pairs = {row["kind"]: (row["first"], row["second"]) for row in records("pairs")}
    assert pairs == {kind: ranking.pair for kind, ranking in found.rankings.items() if ranking.pair}


def test_standard_errors_give_intervals_on_cells_only():
    found = ctdash.tables(Model([[-1, 0], [2, -1]], drift_se=[[0, 0], [0.5, 0]]), 1)
    assert ends(found["drift"].iloc[1], "drift") == pytest.approx([1.02, 2.98], abs=1e-3)
    assert [key for key, frame in found.items() if "_lower" in " ".join(frame)] == ["drift"]


def test_only_tables_that_apply_are_offered():
    assert list(table_titles(MODEL, QUESTION)) == list(RESULTS)
    assert list(table_titles(Model([[-1]]), Question(1))) == [key for key in RESULTS if key != "findings"][:7]
    with pytest.raises(InputError, match="needs a horizon"):
        table("targets", MODEL, Question(1))
    with pytest.raises(InputError, match="no variable"):
        ctdash.tables(MODEL, 1, horizon=1, outcome="nobody")


@pytest.mark.parametrize("key", ["aspirin", "blank", "chain", "one-person", "oscillator", "stress"])
def test_every_example_gives_every_table(key):
    model, question = ctdash.example(key), Question([0, 1], horizon=1)
    assert list(sheets(model_workbook(model, question))) == ["Notes", *table_titles(model, question).values()]


def test_a_table_that_overflows_spares_the_others():
    model = Model([[5, 1], [1, 5]])
    with pytest.warns(UserWarning, match="left out"):
        assert list(ctdash.tables(model, 1000)) == ["drift", "variables", "time-scales"]
    notes = sheets(model_workbook(model, Question(1000, horizon=1000)))["Notes"].to_string()
    assert "“Lagged effects” is left out" in notes


def test_draws_that_overflow_spare_the_estimate():
    frame = table("lagged", Model([[-1]], draws=[[[-1]], [[900]]]), Question(1))
    assert frame["lagged"][0] == pytest.approx(np.exp(-1))
    assert frame["lagged_upper"].isna().all()
    assert "No intervals" in frame.attrs["notes"][-1]


def test_csv_keeps_text_as_text_and_numbers_exact():
    frame = pd.DataFrame({"=name": NAMES, "value": [-1 / 3, np.nan, np.inf, 1e-300]})
    header, *rows = csv.reader(io.StringIO(table_csv(frame).decode("utf-8-sig")))
    assert [header[0], *(row[0] for row in rows)] == ["'=name", "'=1+1", *NAMES[1:]]
    assert [row[1] for row in rows] == [repr(-1 / 3), "", "inf", "1e-300"]
    assert frame["=name"].tolist() == NAMES


def test_workbook_keeps_text_as_text():
    content = model_workbook(MODEL, QUESTION)
    pd.testing.assert_frame_equal(sheets(content)["Lagged effects"], table("lagged", MODEL, QUESTION))
    with zipfile.ZipFile(io.BytesIO(content)) as files:
        parts = [ElementTree.fromstring(files.read(name)) for name in files.namelist()]
    assert not any(part.findall(".//{*}f") for part in parts)
    assert sum(len(part.findall(".//{*}pane")) for part in parts) == len(RESULTS)


def test_any_titles_become_sheet_names():
    titles = ["notes", "a/b?", "'", "History", "x" * 40, "x" * 41]
    assert len(sheets(workbook(dict.fromkeys(titles, pd.DataFrame({"a": [1]})), []))) == 7


def test_a_table_too_long_for_a_sheet_is_never_cut(monkeypatch):
    monkeypatch.setattr(spreadsheets, "_SHEET_ROWS", 40)
    with pytest.raises(InputError, match="Save it as CSV"):
        workbook({"Long": pd.DataFrame({"a": range(41)})}, [])
    found = sheets(model_workbook(MODEL, QUESTION))
    assert "Lagged effects" not in found
    assert "“Lagged effects” has 48 rows" in found["Notes"].to_string()


def test_notes_say_what_the_numbers_rest_on():
    notes = "\n".join(model_notes(MODEL, QUESTION))
    for expected in (
        MODEL.name,
        MODEL.origin,
        "=SUM(A1)",
        "in hours",
        "60 plausible",
        "ranked over 2",
        "worse",
    ):
        assert expected in notes


@pytest.mark.parametrize("model", [MODEL, replace(MODEL, draws=None, covariance=np.eye(16) / 70)])
def test_script_reproduces_every_table_exactly(model, tmp_path):
    question = replace(QUESTION, dts=np.linspace(0, 1, 7), outcome=3)
    (tmp_path / "saved.py").write_text(python_script(model, question, keep_names=True), encoding="utf-8")
    code = (
        "import pickle, runpy, sys; saved = runpy.run_path(sys.argv[1], run_name='__main__'); "
        "model = saved['build_model'](); "
        "open(sys.argv[2], 'wb').write(pickle.dumps((saved['build_tables'](), model.name, model.origin)))"
    )
    arguments = [sys.executable, "-c", code, tmp_path / "saved.py", tmp_path / "found"]
    subprocess.run(arguments, check=True, capture_output=True)
    found, *texts = pickle.loads((tmp_path / "found").read_bytes())
    assert (list(found), texts) == (list(RESULTS), [model.name, ""])
    for key, frame in found.items():
        pd.testing.assert_frame_equal(frame, table(key, model, question), check_exact=True)


def test_what_a_fit_adds_reaches_the_tables_and_the_script():
    model = diary_model(2, 0, n=10, no_advice="It does not suit.", levels_at="on 10 May 2024")
    question, script = Question([1], 8), {}
    exec(python_script(model, question), script)
    rebuilt, tables = script["build_model"](), script["build_tables"]()
    assert (rebuilt.chance_of_links, rebuilt.no_advice) == (0, model.no_advice)
    lasting = 0.4 / -np.diag(model.drift)
    np.testing.assert_allclose(tables["variables"].momentary_share, 0.7 / (0.7 + lasting))
    assert "mean is the latest level, at the end of the data." in tables["variables"].attrs["notes"]
    assert all(model.no_advice in tables[key].attrs["notes"] for key in ("targets", "pairs"))
    assert "The chance that any variable acts on another is under 1%." in model_notes(model, question)
