"""The texts here have made-up numbers, in the layouts that the tools' sources write."""

from pathlib import Path

import numpy as np
import pytest
from scipy.linalg import expm

from ctdash.model import InputError
from ctdash.readers import read_bytes, read_model

UPLOADS = Path(__file__).parents[2] / "uploads"
SHARED = Path(__file__).parents[4] / "shared" / "data" / "raw"
LAGGED = [[0.4, -0.1], [0.2, 0.5]]
ERRORS = [[0.01, 0.02], [0.03, 0.04]]


def upload(name):
    return (UPLOADS / name).read_text(encoding="utf-8")


def read(text, sheet=None):
    return read_bytes(text.encode(), sheet=sheet)


@pytest.mark.parametrize(
    ("name", "forward", "back", "error"),
    [
        ("mlvar_summary_console.txt", 0.232, -0.038, 0.015),
        ("mlvar_summary_temporal.csv", 0.232, -0.038, 0.015),
        ("article_two_row_header.txt", 0.23, 0.04, None),
        ("graphicalvar_beta.csv", 0.186, -0.045, None),
        ("graphicalvar_beta_console.txt", 0.186, -0.045, None),
    ],
)
def test_real_output_of_lagged_models(name, forward, back, error):
    reading = read(upload(name))
    assert reading.is_lagged and reading.variables == ("Worry", "Tension", "Sleep")
    assert (None if reading.drift_se is None else reading.drift_se[1, 0]) == error
    lagged = expm(2 * read_model(UPLOADS / name, lagged=2).drift)
    assert [lagged[1, 0], lagged[0, 1]] == pytest.approx([forward, back], abs=5e-4)


@pytest.mark.parametrize(
    ("name", "tool"), [("mlvar_summary_temporal.csv", "mlVAR"), ("graphicalvar_beta.csv", "graphicalVAR")]
)
def test_a_tool_that_standardises_is_named(name, tool):
    assert read(upload(name)).caveats[0].startswith(f"{tool} standardises by default")


def test_mlvar_with_its_errors_in_a_second_block():
    text = upload("mlvar_12_wrapped.txt")
    reading = read(text)
    rows = [line.split() for line in text.split("Temporal effects:")[1].splitlines()[2:146]]
    for cause, outcome, _, fixed in rows:
        assert reading.matrix[reading.variables.index(outcome), reading.variables.index(cause)] == float(
            fixed
        )
    assert reading.is_lagged and reading.drift_se.tolist() == [[0.02] * 12] * 12


def printed(head, rows, width):
    """As R wraps a data frame that is printed without row names."""
    blocks = [[""] * (len(rows) + 1)]
    for column in zip(head, *rows, strict=True):
        cells = [cell.rjust(1 + max(map(len, column))) for cell in column]
        if blocks[-1][0] and len(blocks[-1][0] + cells[0]) > width:
            blocks.append([""] * len(cells))
        blocks[-1] = [line + cell for line, cell in zip(blocks[-1], cells, strict=True)]
    return "\n".join(line for block in blocks for line in block)


@pytest.mark.parametrize("width", range(50, 90, 3))
def test_any_width_of_the_console_gives_the_same(width):
    names = ["difficulty_concentrating", "feeling_overwhelmed"]
    rows = [
        [
            names[cause],
            names[outcome],
            "1",
            f"{LAGGED[outcome][cause]:.3f}",
            f"{ERRORS[outcome][cause]:.3f}",
            "0.001",
            "0.040",
        ]
        for cause, outcome in np.ndindex(2, 2)
    ]
    table = printed(["from", "to", "lag", "fixed", "SE", "P", "ran_SD"], rows, width)
    reading = read(f"Temporal effects:\n{table}\n\n\nBetween-subject effects:\n v1 v2 cor\n a b 0.1\n")
    assert (reading.matrix.tolist(), reading.drift_se.tolist()) == (LAGGED, ERRORS)


