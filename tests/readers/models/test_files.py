import gzip
from pathlib import Path

import numpy as np
import pytest
from scipy.linalg import expm

from ctdash.model import InputError
from ctdash.readers import read_bytes, read_model
from ctdash.readers.formats import table

UPLOADS = Path(__file__).parents[2] / "uploads"
STRESS = np.array([[-6, 1.25, 0, 5], [5.5, -2.5, 0, 0], [0, 5.9, -6, 0], [0, -7.3, 2.5, -6]])
NAMES = ("Stress", "Anxiety", "Self-Consciousness", "Discomfort")
HALF_HOUR = UPLOADS / "stress_lagged_half_hour.csv"


@pytest.mark.parametrize(
    ("file", "names"),
    [
        ("stress_write_csv.csv", NAMES),
        ("stress_write_csv2.csv", NAMES),
        ("stress_write_table.txt", NAMES),
        ("stress_no_row_names.csv", NAMES),
        ("stress_rows_reordered.csv", NAMES),
        ("stress_console.txt", NAMES),
        ("stress_console_unnamed.txt", ("Y1", "Y2", "Y3", "Y4")),
        ("stress_bare.csv", ("Y1", "Y2", "Y3", "Y4")),
    ],
)
def test_uploads(file, names):
    model = read_model(UPLOADS / file, time_unit="h")
    assert model.drift.tolist() == STRESS.tolist()
    assert (model.variables, model.name, model.time_unit, model.caveats) == (names, file[:-4], "hours", ())
    assert read_model(str(UPLOADS / file), transpose=True).drift.tolist() == STRESS.T.tolist()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
def test_encodings(encoding):
    reading = read_bytes(";Ärger;Müdigkeit\nÄrger;–1;0,5\nMüdigkeit;0;–2\n".encode(encoding))
    assert reading.variables == ("Ärger", "Müdigkeit")
    assert reading.matrix.tolist() == [[-1, 0.5], [0, -2]]


def test_the_encoding_is_judged_on_the_whole_file():
    assert table.decode(b"1,2\n" * 100_000 + "Ärger".encode()).endswith("Ärger")


def test_rows_know_their_line():
    rows = table.table_from_text('a,b\r\n\r\n"c\nd",1\r2,3').rows()
    assert list(rows) == [(1, ["a", "b"]), (2, []), (3, ["c\nd", "1"]), (5, ["2", "3"])]


@pytest.mark.parametrize(
    ("filename", "name"), [("", "Model"), ("a/My fit.v2.csv", "My fit.v2"), ("C:\\data\\fit.txt", "fit")]
)
def test_the_file_names_the_model(filename, name):
    assert read_bytes(b"-1", filename).to_model().name == name


@pytest.mark.parametrize(
    "data",
    [bytes(range(256)), b"PK\x03\x04\0\0", gzip.compress(HALF_HOUR.read_bytes(), mtime=0)],
    ids=["bytes", "zip", "gzip"],
)
def test_binary_files_are_refused(data):
    with pytest.raises(InputError, match=r"not a text file|damaged|compressed file"):
        read_bytes(data)


def test_large_files_are_refused(monkeypatch):
    monkeypatch.setattr(table, "MAX_FILE_BYTES", 2**20)
    with pytest.raises(InputError, match="over 1 MB"):
        read_bytes(b" " * 2**20 + b"-1")


@pytest.mark.parametrize("name", ["missing.csv", ".", "nul\0"])
def test_what_cannot_be_opened_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="Cannot read"):
        read_model(tmp_path / name)


@pytest.mark.parametrize("fix", ["--lagged", "--drift", "lagged=", "drift=True"])
def test_a_matrix_that_looks_lagged_needs_an_answer(fix):
    with pytest.raises(InputError, match=fix):
        read_model(HALF_HOUR)


def test_the_two_answers():
    phi = read_model(HALF_HOUR, drift=True).drift
    model = read_model(HALF_HOUR, lagged=0.5, time_unit="hour")
    np.testing.assert_allclose(phi, expm(STRESS / 2), atol=1e-14)
    np.testing.assert_allclose(model.drift, STRESS, rtol=1e-10, atol=0)
    assert "not unique" in model.caveats[0] and "30 min" in model.caveats[0]
    np.testing.assert_allclose(read_model(HALF_HOUR, 0.5, transpose=True).drift, STRESS.T, rtol=1e-10)
    with pytest.raises(InputError, match="only one"):
        read_model(HALF_HOUR, lagged=0.5, drift=True)


def test_a_lagged_matrix_without_a_drift():
    with pytest.raises(InputError, match=r"No real drift matrix exists.*−0.3"):
        read_model(UPLOADS / "lagged_no_real_logarithm.csv", lagged=1)


@pytest.mark.parametrize(("corner", "n_caveats"), [("from \\ to", 0), ("to \\ from", 1)])
def test_transpose_always_means_that_rows_are_predictors(corner, n_caveats):
    model = read_bytes(f"{corner},A,B\nA,-1,3\nB,0,-1".encode()).to_model(transpose=True)
    assert model.drift.tolist() == [[-1, 0], [3, -1]]
    assert len(model.caveats) == n_caveats
