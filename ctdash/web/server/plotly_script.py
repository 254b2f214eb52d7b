"""Plotly's own script, made quicker to start. Starting it is the largest part of the first load."""

import re
from functools import cache
from pathlib import Path

import plotly

FILE_NAME = f"plotly-{plotly.__version__}-scatter.min.js"

# If a later Plotly is laid out differently, nothing matches, and its script is served as it is.
_OUTER_FUNCTION = re.compile(rb"(?s)\A(.{,1000}? : this, )\(\) => (\{.*\})(\)\);\s*)\Z")
_OPTIONAL_TRACES = re.compile(rb"\.register\(\[(?:[\w$]+\(\),){40,}[\w$]+\(\)\]\)")


@cache
def plotly_script() -> bytes:
    """Only scatter traces, which Plotly's core holds, are set up: no maps, no 3D, no bars."""
    script = (Path(plotly.__file__).parent / "package_data" / "plotly.min.js").read_bytes()
    # Browsers compile a function in brackets in the background, while it downloads.
    script = _OUTER_FUNCTION.sub(rb"\1(function () \2)\3", script)
    return _OPTIONAL_TRACES.sub(b".register([])", script)
