from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ctdash import read_model
from ctdash.model import InputError
from ctdash.readers import read_bytes
from ctdash.readers.formats.table import decode, table_from_text
from ctdash.readers.models.draws import draws_reading, read_draws

UPLOADS = Path(__file__).parents[2] / "uploads"
DRAWS = np.random.default_rng(0).normal([[-1, 0.3], [2, -3]], 0.1, (40, 2, 2)).round(6)
BY_COLUMNS = DRAWS.reshape(40, 4, order="F")
COUNTED = ["X1", "X2", "X3", "X4"]


def written(values, header, **options):
    return pd.DataFrame(values, columns=header).to_csv(**options).encode()


@pytest.mark.parametrize("file", ["ctsem_pop_DRIFT.csv", "ctsem_pop_DRIFT.rds"])
def test_sample(file):
    model = read_model(UPLOADS / file)
    assert model.draws.shape == (200, 4, 4)
    np.testing.assert_allclose(model.drift[0], [-0.973, 0.032, -0.683, 0.801], atol=5e-4)


@pytest.mark.parametrize(
    "header",
    [
        "X1 X2 X3 X4",
        "V1 V2 V3 V4",
        "X1.1 X2.1 X1.2 X2.2",
        "1.1 2.1 1.2 2.2",
        "DRIFT[1,1] DRIFT[2,1] DRIFT[1,2] DRIFT[2,2]",
        "a.a b.a a.b b.b",
        "drift_a drift_b_a drift_a_b drift_b",
    ],
)
@pytest.mark.parametrize(
    "options", [{}, {"index": False}, {"sep": ";", "decimal": ","}, {"sep": " ", "index_label": False}]
)
def test_layouts(header, options):
    reading = read_bytes(written(BY_COLUMNS, header.split(), quoting=2, **options))
    np.testing.assert_allclose(reading.draws, DRAWS, rtol=1e-14)


def test_labels_decide_the_order_and_other_columns_are_ignored():
    header = ["dtDRIFT[1,1]", "DRIFT[1,1]", "DRIFT[1,2]", "DRIFT[2,1]", "DRIFT[2,2]"]
    reading = read_bytes(written(np.c_[np.ones(40), DRAWS.reshape(40, 4)], header))
    np.testing.assert_allclose(reading.draws, DRAWS)


def test_typed_minus_signs_a_title_and_a_note():
    text = "My draws\n\n" + written(BY_COLUMNS, COUNTED).decode().replace("-", "−") + "\nSource: my fit\n"
    np.testing.assert_allclose(read_bytes(text.encode()).draws, DRAWS)


@pytest.mark.parametrize("p", [4, 16])
def test_a_square_matrix_is_no_draws(p):
    matrix = -np.random.default_rng(1).random((p, p))
    assert read_draws(table_from_text(decode(written(matrix, [f"V{i + 1}" for i in range(p)])))) is None


def test_raw_data_is_no_draws():
    assert read_draws(table_from_text(decode(written(BY_COLUMNS, list("abcd"))))) is None
    with pytest.raises(InputError, match="raw data"):
        read_bytes(written(BY_COLUMNS - BY_COLUMNS.mean(axis=0), COUNTED))


def test_a_covariance_is_no_draws():
    labels = ["A[1,1]", "A[2,1]", "A[1,2]", "A[2,2]"]
    with pytest.raises(InputError, match="covariance of the estimates"):
        read_bytes(written(np.cov(BY_COLUMNS.T), labels, index=False))


@pytest.mark.parametrize(
    "last", ["40,-1,2", "40,-1,NA,0,-3", "40,-1,,0,-3", "40,-1,inf,0,-3", "40,NA,NA,NA,NA"]
)
def test_a_fault_is_placed(last):
    with pytest.raises(InputError, match="Line 42"):
        read_bytes(written(BY_COLUMNS, COUNTED) + last.encode())


def test_arrays():
    np.testing.assert_allclose(draws_reading(DRAWS, ["a", "b"]).matrix, DRAWS.mean(axis=0))
    with pytest.raises(InputError, match="draw, row, column"):
        draws_reading(DRAWS.T)


def test_counted_columns_in_another_order_beside_a_remark():
    frame = pd.DataFrame(BY_COLUMNS, columns=COUNTED).assign(chain="first").iloc[:, ::-1]
    np.testing.assert_allclose(read_bytes(frame.to_csv(index=False).encode()).draws, DRAWS)
