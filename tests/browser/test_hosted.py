import http.client
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from ctdash.web.app import create_app
from tests.browser.driver import served


class Proxy(BaseHTTPRequestHandler):
    """Passes on /lab/ctdash/ alone, under the app's own Host."""

    def do_GET(self):
        if not self.path.startswith("/lab/ctdash/"):
            return self.send_error(404)
        app = http.client.HTTPConnection(self.server.app)
        headers = {name: value for name, value in self.headers.items() if name != "Host"}
        app.request(self.command, self.path, self.rfile.read(int(headers.get("Content-Length", 0))), headers)
        reply = app.getresponse()
        self.send_response_only(reply.status)
        for name, value in reply.getheaders():
            if name != "Transfer-Encoding":
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.read())
        return app.close()

    do_POST = do_GET


@pytest.fixture
def proxied(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        public = f"127.0.0.1:{proxy.server_port}"
        with monkeypatch.context() as patch:
            patch.setenv("CTDASH_PATH_PREFIX", "lab/ctdash")
            patch.setenv("CTDASH_PUBLIC_HOST", public)
            app = create_app()
        with served(app) as address:
            proxy.app = urlsplit(address).netloc
            threading.Thread(target=proxy.serve_forever, daemon=True).start()
            yield app, f"http://{public}/lab/ctdash/"
            proxy.shutdown()


def test_behind_a_proxy_one_can_edit_upload_and_be_forgotten(proxied, new_person):
    app, address = proxied
    user = new_person(address).visit()
    first = user.grid().tolist()
    user.open_matrix([[-1, 0.5], [0, -2]], ["Zebra", "Finch"]).type_cell(1, 0, "0.25")
    user.click("#save").click("#forget").click("#forget-cancel")
    assert user.reload().grid().tolist() == [[-1, 0.5], [0.25, -2]]
    parts = app.server.extensions["parts"].cache._entries
    assert parts

    user.click("#save").click("#forget")
    with user.page.expect_navigation():
        user.page.click("#forget-confirm")
    assert user.loaded().grid().tolist() == first
    assert "Zebra" not in user.page.evaluate("JSON.stringify(sessionStorage)")
    assert not parts