@pytest.mark.parametrize(
    ("name", "back"), [("psychonetrics_near_zero.txt", 0), ("psychonetrics_wrapped.txt", -0.1)]
)
def test_psychonetrics_as_printed(name, back):
    reading = read(upload(name))
    assert reading.is_lagged and reading.matrix.tolist() == [[0.4, back], [0.2, 0.5]]
    assert reading.drift_se.tolist() == [[0.03] * 2] * 2
    assert reading.residual == pytest.approx(0.81 * np.linalg.inv([[1, -0.2], [-0.2, 1]]))


def test_gimme_errors_belong_to_the_standardised_paths():
    reading = read(upload("gimme_10_indivPathEstimates.csv"))
    assert reading.is_lagged and reading.variables[:2] == ("Worry", "Tension")
    found = [reading.matrix[1, 0], reading.drift_se[1, 0], reading.matrix[0, 1]]
    assert found == pytest.approx([0.378, 0.054, 0], abs=5e-4)


def test_gimme_errors_are_no_effects():
    with pytest.raises(InputError, match="gimme’s standard errors"):
        read_model(UPLOADS / "gimme_p1StdErrors.csv", lagged=1)
    assert read_bytes(upload("gimme_p1StdErrors.csv").encode(), "p1Betas.csv").matrix[1, 0] == 0.12


@pytest.mark.parametrize(("mean", "zero"), [("", "AGE"), ("    F  0.300  0.020\n", "F")])
def test_mplus_slopes_that_load_on_a_factor(mean, zero):
    reading = read(upload("mplus_factor_predictor.out").replace(" Intercepts\n", f" Intercepts\n{mean}"))
    assert reading.is_lagged and reading.matrix.tolist() == [[0.2, 0], [-0.1, 0.1]]
    assert reading.drift_se.tolist() == [[0.02, 0], [0.02, 0.02]]
    assert reading.caveats == (f"The effects are those of a person whose {zero} is 0.",)


def test_a_wrapped_beta():
    reading = read("> fit$beta\n   1 NA_lag1\nNA 0.01 0.4\nPA 0.02 0.2\n PA_lag1\nNA -0.1\nPA 0.5\n>")
    assert (reading.variables, reading.matrix.tolist()) == (("NA", "PA"), LAGGED)


GIMME = """"file","lhs","op","rhs","beta","se","z","pval","level"
"p1","NA","~","NAlag",0.4,0.01,4,0,"group"
"p1","PA","~","PAlag",0.5,0.04,4,0,"group"
"p1","PA","~","NAlag",0.2,0.03,4,0,"ind"
"p1","NA","~","PAlag",-0.1,0.02,4,0,"ind"
"p2","NA","~","NAlag",0.4,0.01,4,0,"group"
"p2","PA","~","PAlag",0.5,0.04,4,0,"group"
"p2","PA","~","NA",-0.5,0.03,4,0,"ind"
"""


def test_gimme_offers_each_person():
    first = read(GIMME)
    assert (first.sheets, first.variables) == (("p1", "p2"), ("NA", "PA"))
    assert (first.matrix.tolist(), first.drift_se.tolist()) == (LAGGED, ERRORS)


@pytest.mark.parametrize(
    ("text", "sheet"), [(GIMME, "p2"), (",NAlag,PAlag,NA,PA\nNA,0.4,0,0,0\nPA,0,0.5,-0.5,0", None)]
)
def test_a_path_within_an_occasion_passes_the_lagged_effect_on(text, sheet):
    reading = read(text, sheet)
    assert reading.matrix == pytest.approx(np.array([[0.4, 0], [-0.5 * 0.4, 0.5]]))
    assert reading.drift_se is None and "within one occasion" in reading.caveats[0]


