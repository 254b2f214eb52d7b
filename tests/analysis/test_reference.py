import numpy as np
import pytest

import ctdash
from ctdash.analysis.stationary import standardized_drift
from tests.reference import EFFECTS


@pytest.mark.parametrize("name", EFFECTS)
@pytest.mark.parametrize("on_even_grid", [False, True])
def test_every_reference_value(name, on_even_grid):
    known = EFFECTS[name]
    model = ctdash.Model(known["drift"], known["variables"], known.get("diffusion"))
    dts = np.linspace(0, 3, 61) if on_even_grid else np.array([at["dt"] for at in known["at"]])
    path, press = known["at"][0]["path"], known["at"][0]["press"]
    split = ctdash.effects(model, dts, path["cause"], path["outcome"], path["mediators"])
    found = {
        **vars(ctdash.lagged_effects(model, dts)),
        **vars(ctdash.centrality(model, dts)),
        **vars(ctdash.discrete_centrality(model, dts)),
        **vars(split),
        "state": ctdash.press_response(model, dts, press["variable"], press["value"]).state,
    }
    if model.diffusion is not None:
        standardized = ctdash.Model(standardized_drift(model.drift, model.diffusion))
        found["lagged_standardized"] = ctdash.lagged_effects(standardized, dts).lagged

    for at in known["at"]:
        row = np.abs(dts - at["dt"]).argmin()
        expected = {key: value for key, value in at.items() if key not in ("dt", "path", "press")}
        expected |= {part: at["path"][part] for part in ("total", "direct", "indirect")}
        expected["state"] = at["press"]["state"]
        for key, value in expected.items():
            np.testing.assert_allclose(found[key][row], value, rtol=0, atol=1e-9, err_msg=key)
