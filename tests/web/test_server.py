import socket

import pytest

from ctdash import InputError
from ctdash.web import serving as server


def test_takes_a_free_port_when_the_default_is_taken(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setattr(server, "DEFAULT_PORT", port)
        with server._listen("127.0.0.1", None) as listener:
            assert listener.getsockname()[0] == "127.0.0.1"
            assert listener.getsockname()[1] != port
        with pytest.raises(InputError, match="--port"):
            server._listen("127.0.0.1", port)
