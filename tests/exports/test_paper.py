import re
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import docx
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.linalg import expm

import ctdash
from ctdash import InputError, Model
from ctdash.exports.paper.methods import methods_markdown
from ctdash.exports.paper.rounded import rounded_tables
from ctdash.model.edits import with_drift
from ctdash.model.recipe import Recipe
from ctdash.results.catalogue import all_tables
from ctdash.results.question import Question
from tests.exports.test_drawing import words

ROOT = str(Path(ctdash.__file__).parents[1])
NAMES = [r"[50%] $a_b$ & \x", "*Sleep* <#1> {~^}"]
DRIFT = np.array([[-1, 0.02], [0.6, -0.5]])
SECRETS = ("P-0417", "smith", "2024", "Mar", "wardB")


@pytest.fixture(scope="module")
def model():
    draws = np.random.default_rng(0).normal(DRIFT, 0.1, (400, 2, 2))
    phase = ctdash.Input(
        name="from 3 Mar 2024",
        reference="before 3 Mar 2024",
        kind="phase",
        column="phase",
        effect=[1, 2],
        se=[1, 1],
    )
    recipe = Recipe(
        sources=("a", "b"),
        choices={"since": "2024-03-01", "keep": ["wardB"]},
        person="P-0417",
        rows=90,
        last_time=1,
    )
    return Model(
        DRIFT,
        NAMES,
        np.eye(2),
        draws,
        name="Person P-0417 in smith.csv",
        origin="Fitted with priors and a momentary part to 90 measurements of one person, and drawn towards "
        "the 11 others in smith.csv.",
        caveats=["This rests in part on “smith.json”, which alone would carry no advice."],
        findings=["P-0417 improved."],
        profiles=[ctdash.Profile(5, findings=[("Change", "Lower since 3 Mar 2024")])] * 2,
        levels_at="on 30 March 2024",
        time_unit="hours",
        scenarios=[ctdash.Scenario([ctdash.Press(NAMES[0], 1)])],
        inputs=[replace(phase, draws=np.random.default_rng(1).normal([1, 2], 1, (400, 2)))],
        recipe=recipe,
    )


