from pathlib import Path

import numpy as np
import pytest

from ctdash import read_model
from ctdash.model import InputError
from ctdash.readers import read_bytes
from ctdash.readers.formats.rows import Row
from ctdash.readers.models.estimates import read_estimates

UPLOADS = Path(__file__).parents[2] / "uploads"
NAMES = ("se_selfdoub", "phy_tired", "mood_irritat", "pat_restl")
OLD_CONSOLE = """$popsd
          mean   sd 2.5%  50% 97.5%
drift_a   0.30 0.01 0.28 0.30  0.32
drift_b   0.40 0.01 0.38 0.40  0.42

$parmatrices
             Row Col  Mean
DRIFT          1   1 -1.00
DRIFT          1   2  0.25
DRIFT          2   1 -0.50
DRIFT          2   2 -2.00
dtDRIFT        1   1  0.36
DIFFUSION      1   1  9.00
DIFFUSIONcov   1   1  2.00
DIFFUSIONcov   2   1  0.50
DIFFUSIONcov   2   2  3.00
               Sd 2.5%
DRIFT        0.10    0
DRIFT        0.20    0
DRIFT        0.30    0
DRIFT        0.40    0
dtDRIFT      0.50    0
DIFFUSION    0.50    0
DIFFUSIONcov 0.50    0
DIFFUSIONcov 0.50    0
DIFFUSIONcov 0.50    0

$popmeans
           mean  sd 2.5%
drift_a   -1.00 0.1    0
drift_a_b  0.25 0.2    0
drift_b_a -0.50 0.3    0
drift_b   -2.00 0.4    0
diff_a     9.00 0.5    0
          97.5%
drift_a       1
drift_a_b     1
drift_b_a     1
drift_b       1
diff_a        1

$logposterior
[1] -1234.5
"""
OPENMX_CONSOLE = """Summary of m

free parameters:
      name matrix row col Estimate Std.Error A lbound ubound
1 m.A[1,1]      A   1   1    -1.00      0.10
2      a21      A   2   1    -0.50      0.30 !
3 m.A[2,2]      A   2   2    -2.00      0.40
4 m.Q[1,1]      Q   1   1     2.00      0.20    0.001
5 m.Q[2,1]      Q   2   1     0.50      0.20
6 m.Q[2,2]      Q   2   2     3.00      0.20    0.001

Model Statistics:
               |  Parameters  |  Degrees of Freedom  |  Fit (-2lnL units)
       Model:              6                    394              1234.5
   Saturated:             NA                     NA                  NA
Number of observations/statistics: 200/400
"""


def popmeans(**means):
    return ('"","mean","sd"\n' + "".join(f"drift_{name},{v},0.1\n" for name, v in means.items())).encode()


@pytest.mark.parametrize("file", ["parmatrices.csv", "popmeans.csv", "summary_console.txt"])
def test_ctsem_tables_summarise_the_draws(file):
    model = read_model(UPLOADS / f"ctsem_{file}")
    flat = np.loadtxt(UPLOADS / "ctsem_pop_DRIFT.csv", delimiter=",", skiprows=1, usecols=range(1, 17))
    assert model.drift[0].tolist() == [-0.973, 0.032, -0.683, 0.801]
    np.testing.assert_allclose(model.drift.T.ravel(), flat.mean(axis=0), atol=6e-4)
    np.testing.assert_allclose(model.drift_se.T.ravel(), flat.std(axis=0, ddof=1), atol=6e-4)
    assert not model.caveats
    if file.startswith("parmatrices"):
        assert model.diffusion[0].tolist() == [1.654, 0.472, 1.081, 0.25]
    else:
        assert (model.variables, model.diffusion) == (NAMES, None)


def test_openmx_file():
    model = read_model(UPLOADS / "openmx_parameters.csv")
    np.testing.assert_allclose(model.drift, [[-1.0763, -0.1231], [0.7097, -0.9468]], atol=5e-5)
    np.testing.assert_allclose(model.drift_se, [[0.1071, 0.0813], [0.0893, 0.0815]], atol=5e-5)
    np.testing.assert_allclose(model.diffusion, np.diag([3.5862, 3.1261]), atol=5e-5)