PSYCHONETRICS = """
 Parameters for group fullsample
\t-  mu
 var1 op var2  est    se        p row col par
    A ~1      0.10 0.050    0.046   1   1   1
    B ~1      0.20 0.050 < 0.0001   2   1   2

\t-  beta
 var1 op var2   est    se        p row col par
    A <-    A  0.40 0.010 < 0.0001   1   1   3
    B <-    A  0.20 0.030 < 0.0001   2   1   4
    A <-    B -0.10 0.020 < 0.0001   1   2   5
    B <-    B  0.50 0.040 < 0.0001   2   2   6

\t-  omega_zeta (symmetric)
 var1 op var2  est    se        p row col par
    B --    A 0.50 0.050 < 0.0001   2   1   7

\t-  delta_zeta (diagonal)
 var1  op var2 est    se        p row col par
    A ~/~    A   1 0.050 < 0.0001   1   1   8
    B ~/~    B   2 0.050 < 0.0001   2   2   9
"""
PSYCHONETRICS_CSV = """"","var1","var1_id","op","var2","var2_id","est","std","se","p","matrix","row","col","par","group"
"1","A",1,"<-","A",1,0.4,NA,0.01,0,"beta",1,1,1,"fullsample"
"2","B",2,"<-","A",1,0.2,NA,0.03,0,"beta",2,1,2,"fullsample"
"3","A",1,"<-","B",2,-0.1,NA,0.02,0,"beta",1,2,3,"fullsample"
"4","B",2,"<-","B",2,0.5,NA,0.04,0,"beta",2,2,4,"fullsample"
"5","A",1,"~~","A",1,9,NA,0.04,0,"sigma_zeta_between",1,1,5,"fullsample"
"6","A",1,"~~","A",1,{},NA,0.04,0,"KIND_zeta_within",1,1,6,"fullsample"
"7","B",2,"~~","A",1,{},NA,0.04,0,"KIND_zeta_within",2,1,7,"fullsample"
"8","B",2,"~~","B",2,{},NA,0.04,0,"KIND_zeta_within",2,2,8,"fullsample"
"""


@pytest.mark.parametrize(
    "text",
    [
        PSYCHONETRICS,
        PSYCHONETRICS_CSV.replace("KIND", "sigma").format(4 / 3, 4 / 3, 16 / 3),
        PSYCHONETRICS_CSV.replace("KIND", "kappa").format(1, -0.25, 0.25),
        PSYCHONETRICS_CSV.replace("KIND", "lowertri").format((4 / 3) ** 0.5, (4 / 3) ** 0.5, 2),
    ],
)
def test_psychonetrics(text):
    reading = read(text)
    assert (reading.variables, reading.matrix.tolist(), reading.drift_se.tolist()) == (
        ("A", "B"),
        LAGGED,
        ERRORS,
    )
    assert reading.residual == pytest.approx(np.array([[4, 4], [4, 16]]) / 3)


def test_psychonetrics_offers_each_group():
    text = PSYCHONETRICS + PSYCHONETRICS.replace("fullsample", "women").replace("0.40", "0.30")
    assert read(text).sheets == ("fullsample", "women")
    assert read(text, "women").matrix.tolist() == [[0.3, -0.1], [0.2, 0.5]]


MPLUS = """Mplus VERSION 8.7
INPUT INSTRUCTIONS
  TITLE: a | b
  VARIABLE: LAGGED = na(1) pa(1); TINTERVAL = hours(3);
  MODEL: %WITHIN%
    auto_of_na | na ON na&1;
    cross | pa on
       na&1; ! old | pa ON pa&1;
    na pa ON pa&1;
    logv | pa;
INPUT READING TERMINATED NORMALLY

MODEL RESULTS

                                Posterior  One-Tailed         95% C.I.
                    Estimate       S.D.      P-Value   Lower 2.5%  Upper 2.5%  Significance

Within Level

 NA         ON
    PA&1              -0.100       0.020      0.000      -0.140      -0.060      *

 PA         ON
    PA&1               0.500       0.040      0.000       0.420       0.580      *

 Residual Variances
    NA                 2.000       0.040      0.000       1.920       2.080      *

Between Level

 NA         ON
    PA                 0.900       0.040      0.000       0.820       0.980      *

 Means
    AUTO_OF_           0.400       0.010      0.000       0.380       0.420      *
    CROSS              0.200       0.030      0.000       0.140       0.260      *
    LOGV               1.000       0.030      0.000       0.940       1.060      *

 Variances
    CROSS              0.010       0.003      0.000       0.004       0.016      *

STANDARDIZED MODEL RESULTS

 NA         ON
    PA&1              -0.700       0.020      0.000      -0.740      -0.660      *
"""


