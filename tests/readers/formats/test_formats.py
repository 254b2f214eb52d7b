"""Every kind of file gives the same model, whatever it is called."""

import gzip
import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from ctdash.cli import main
from ctdash.model import InputError
from ctdash.readers import Reading, read_bytes, read_model
from ctdash.readers.formats import r_files, workbooks

UPLOADS = Path(__file__).parents[2] / "uploads"
SAMPLES = Path(__file__).parents[1] / "samples"
STRESS = [[-6, 1.25, 0, 5], [5.5, -2.5, 0, 0], [0, 5.9, -6, 0], [0, -7.3, 2.5, -6]]
NAMES = ("Stress", "Anxiety", "Self-Consciousness", "Discomfort")
FRAME = pd.DataFrame(STRESS, NAMES, NAMES)
GRID = [["", *NAMES], *([name, *row] for name, row in zip(NAMES, STRESS, strict=True))]


def xlsx(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def ods(rows):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml", f'<office:body><table:table table:name="A">{rows}</table:table></office:body>'
        )
    return file.getvalue()


def ods_row(cells, down=1, across=1):
    kinds = [
        '"string" office:string-value' if isinstance(cell, str) else '"float" office:value' for cell in cells
    ]
    xml = "".join(
        f'<table:table-cell table:number-columns-repeated="{across}" office:value-type={kind}="{cell}"/>'
        for kind, cell in zip(kinds, cells, strict=True)
    )
    return f'<table:table-row table:number-rows-repeated="{down}">{xml}</table:table-row>'


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def read(data, **options):
    return read_bytes(data.encode() if isinstance(data, str) else data, "wrong.csv", **options)


def refusal(data, **options):
    with pytest.raises(InputError) as error:
        read(data, **options).to_model()
    assert "\n" not in str(error.value)
    return str(error.value)


def sample(name):
    return (SAMPLES / name).read_bytes()


def upload(name):
    return (UPLOADS / name).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "path", sorted(set(UPLOADS.glob("stress*")) - set(UPLOADS.glob("*lagged*"))), ids=lambda path: path.name
)
def test_stress_uploads(path):
    model = read_model(path)
    unnamed = path.stem in ("stress_bare", "stress_console_unnamed")
    assert (model.drift.tolist(), model.caveats) == (STRESS, ())
    assert model.variables == (("Y1", "Y2", "Y3", "Y4") if unnamed else NAMES)


@pytest.mark.parametrize("path", sorted(UPLOADS.glob("ctsem_[a-z]*")), ids=lambda path: path.name)
def test_ctsem_uploads(path):
    model = read_model(path)
    np.testing.assert_allclose(model.drift[0], [-0.973, 0.032, -0.683, 0.801], atol=6e-4)
    assert model.drift_se[0, 0] == pytest.approx(0.156, abs=1e-3)
    assert np.shape(model.draws) == ((200, 4, 4) if "DRIFT" in path.name else ())
    if "popmeans" in path.name:
        assert model.variables == ("se_selfdoub", "phy_tired", "mood_irritat", "pat_restl")


def test_openmx_upload_as_text_and_as_a_sheet():
    frame = pd.read_csv(UPLOADS / "openmx_parameters.csv", keep_default_na=False)
    for data in (upload("openmx_parameters.csv"), xlsx(A=[list(frame), *frame.to_numpy().tolist()])):
        model = read(data).to_model()
        np.testing.assert_allclose(model.drift, [[-1.0763, -0.1231], [0.7097, -0.9468]], atol=1e-4)
        assert (model.drift_se.shape, model.diffusion.shape) == ((2, 2), (2, 2))


ODS_PADDING = (
    '<table:table-row table:number-rows-repeated="1048000">'
    '<table:table-cell table:number-columns-repeated="16384"/></table:table-row>'
)
NAMED = {
    "xlsx": xlsx(Notes=[["Fitted in May"]], Drift=[["A title"], [], *GRID]),
    "ods": ods("".join(map(ods_row, GRID)) + ODS_PADDING),
    "object": json.dumps({"variables": NAMES, "drift": STRESS}),
    "lists": json.dumps(GRID),
    "jsonlite": FRAME.assign(_row=NAMES).to_json(orient="records"),
    "json edges": pd.read_csv(UPLOADS / "stress_edge_list.csv").to_json(orient="records"),
    "json columns": json.dumps(FRAME.to_dict("list")),
    **{orient: FRAME.to_json(orient=orient) for orient in ("columns", "split", "records", "table")},
    **{
        name: sample(f"{name}.rds")
        for name in ("xz", "reordered", "ascii", "frame", "from_to", "edges", "draws")
    },
    "prompt": f"> print(round(A,\n+ 2))\n{upload('stress_console_wrapped.txt')}> ",
    "knitr": "".join(f"## {line}" for line in upload("stress_console_wrapped.txt").splitlines(True)),
    "spaced article": upload("stress_pasted_from_article.txt").replace("\t", " "),
    "fenced edges": f"```csv\n{upload('stress_edge_list.csv')}```",
    "source and target": upload("stress_edge_list.csv").replace("from", "Source").replace('"to"', "Target"),
}


