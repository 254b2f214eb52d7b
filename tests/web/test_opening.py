"""Files and links of many kinds. The browser tests take one of each way through the page."""

import base64
import json
from pathlib import Path

import numpy as np
import pytest
from scipy.linalg import expm

from tests.readers.models.test_tools import GIMME, LAGGED, MPLUS

UPLOADS = Path(__file__).parents[1] / "uploads"
STRESS = np.array([[-6, 1.25, 0, 5], [5.5, -2.5, 0, 0], [0, 5.9, -6, 0], [0, -7.3, 2.5, -6]])


def previewed(tab, content, filename="model.csv"):
    """All that the dialog holds, as one text."""
    answer = tab.send("open_file", [content], filename=filename)
    return json.dumps(answer["panels"]["dialog"], ensure_ascii=False)


def accepted_at_one(tab):
    tab.send("set_preview_kind", value="lagged")
    tab.send("set_preview_interval", value="1")
    return expm(tab.send("accept_preview")["state"]["model"]["drift"])


def saved(tab):
    return json.loads(base64.b64decode(tab.send("save_model")["download"]["content"]))


@pytest.mark.parametrize(
    "name", ["stress_console_wrapped.txt", "stress_edge_list.csv", "stress_pasted_from_article.txt"]
)
def test_other_forms_of_a_matrix(client, name):
    client.send("add_variable")
    assert "Anxiety lowers Discomfort" in previewed(client, (UPLOADS / name).read_bytes(), name)
    model = client.send("accept_preview")["state"]["model"]
    assert model["variables"] == ["Stress", "Anxiety", "Self-Consciousness", "Discomfort"]
    np.testing.assert_allclose(model["drift"], STRESS)


@pytest.mark.parametrize("content", [b"1,2,3\n4,5,6", b"a,a\n-1,0\n0,-1", b"-1,x\n0,-1"])
def test_a_bad_file_changes_nothing(client, content):
    answer = client.send("open_file", [content], filename="model.csv")
    assert (answer["at"], "state" in answer) == ("page", False)
    assert "model.csv" in answer["error"]


def test_a_table_with_predictors_in_rows(client):
    previewed(client, (UPLOADS / "article_predictor_rows.txt").read_bytes(), "article.txt")
    np.testing.assert_allclose(accepted_at_one(client), [[0.37, 0], [0.16, 0.45]], atol=1e-9)


def test_mplus_says_which_block_was_read(client):
    assert "MODEL RESULTS" in previewed(client, MPLUS.encode(), "dsem.out")
    np.testing.assert_allclose(accepted_at_one(client), LAGGED, atol=1e-9)


def test_gimme_opens_its_first_person(client):
    assert "those of “p1”" in previewed(client, GIMME.encode())
    np.testing.assert_allclose(accepted_at_one(client), LAGGED, atol=1e-9)
    assert client.state["model"]["variables"] == ["NA", "PA"]


def follow_link(tab, version):
    fragment = (Path(__file__).parent / f"link-version-{version}.txt").read_text().strip()
    return tab.send("open_link", fragment=fragment)["state"]


@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_a_link_of_each_version_opens_for_good(client, version):
    client.send("open_example", value="blank")
    state = follow_link(client, version)
    assert state["view"]["dt"] == 0.25
    assert state["model"]["variables"] == ["Stress", "Anxiety", "Self-Consciousness", "Discomfort"]
    np.testing.assert_allclose(state["model"]["drift"], STRESS)


def test_a_link_of_version_2_keeps_what_a_fit_found(client):
    follow_link(client, 2)
    model = saved(client)
    np.testing.assert_allclose(model["momentary"], 0.05 * np.eye(4) + 0.01)
    assert (model["chance_of_links"], model["levels_at"]) == (0.55, "on 10 May 2024")
    assert model["no_advice"] == "The model does not suit these data."


def test_a_link_of_version_3_keeps_its_draws(client):
    follow_link(client, 3)
    model = saved(client)
    np.testing.assert_allclose(model["draws"], [0.9 * STRESS, 1.1 * STRESS])
    assert (model["level_draws"], model["pairing"]) == ([[1, 2, 3, 4], [2, 3, 4, 5]], "one fit")
