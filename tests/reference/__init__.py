"""Known answers. `effects.json` was computed with the R packages ctnet, cTMed and qgraph."""

import json
from pathlib import Path

EFFECTS = json.loads(Path(__file__).with_name("effects.json").read_bytes())