@pytest.mark.parametrize("text", [MPLUS, MPLUS.replace("\n", "\r\n")])
def test_mplus_with_fixed_and_random_slopes(text):
    reading = read(text)
    assert (reading.variables, reading.matrix.tolist(), reading.drift_se.tolist()) == (
        ("NA", "PA"),
        LAGGED,
        ERRORS,
    )
    assert reading.residual == pytest.approx(np.diag([2, np.e]))
    assert "MODEL RESULTS" in reading.block and "One lag is 3" in reading.block


@pytest.mark.skipif(not SHARED.exists(), reason="needs the shared data")
@pytest.mark.parametrize(
    ("name", "numbers", "caveats"),
    [("6.23", [0.171, 0.104, 1.137], ""), ("9.31", [0.19, 0.014, np.exp(0.053)], "whose W and XM are 0")],
)
def test_real_mplus_output(name, numbers, caveats):
    reading = read_bytes((SHARED / f"mplus_ex{name}.out").read_bytes())
    assert [reading.matrix.item(), reading.drift_se.item(), reading.residual.item()] == pytest.approx(numbers)
    assert reading.variables == ("Y",) and caveats in " ".join(reading.caveats)


def test_ctsem_with_titles():
    model = read_model(UPLOADS / "ctsem_3.11_summary_console.txt")
    assert (model.variables, model.drift.tolist()) == (("a", "b"), [[-0.656, -0.007], [0.408, -0.256]])
    assert (model.drift_se == 0.05).all() and model.diffusion.tolist() == [[1.2, 0.1], [0.1, 0.8]]


CTPARAMETERS = """           Value    Matrix StdError
drift_a     -0.6     DRIFT     0.01
drift_b_a    0.4     DRIFT     0.03
drift_a_b   -0.1     DRIFT     0.02
drift_b     -0.3     DRIFT     0.04
diff_a       1.2 DIFFUSION     0.10
diff_b_a     0.1 DIFFUSION     0.10
diff_b       0.8 DIFFUSION     0.10
"""
OMX = f"""$LAMBDA
   a b
Y1 1 0
Y2 0 1

$DRIFT
     a    b
a -0.6 -0.1
b  0.4 -0.3

$DIFFUSION
    a   b
a 1.2 0.1
b 0.1 0.8

$ctparameters
{CTPARAMETERS.replace("drift_", "mine_")}
$omxsummary
$omxsummary$parameters
     name matrix row col Estimate Std.Error
1 mine_a   DRIFT   1   1    -0.51      0.20
"""


@pytest.mark.parametrize(
    "text",
    [
        OMX,
        CTPARAMETERS,
        CTPARAMETERS.replace("drift_a ", "drift_a_a ").replace("drift_b ", "drift_b_b "),
        "," + "\n".join(",".join(line.split()) for line in CTPARAMETERS.splitlines()),
    ],
)
def test_ctsem_omx(text):
    model = read(text).to_model()
    assert (model.variables, model.drift.tolist()) == (("a", "b"), [[-0.6, -0.1], [0.4, -0.3]])
    assert (model.drift_se.tolist(), model.diffusion.tolist()) == (ERRORS, [[1.2, 0.1], [0.1, 0.8]])