@pytest.mark.parametrize("kind", NAMED)
def test_named_forms(kind):
    model = read(NAMED[kind]).to_model()
    assert (model.drift.round(12).tolist(), model.variables) == (STRESS, NAMES)
    assert bool(model.caveats) == (kind in ("columns", "json columns"))


@pytest.mark.parametrize(
    "data",
    [
        json.dumps(STRESS),
        npy(STRESS),
        npy(np.asfortranarray(STRESS, ">f8")),
        npy([STRESS] * 3),
        npy([STRESS]),
    ],
    ids=["json", "npy", "by column", "draws", "one draw"],
)
def test_unnamed_forms(data):
    np.testing.assert_allclose(read(data).to_model().drift, STRESS, rtol=1e-15)


@pytest.mark.parametrize("names", [["Item 1", "Item 2", "Item 3"], ["[1,]", "[2,]", "[3,]"]])
def test_wrapped_rows_with_numbers_in_their_names(names):
    a, b, c = names
    x, y, z = (name.replace(",]", "]").replace("[", "[,") for name in names)
    text = f" {x} {y}\n{a} -1 2\n{b} 3 -4\n{c} 5 6\n {z}\n{a} 7\n{b} 8\n{c} -9"
    assert read(text).matrix.tolist() == [[-1, 2, 7], [3, -4, 8], [5, 6, -9]]


def test_names_stay_as_they_are():
    assert read(sample("accents.rds")).variables == ("Ärger", "Müde")
    assert read(",> 5,b\n> 5,-1,0\nb,0,-1").variables == ("> 5", "b")
    assert read("Source,Target,Weight\n-1,0,0\n0,-1,0\n0,0,-1").format != "edge list"


@pytest.mark.parametrize(
    "body",
    [
        "B\t2.0** (0.3)\t−3.0 (0.4)\nA\t−1.5 (0.1)\t.2† (0.2)",
        "A\t−1.5*\t.2\n\t(0.1)\t(0.2)\nB\t2.0\t−3.0\n\t(0.3)\t(0.4)",
        "A −1.5 ** .2\n(0.1) (0.2)\nB 2.0 −3.0\n(0.3) (0.4)",
        "A;−1,5 (0,1);0,2 (0,2)\nB;2,0 (0,3);−3,0 (0,4)",
        "A −1.5 (0.1) [−2, −1] .2 (0.2) [0, 1]\nB 2.0 (0.3) [1, 3] −3.0 (0.4) [−4, −2]",
    ],
)
def test_standard_errors(body):
    separator = body[1]
    model = read(f"{separator}A{separator}B\n{body}\nNote. SEs in parentheses.").to_model()
    assert model.drift.tolist() == [[-1.5, 0.2], [2, -3]]
    assert (model.drift_se.tolist(), model.caveats) == ([[0.1, 0.2], [0.3, 0.4]], ())


@pytest.mark.parametrize("separator", ["\t", " "])
@pytest.mark.parametrize(
    ("bracket", "note"),
    [("[0.1, 0.5]", ""), ("(1,2)", ""), ("(0.1–0.5)", ""), ("(2.1)", "Note. t values in parentheses.")],
)
def test_other_brackets_are_no_standard_errors(bracket, note, separator):
    text = f"A\t−1.5 {bracket}\t0.2 {bracket}\nB\t2.0 {bracket}\t−3.0 {bracket}\n{note}"
    reading = read(text.replace("\t", separator))
    assert (reading.matrix.tolist(), reading.drift_se) == ([[-1.5, 0.2], [2, -3]], None)
    assert "left out" in reading.caveats[0]