def test_whole_wrapped_summary_in_the_old_layout():
    model = read_bytes(OLD_CONSOLE.encode()).to_model()
    assert model.drift.tolist() == [[-1, 0.25], [-0.5, -2]]
    assert model.drift_se.tolist() == [[0.1, 0.2], [0.3, 0.4]]
    assert model.diffusion.tolist() == [[2, 0.5], [0.5, 3]]
    assert model.variables == ("a", "b")


def test_old_layout_with_distinct_row_names():
    text = ",Row,Col,Mean,Sd\nDRIFT,1,1,-1,1\nDRIFT.1,2,1,3,1\nDRIFT.2,1,2,0,0\nDRIFT.3,2,2,-2,1\n"
    assert read_bytes(text.encode()).matrix.tolist() == [[-1, 0], [3, -2]]


def test_openmx_console_with_a_fixed_effect_and_one_triangle():
    model = read_bytes(OPENMX_CONSOLE.encode()).to_model()
    assert model.drift.tolist() == [[-1, 0], [-0.5, -2]]
    assert model.drift_se.tolist() == [[0.1, 0], [0.3, 0.4]]
    assert model.diffusion.tolist() == [[2, 0.5], [0.5, 3]]
    assert "1 of the drift matrix's cells was taken as 0" in model.caveats[0]


def test_openmx_dimnames_and_missing_errors():
    text = "name,matrix,row,col,Estimate,Std.Error\nu,A,x,x,-1,NA\nv,A,y,x,3,0.1\nw,A,y,y,-2,0.1\n"
    model = read_bytes(text.encode()).to_model()
    assert (model.variables, model.drift.tolist(), model.drift_se) == (("x", "y"), [[-1, 0], [3, -2]], None)


def test_one_name_is_a_prefix_of_another():
    reading = read_bytes(popmeans(mood=-1, mood_mood_low=0.25, mood_low_mood=0.5, mood_low=-2))
    assert reading.variables == ("mood", "mood_low")
    assert reading.matrix.tolist() == [[-1, 0.25], [0.5, -2]]


def test_a_discrete_time_fit_is_not_taken_for_a_drift():
    assert read_bytes(popmeans(a=0.5, a_b=0.1, b=0.4)).looks_lagged


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (popmeans(a=-1, a_b=1, b_a=2), "no auto-effect “drift_b”"),
        (popmeans(a=-1, c=-1, a_x=-1, x_c=-1, a_x_c=1, c_a_x=1, x_c_a=1), "two different effects"),
        (b",matrix,row,col,Mean,sd\n1,dtDRIFT,1,1,0.5,0.1\n", "no DRIFT rows"),
        (b"name,matrix,row,col,Estimate\nu,A,1,1,-1\nv,A,2,1,3\n", r"A\[2,2\]"),
        (b"name,matrix,row,col,Estimate\nu,g.A,1,1,-1\nv,h.A,1,1,-3\n", "2 matrices"),
        (popmeans(a=-1, b="x"), "Line 3"),
    ],
)
def test_refusals(data, message):
    with pytest.raises(InputError, match=message):
        read_bytes(data)


@pytest.mark.parametrize("file", ["ctsem_parmatrices.csv", "ctsem_popmeans.csv", "ctsem_summary_console.txt"])
def test_a_cut_file_is_refused_or_gives_the_whole_drift(file):
    data = (UPLOADS / file).read_bytes()
    whole = read_bytes(data).matrix
    for end in range(170, len(data), 11):
        try:
            reading = read_bytes(data[:end])
        except InputError:
            continue
        assert reading.matrix.tolist() == whole.tolist(), end


def test_other_tables_are_left_after_a_few_rows():
    rows = (Row(line, ["1", "2"]) for line in range(1, 1000))
    assert read_estimates(rows, ",") is None
    assert next(rows).line < 50


def test_labels_in_the_last_column():
    text = b"sd,mean,parameter\n0.1,-1,drift_a\n0.1,3,drift_b_a\n0.1,-2,drift_b\n"
    assert read_bytes(text).matrix.tolist() == [[-1, 0], [3, -2]]


def test_row_numbers_with_a_point_are_no_names():
    text = b"name,matrix,row,col,Estimate\nu,A,1.0,1.0,-1\nv,A,2.0,2.0,-2\n"
    assert read_bytes(text).variables is None


def test_variables_named_like_the_columns_of_a_summary():
    assert read_bytes(b",Mean,SD\nMean,-1,0\nSD,3,-2\n").matrix.tolist() == [[-1, 0], [3, -2]]