def test_openmx_with_own_labels():
    model = read_model(UPLOADS / "openmx_own_labels.csv", covariance=UPLOADS / "openmx_own_labels_vcov.csv")
    assert model.drift.tolist() == [[-0.6, -0.1], [0.4, -0.3]]
    assert model.covariance == pytest.approx(0.0025 * np.eye(4))


def test_own_labels_are_placed_by_their_standard_errors(tmp_path):
    """Four parameters, as many as the drift has cells, but one of those is fixed."""
    (tmp_path / "fit.csv").write_text(
        "name,matrix,row,col,Estimate,Std.Error\nu,A,1,1,-0.6,0.1\nv,A,2,1,0.4,0.2\nw,A,2,2,-0.3,0.3"
    )
    (tmp_path / "vcov.csv").write_text(
        ",q,u,v,w\nq,1,0,0,0\nu,0,0.01,0.005,0\nv,0,0.005,0.04,0\nw,0,0,0,0.09"
    )
    model = read_model(tmp_path / "fit.csv", covariance=tmp_path / "vcov.csv")
    assert model.covariance.tolist() == [[0.01, 0, 0.005, 0], [0] * 4, [0.005, 0, 0.04, 0], [0, 0, 0, 0.09]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            upload("mlvar_summary_temporal.csv").rsplit('"9"')[0],
            "mlVAR table has no row from “Sleep” to “Sleep”",
        ),
        (",1,A_lag1,B_lag1\nA,0.1,,0.2\nB,0.1,0.3,0.4", "Row “A”, column “A_lag1” is blank"),
        (upload("graphicalvar_beta.csv").rsplit('"Sleep",')[0], "No row is named after .*Sleep_lag1"),
        (upload("mlvar_summary_temporal.csv") + '"10","Sleep","Sleep",2,0.1,0.1,0,0', "mlVAR .* lag 2"),
        (",1,A_lag1,A_lag2\nA,0,0.4,0.1", "graphicalVAR .* lag 2"),
        (",Alag,Blag,A,B\nA,20,3,0,1\nB,0,20,2,0", "gimme table counts paths"),
        (upload("dynr_summary.txt"), "dynr’s summary.*write.csv"),
        ("lhs,op,rhs,count.group\nA,~,Alag,20", "indivPathEstimates"),
        (PSYCHONETRICS.replace("beta", "PDC"), "psychonetrics table has no temporal matrix"),
        (CTPARAMETERS.replace("drift_b_a", "mine"), "ctsemOMX"),
        (MPLUS.split("MODEL RESULTS")[0], "Mplus output has no MODEL RESULTS"),
        (MPLUS.split(" Means")[0], "Mplus output is cut short"),
        (MPLUS[MPLUS.index("MODEL RESULTS") :], "Mplus output is cut short"),
        (MPLUS.replace("&1", ""), "no lagged paths"),
        (MPLUS.replace("na ON na&1", "na ON na&2"), "lag 2"),
        (MPLUS.replace("cross | pa on", "s1-s2 | na pa on"), "a statement of its own"),
        (MPLUS.replace("cross |", "auto_of_pa |"), "several random effects as “AUTO_OF_”"),
        (MPLUS.replace("Within Level", "Group MEN"), "several groups"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals_name_the_tool(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_second_files_of_a_lagged_matrix(tmp_path):
    for name, text in {"lagged": "0.5", "covariance": "0.0001", "residual": "3"}.items():
        (tmp_path / name).write_text(text)
    model = read_model(
        tmp_path / "lagged", 1, covariance=tmp_path / "covariance", residual=tmp_path / "residual"
    )
    # The slope of log at 0.5 is 2, and the stationary variance is 3 / (1 − 0.5²) = 4.
    assert model.drift_se.item() == pytest.approx(0.02, rel=0.1)
    assert model.diffusion.item() == pytest.approx(2 * np.log(2) * 4)
