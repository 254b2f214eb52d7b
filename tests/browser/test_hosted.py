import http.client
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from ctdash.web.app import create_app
from ctdash.web.backend import jobs
from ctdash.web.backend.running import JOBS_PER_CORE, SECONDS_WANTED
from tests.browser.driver import served
from tests.hosting import work
from tests.hosting.cluster import Visitor, replicas
from tests.waiting import PATIENCE, until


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


@pytest.fixture(scope="module")
def hosted_app(cluster):
    """It uses the cluster's Redis and worker, but runs in this process, where its jobs can be held."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CTDASH_REDIS_URL", cluster.url)
        app = create_app()
    with served(app) as address:
        yield app, address


def on_fit(user):
    """The tab, on Fit with the example diary, and its id."""
    user.visit("?page=fit").click("#example-data")
    return user, user.page.evaluate("ctdash.storage.visitor")


@pytest.fixture
def hosted(cluster, redis, new_person):
    cluster.keep_running("first")
    return on_fit(new_person(f"http://127.0.0.1:{cluster.ports['first']}/"))


@pytest.fixture
def held(hosted_app, redis, new_person, gate):
    """Like `hosted`, but no job of this tab can end."""
    app, address = hosted_app
    with gate(app):
        yield on_fit(new_person(address))


def start_a_job(user):
    user.page.click("#fit")
    user.until("document.querySelector('progress')?.value > 0")


def test_when_hosted_a_fit_shows_its_place_can_be_cancelled_and_runs_in_its_turn(
    hosted, cluster, redis, tmp_path
):
    (user, id), servers = hosted, replicas(cluster.url)
    others = [Visitor(servers) for _ in range(2 * JOBS_PER_CORE + 1)]
    for other in others[:-1]:
        until(lambda other=other: not other.ask(work.gated, tmp_path / "gate").place)
    others[-1].ask(work.gated, tmp_path / "gate")
    user.page.click("#fit")
    assert "number 2 " in user.text("#queue")
    user.click("#cancel")
    assert (user.has("#queue"), redis.keys(f"*{id}*/work")) == (False, [])

    user.page.click("#fit")
    user.page.wait_for_selector("#queue")
    others.pop().ask(call=jobs.cancel)
    user.until("document.getElementById('queue').innerText.includes('number 1 ')")
    for other in others:
        other.ask(call=jobs.cancel)
    assert user.settle().has("#findings")


def test_when_hosted_cancel_and_forget_stop_a_running_job_and_leave_nothing(held, redis):
    user, id = held
    start_a_job(user)
    assert redis.keys(f"*{id}*/beat")
    assert not user.click("#cancel").has("progress")
    assert not redis.keys(f"*{id}*/beat")

    start_a_job(user)
    for button in ("#save", "#forget"):
        user.page.click(button)
    with user.page.expect_navigation():
        user.page.click("#forget-confirm")
    user.loaded()
    assert redis.keys(f"*{id}*") == []


def test_a_duplicated_tab_goes_on_under_a_new_id_after_forgetting(hosted, cluster, redis):
    user, id = hosted
    assert user.page.request.post(f"{user.url}forget", data=id).json() == {}
    assert user.click("#fit").has("#findings")
    assert redis.keys(f"*{id}*") == []


def test_a_job_stays_on_another_page_and_over_a_reload_and_goes_with_its_tab(held, redis, monkeypatch):
    user, id = held
    slots = f"ctdash/jobs/{id}/slots"
    monkeypatch.setitem(SECONDS_WANTED, "open", 10 * PATIENCE)
    monkeypatch.setitem(SECONDS_WANTED, "left", PATIENCE)
    start_a_job(user)
    user.press_button("Explore").reload()
    with user.page.expect_response("**/tab/open") as heard:
        pass
    assert heard.value.json() == {"working": True}
    assert redis.ttl(slots) > PATIENCE

    user.page.get_by_role("button", name="Fit", exact=True).click()
    user.page.wait_for_selector("progress")
    # The tab leaves while a request of its own still waits for the job, and just after its last sign of life.
    waiting, has_left = threading.Event(), threading.Event()

    def wait_for_job(name):
        waiting.set()
        has_left.wait(PATIENCE)

    monkeypatch.setattr(jobs, "_wait", wait_for_job)
    assert waiting.wait(PATIENCE)
    monkeypatch.setitem(SECONDS_WANTED, "left", 1)
    with user.page.expect_response("**/tab/open"):
        pass
    user.page.goto("about:blank")
    until(lambda: redis.ttl(slots) <= 1)
    has_left.set()
    until(lambda: not redis.keys(f"*{id}*/beat"))
    assert not redis.exists(slots)
