"""The page and the saved pictures must show the same numbers, in the same places."""

import numpy as np
import pytest

from ctdash import Model
from ctdash.exports.drawing import draw
from ctdash.figures.networks import ct_network
from ctdash.model.numbers import format_decimals
from tests.exports.test_drawing import middle, parts, points


@pytest.mark.parametrize("decimals", [2, 3])
def test_the_page_formats_numbers_as_python_does(user, decimals):
    borders = [
        0,
        1e-300,
        1e-4,
        0.001,
        0.0096,
        0.01,
        0.125,
        0.0625,
        2.5e-5,
        99.9999,
        100,
        100.5,
        1e5,
        250000,
        1e300,
    ]
    sizes = np.r_[borders, np.nextafter(borders, 0), 10 ** np.random.default_rng(0).uniform(-7, 7, 1000)]
    values = np.r_[sizes, -sizes].tolist()
    shown = user.page.evaluate("([all, n]) => all.map(value => ctdash.format(value, n))", [values, decimals])
    assert shown == [format_decimals(value, decimals) for value in values]


@pytest.mark.parametrize(("p", "window"), [(2, 1920), (4, 1920), (12, 1920), (12, 1280)])
def test_the_page_draws_a_network_as_it_is_saved(user, p, window):
    drift = np.random.default_rng(p).normal(0, 0.2, (p, p)) - np.eye(p)
    user.page.set_viewport_size({"width": window, "height": window * 9 // 16})
    user.open_matrix(drift)
    size = user.page.eval_on_selector(
        ".network:has(#ct-network)", "box => [box.clientWidth, box.clientHeight]"
    )
    picture = draw(ct_network(Model(drift)), *size, alone=False)
    box = user.page.locator("#ct-network").bounding_box()

    def place(element):
        return complex(*user.place_of("ct-network", element)) - complex(box["x"], box["y"])

    centres = [middle(node) for node in parts(picture, "node").values()]
    assert [place(f"n{k}") for k in range(p)] == pytest.approx(centres, abs=0.2)
    shafts, heads, values = (parts(picture, kind) for kind in ("shaft", "head", "value"))
    shown = {f"{data['cause']}-{data['outcome']}": data for data in user.arrows("ct-network").values()}
    assert shown.keys() == shafts.keys()
    for name, data in shown.items():
        assert data["width"] == pytest.approx(shafts[name].get_linewidth() / 0.75, abs=1e-3)
        assert not data["label"] or data["label"] == values[name].get_text()
        line = np.r_[points(shafts[name]), points(heads[name])[0]]
        assert np.abs(line - place(data["id"])).min() < 2
