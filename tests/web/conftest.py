import base64
import json

import pytest

from ctdash.web.app import create_app


class Client:
    """A tab without a browser: it keeps the state and posts actions as the page does."""

    def __init__(self, app, visitor="a" * 32):
        self.app, self.visitor, self.state, self.painted = app, visitor, None, {}

    def send(self, type, parts=(), **arguments):
        request = {
            "visitor": self.visitor,
            "state": self.state,
            "action": {"type": type, **arguments},
            "painted": self.painted,
            "parts": [base64.b64encode(part).decode() for part in parts],
        }
        reply = self.app.server.test_client().post("/exchange", json=request)
        assert reply.status_code == 200
        answer = reply.json
        self.state, self.painted = answer.get("state", self.state), answer.get("painted", self.painted)
        return {**answer, "panels": {id: json.loads(text) for id, text in answer.get("panels", {}).items()}}


@pytest.fixture
def new_client():
    return lambda model=None, app=None, **options: Client(app or create_app(model), **options)


@pytest.fixture
def client(new_client):
    tab = new_client()
    tab.send("refresh")
    return tab
