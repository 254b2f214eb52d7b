"""What keeps other web sites away from the dashboard, and the dashboard away from them."""

import ipaddress
from urllib.parse import urlsplit

from dash import Dash
from flask import Response, abort, request

from ctdash.model.limits import MAX_UPLOAD_BYTES

# A file travels as Base64, beside the tab's state.
MOST_REQUEST_BYTES = 2 * MAX_UPLOAD_BYTES


def install(app: Dash, local_only: bool) -> None:
    """With `local_only`, only loopback names are answered: a site can point its own name at 127.0.0.1."""
    app.server.config["MAX_CONTENT_LENGTH"] = MOST_REQUEST_BYTES
    scripts = " ".join(app.csp_hashes())
    policy = (
        f"default-src 'self'; script-src 'self' {scripts}; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data: blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )

    @app.server.before_request
    def refuse_other_sites() -> None:
        origin = request.headers.get("Origin")
        names = [f"//{request.host}", *([origin] if origin else [])]
        if local_only and not all(is_loopback(urlsplit(name).hostname or "") for name in names):
            abort(
                403, "ctdash answers only at localhost or 127.0.0.1. To serve others, start it with --host."
            )

    @app.server.after_request
    def forbid_outside_requests(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = policy
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "same-origin"
        return response


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