def test_sheets(tmp_path, capsys):
    path = tmp_path / "fits.xlsx"
    path.write_bytes(xlsx(Before=GRID, After=[[-2]]))
    first = read(path.read_bytes())
    assert (first.sheets, first.sheet, first.matrix.tolist()) == (("Before", "After"), "Before", STRESS)
    with pytest.raises(InputError, match=r"“Before”, “After”.*--sheet"):
        read_model(path)
    main(["analyze", str(path), "--sheet", "After", "--json"])
    assert json.loads(capsys.readouterr().out)["drift"] == [[-2]]
    assert "Choose from" in refusal(path.read_bytes(), sheet="During")
    assert "no sheets" in refusal("-1", sheet="After")


def test_a_faulty_sheet_is_not_passed_over():
    data = xlsx(Drift=[[], [None, -1, None], [None, 0, -1]], Errors=[[1, 1], [1, 1]])
    assert read(data).sheets == ("Drift", "Errors")
    assert "In “Drift”: Line 2, column 3 is blank" in refusal(data, sheet="Drift")


def test_a_workspace_offers_its_matrices():
    reading = read(sample("workspace.RData"), sheet="results$after")
    assert (reading.sheets, (reading.matrix / 2).tolist()) == (("A", "results$after"), STRESS)


def test_the_output_of_analyze_reads_back(capsys):
    main(["analyze", "example:stress", "--json"])
    reading = read(capsys.readouterr().out)
    model = reading.to_model()
    assert (model.drift.tolist(), model.variables, model.time_unit) == (STRESS, NAMES, "hours")
    with pytest.raises(InputError, match="is hours, not days"):
        reading.to_model(time_unit="days")


def test_transposing_moves_all_that_belongs_to_a_cell():
    draws = np.random.default_rng(1).normal(size=(50, 3, 3))
    extras = {"draws": draws, "drift_se": draws.std(0), "covariance": np.cov(draws.reshape(50, 9).T)}
    model = Reading(draws.mean(0), is_drift=True, **extras).to_model(transpose=True)
    np.testing.assert_allclose(model.draws.mean(0), draws.mean(0).T)
    np.testing.assert_allclose(model.drift_se, model.draws.std(0))
    np.testing.assert_allclose(model.covariance, np.cov(model.draws.reshape(50, 9).T), atol=1e-14)


def test_a_saved_model_is_not_reinterpreted():
    model = read("-1").to_model()
    reading = Reading(model.drift, model=model)
    assert reading.to_model() is model
    with pytest.raises(InputError, match="Drop --lagged and --transpose"):
        reading.to_model(transpose=True)


REFUSED = {
    "pop_DRIFT": sample("ctsem_fit.rds"),
    "results$Beta": sample("mlvar_fit.rds"),
    "aperm": sample("draws_last.rds"),
    "row 2, column 1": sample("missing.rds"),
    "Unpacked": sample("sequence.rds"),
    "pickle": pickle.dumps(STRESS),
    "real numbers": npy(np.array([{}], dtype=object)),
    "nested over": "[" * 100_000,
    "twice": '{"drift": [[-1]], "drift": [[-2]]}',
    "Row 2, column 1: “null”": "[[-1, 0], [null, -1]]",
    "Line 1, column 9": "[[-1, 0]",
    "“se” must be 1 × 1": '{"drift": [[-1]], "se": [[1, 1], [1, 1]]}',
    "Line 3 repeats": "from,to,weight\na,b,1\na,b,2",
    "Line 3, column 3 is blank": "from,to,weight\na,b,1\nb,a",
    "Spell them alike": "from,to,weight\na,b,1\nB,a,1",
    "“a.” was spelled": "from,to,weight\na,b,1\nb,a.,1",
    "one column of effects": "from,to\na,b",
    "undirected": "from,to,weight,directed\n1,2,0.5,FALSE",
    "raw data": "id,mood,sleep\n" + "1,2,3\n" * 50,
    "span over": xlsx(A=[[1], *[[]] * 5000, {"XFD": 1}]),
    "cells. Copy": ods(ods_row([1], down=1_000_000, across=90)),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals(message):
    assert message in refusal(REFUSED[message])


@pytest.mark.parametrize(
    "data", [NAMED["xlsx"], sample("xz.rds"), gzip.decompress(sample("draws.rds")), npy(STRESS)], ids=len
)
def test_truncated_files(data):
    for length in np.linspace(20, len(data) - 5, 12, dtype=int):
        assert "cut short" in refusal(data[:length])


@pytest.mark.parametrize(("module", "kind"), [(workbooks, "xlsx"), (r_files, "xz")])
def test_the_unpacked_size_is_limited(monkeypatch, module, kind):
    monkeypatch.setattr(module, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="Unpacked"):
        (workbooks.open_workbook if module is workbooks else r_files.open_r_file)(NAMED[kind])