@pytest.fixture(scope="module")
def folder(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    ctdash.save_bundle(model, folder / "paper.zip", 1.5, arrows="clear", horizon=2, path=(0, 1, None))
    with zipfile.ZipFile(folder / "paper.zip") as archive:
        archive.extractall(folder / "paper")
    return folder / "paper"


def test_every_figure_comes_in_three_formats_at_both_widths(folder):
    keys = [
        "ct-network",
        "dt-network",
        "heatmap",
        "lagged",
        "lagged-grid",
        "tec",
        "path",
        "input-1",
        "scenario-1",
    ]
    for column, mm in {"single": 85, "double": 175}.items():
        files = folder / "figures" / column
        assert {file.name for file in files.iterdir()} == {
            f"{k}.{end}" for k in keys for end in ("svg", "pdf", "png")
        }
        for key in keys:
            with Image.open(files / f"{key}.png") as image:
                assert image.width == pytest.approx(mm / 25.4 * 300, abs=1)


def test_figures_have_the_threshold_the_values_and_what_is_held(folder):
    said = {file.stem: words(file.read_bytes()) for file in folder.glob("figures/double/*.svg")}
    assert ("0.60" in said["ct-network"], "0.02" in said["ct-network"]) == (True, False)
    assert "Arrows that could be zero are hidden" in said["ct-network"]
    assert f"{expm(1.5 * DRIFT)[1, 0]:.2f}" in said["dt-network"]
    assert f"Hold {NAMES[0]} at 6" in said["scenario-1"]


def test_rounded_tables_agree_with_the_full_ones(folder, model):
    lagged = np.array([expm(1.5 * draw)[1, 0] for draw in model.draws])
    value, (low, high) = expm(1.5 * DRIFT)[1, 0], np.percentile(lagged, [2.5, 97.5])
    cell = f"{value:.2f} [{low:.2f}, {high:.2f}]"
    tables = docx.Document(folder / "tables/tables.docx").tables
    assert [*NAMES, cell] in [[each.text for each in row.cells] for table in tables for row in table.rows]
    latex = (folder / "tables/latex/lagged.tex").read_text(encoding="utf-8")
    assert r"{[}50\%{]} \$a\_\allowbreak{}b\$ \& \textbackslash{}x & {*}Sleep{*}" in latex
    assert cell in re.sub("[{}]", "", latex)
    full = pd.read_csv(folder / "tables/full/lagged.csv").set_index(["dt", "from", "to"]).loc[(1.5, *NAMES)]
    assert full.tolist() == pytest.approx([value, low, high], rel=1e-12)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_the_latex_compiles(folder, tmp_path):
    command = ["pdflatex", "-halt-on-error", f"-output-directory={tmp_path}", "tables.tex"]
    subprocess.run(
        command, cwd=folder / "tables/latex", check=True, capture_output=True, stdin=subprocess.DEVNULL
    )
    assert (tmp_path / "tables.pdf").exists()


def test_nothing_points_to_the_patient(folder):
    texts = [
        file.read_text(encoding="utf-8")
        for end in ("txt", "md", "csv", "tex")
        for file in folder.rglob(f"*.{end}")
    ]
    texts += [words(file.read_bytes()) for file in folder.rglob("*.svg")]
    texts += [re.sub(r'(?s)DRAWS = """.*?"""', "", (folder / "reproduce.py").read_text(encoding="utf-8"))]
    tables = docx.Document(folder / "tables/tables.docx").tables
    texts += [cell.text for table in tables for row in table.rows for cell in row.cells]
    assert [secret for secret in SECRETS if re.search(rf"(?<![\w.]){secret}(?:ch)?\b", " ".join(texts))] == []
    assert "phase 2" in texts


def test_the_script_makes_the_same_bundle(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", ROOT)
    subprocess.run([sys.executable, folder / "reproduce.py"], cwd=tmp_path, check=True)
    assert (tmp_path / "reproduced.zip").read_bytes() == folder.with_suffix(".zip").read_bytes()


def test_a_table_per_minute_shows_each_interval():
    errors = np.array([[0.0008, 0.0003], [0.0003, 0.00002]])
    slow = Model([[-0.0125, 0.000009], [0.0004, -0.008]], drift_se=errors, time_unit="minutes")
    drift = rounded_tables(all_tables(slow, Question(90))[0], slow, 90)[0]
    assert [row[2] for row in drift.rows] == [
        "−0.0125 [−0.0141, −0.0109]",
        "0.0004 [−0.0002, 0.0010]",
        "0.0000 [−0.0006, 0.0006]",
        "−0.008000 [−0.008039, −0.007961]",
    ]


@pytest.mark.parametrize("key", ["blank", "stress"])
def test_an_edited_model_leaves_its_origin_to_the_author(key):
    start = ctdash.example(key)
    text = methods(with_drift(start, start.drift + 0.1))
    assert "To complete: which effects were set by hand" in text and "To complete: the participants" in text
    assert "Its origin" not in text and "do not affect" not in text


def methods(model):
    return methods_markdown(ctdash.shareable(model), Question(), 1, "strongest")


@pytest.mark.parametrize(
    ("method", "said", "unsaid"),
    [
        ("bayes", ["with priors", "log-normal", "momentary part", "daily rhythm"], "No priors"),
        ("ml", ["No priors", "covariance"], "Laplace|rhythm"),
    ],
)
def test_the_methods_state_how_a_diary_was_fitted(method, said, unsaid):
    truth = Model(DRIFT / 4, ["a", "b"], np.eye(2), time_unit="hours")
    diary = ctdash.simulate(truth, ctdash.Design(days=12, prompts=5))
    text = methods(ctdash.fit(diary, "timestamp", ["a", "b"], method=method, zeros=[("b", "a")]).model)
    assert [
        part
        for part in [*said, f"{diary['a'].count()} measurements of one person", "fixed at zero"]
        if part not in text
    ] == []
    assert not re.search(unsaid, text)
    assert re.search(rf"ctdash \d.*NumPy {np.__version__}", text)


def test_the_methods_claim_nothing_of_a_bare_matrix_and_credit_an_example():
    text = methods(Model(DRIFT, NAMES, origin="From smith.rds"))
    assert "To complete: how the model was estimated" in text
    assert r"\*Sleep\* \<#1\>" in text
    assert not re.search("smith|priors were|95%|momentary|standardised", text)
    assert "- Data: Kossakowski" in methods(ctdash.example("one-person"))


@pytest.mark.parametrize(
    ("origin", "kept"),
    [
        ("Pooled from 3 models: smith, jones, wu.", "Pooled from 3 models."),
        ("Read from a file (ctsem). Sheet smith.", "Read from a file."),
        (
            "The typical person with ward = B. Fitted with the cohort “smith” as the prior and a momentary part to 9 measurements of 3 persons.",
            "The typical person of one part of the group. Fitted with a cohort as the prior to 9 measurements of 3 persons.",
        ),
    ],
)
def test_an_origin_keeps_only_known_phrases(origin, kept):
    once = ctdash.shareable(Model(DRIFT, origin=origin))
    assert once.origin == ctdash.shareable(once).origin == kept


@pytest.mark.parametrize(
    ("options", "fix"),
    [({"dt": 0}, "above 0"), ({"arrows": "clear"}, "intervals"), ({"arrows": "few"}, "Choose from")],
)
def test_refusals_write_nothing(tmp_path, options, fix):
    with pytest.raises(InputError, match=fix):
        ctdash.save_bundle(Model(DRIFT), tmp_path / "a.zip", **options)
    assert not list(tmp_path.iterdir())


def test_the_methods_claim_no_momentary_part_for_a_panel_of_few_waves():
    scores = np.random.default_rng(0).normal(size=(60, 3)).cumsum(axis=1)
    panel = pd.DataFrame({"id": np.repeat(range(60), 3), "time": [0, 1, 2] * 60, "Y1": scores.ravel()})
    assert "momentary part" not in methods(ctdash.fit(panel, "time", ["Y1"], "id").model)
