import io
import zipfile

import numpy as np
from scipy.linalg import expm

from tests.exports.test_drawing import words

DRIFT = [[-1, 0], [0.5, -1]]


def test_one_click_gives_the_bundle_and_cancel_stops_it(user, gate):
    user.open_matrix(DRIFT)
    user.enter("#dt-value", "1")
    user.press_button("Save…")
    with gate():
        user.page.click("#save-bundle")
        assert user.click("#cancel").has("#save-model")
    with user.page.expect_download() as saved:
        user.page.click("#save-bundle")
    assert saved.value.suggested_filename == "ctdash-paper.zip"
    content = saved.value.path().read_bytes()
    with zipfile.ZipFile(io.BytesIO(content)) as bundle:
        assert f"{expm(DRIFT)[1, 0]:.2f}" in words(bundle.read("figures/double/dt-network.svg"))
    assert user.download(lambda: user.click("#save-again")) == content


def test_a_large_report_is_made_in_the_background(user):
    user.open_matrix(np.diag(np.full(20, 0.5), -1) - np.eye(21)).press_button("Intervene").click("#confirm")
    with user.page.expect_download() as saved:
        user.page.click("#report")
    assert saved.value.suggested_filename.endswith("-report.html")
    assert user.text("#headline") in saved.value.path().read_text(encoding="utf-8")
    assert "The file is ready" in user.text("dialog")
