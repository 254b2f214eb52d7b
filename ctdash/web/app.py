"""The app factory."""

import re
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import dash_cytoscape  # noqa: F401  # Importing it makes Dash serve its script.
from dash import Dash
from flask import Response, request

from ctdash.examples import example
from ctdash.model import InputError, Model
from ctdash.web import screen
from ctdash.web.backend import cache, jobs
from ctdash.web.backend.faults import APOLOGY, log_fault
from ctdash.web.protocol.exchange import VISITOR_PATTERN, respond
from ctdash.web.server import guards
from ctdash.web.server.payload import read_payload
from ctdash.web.server.plotly_script import FILE_NAME, plotly_script
from ctdash.web.server.settings import Settings
from ctdash.web.server.turns import Turns

_HERE = Path(__file__).parent
# The wheel holds the assets inside the package; a checkout holds them at its top.
_ASSETS = _HERE / "assets" if (_HERE / "assets").is_dir() else _HERE.parents[1] / "assets"
_UNUSED_SCRIPTS = ("/dash/deps/polyfill", "/dash/dcc/", "/dash/dash_table/")
_A_YEAR = 365 * 86400


class _LeanDash(Dash):
    """Leaves out scripts that the page does not use. They would add a fifth to its loading time."""

    def interpolate_index(self, **parts: Any) -> str:  # type: ignore[override]
        tags = parts["scripts"].splitlines()
        used = [tag for tag in tags if not any(unused in tag for unused in _UNUSED_SCRIPTS)]
        return super().interpolate_index(**{**parts, "scripts": "\n".join(used)})


def create_app(model: Model | None = None, use_cache: bool = True, local_only: bool = True) -> Dash:
    """The dashboard. A new tab opens on `model`, or else on the Stress-Discomfort example.

    Turn `local_only` off to answer other names than localhost, as a server for others must.
    """
    settings = Settings.from_environment()
    first_model, turns = model or example("stress"), Turns()
    app = _LeanDash(
        __name__,
        title="ctdash",
        update_title=None,
        url_base_pathname=settings.path_prefix,
        assets_folder=str(_ASSETS),
        meta_tags=[{"name": "viewport", "content": "width=device-width, initial-scale=1"}],
    )
    index = (_HERE / "index.html").read_text(encoding="utf-8")
    app.index_string = index.replace("{%plotly%}", app.get_relative_path(f"/{FILE_NAME}"))
    app.layout = screen.layout(app.get_relative_path("/exchange"))
    cache.install(app.server, use_cache, settings.redis_url)
    jobs.install(app.server, settings.redis_url)
    guards.install(app, local_only, settings.public_host)

    @app.server.route(f"{app.config.routes_pathname_prefix}{FILE_NAME}")
    def plotly() -> Response:
        return Response(
            plotly_script(), mimetype="text/javascript", headers={"Cache-Control": f"max-age={_A_YEAR}"}
        )

    @app.server.post(f"{app.config.routes_pathname_prefix}exchange")
    def exchange() -> tuple[dict[str, Any], int]:
        payload = read_payload()
        try:
            # Bands and waiting for jobs are slow by nature, so they do not queue.
            with nullcontext() if isinstance(payload, dict) and payload.get("refining") else turns.take():
                return respond(payload, first_model), 200
        except Exception as error:
            log_fault(error)
            return {"at": "page", "error": APOLOGY}, 500

    @app.server.post(f"{app.config.routes_pathname_prefix}forget")
    def forget() -> tuple[dict[str, Any], int]:
        visitor = request.get_data(as_text=True)
        if not re.fullmatch(VISITOR_PATTERN, visitor):
            return {"error": "That names no visitor."}, 400
        try:
            jobs.forget(visitor)  # First, so that no job leaves a result afterwards.
            cache.forget(visitor)
        except InputError as error:
            return {"error": str(error)}, 200
        return {}, 200

    @app.server.get("/health")
    def health() -> str:
        return "ok"

    return app
