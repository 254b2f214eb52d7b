import os
import signal
import subprocess
import sys

import psutil
import pytest

from ctdash import InputError
from ctdash.examples.diary import example_data
from tests.hosting import work
from tests.hosting.cluster import (
    SECRET,
    Cluster,
    Session,
    Visitor,
    command,
    has_ended,
    replicas,
    require,
)
from tests.waiting import PATIENCE, until


@pytest.fixture(scope="module", autouse=True)
def apps(cluster):
    cluster.start("first", "second")


@pytest.fixture
def visitor(cluster, redis):
    return Visitor(replicas(cluster.url))


def with_diary(cluster):
    session = Session(cluster)
    session.send("show_page", value="fit")
    diary = example_data().replace(b"Worry", SECRET.encode())
    assert "error" not in session.send("open_data", diary, filename=f"{SECRET}.csv")
    return session


def test_a_person_of_a_pooled_fit_opens_on_any_replica(cluster, redis):
    rows = (b"%d,%d,%d,%d\n" % (k % 6, k, k % 7 + k % 5, k % 11 + k % 7) for k in range(120))
    session = Session(cluster)
    session.send("show_page", value="fit")
    session.send("open_data", b"id,time,a,b\n" + b"".join(rows), filename="study.csv")
    session.send("start_fit")
    assert "What these 6 persons show" in session.settle()
    session.send("choose_person", value=[4])
    assert session.send("open_person", page="explore")["state"]["model"]["name"].startswith("Person 4 in ")


def test_the_health_check_passes(cluster):
    script = command("Dockerfile", "^HEALTHCHECK")[-1].replace("8050", str(cluster.ports["first"]))
    subprocess.run([sys.executable, "-c", script], check=True, env={**os.environ, "no_proxy": "*"})


def test_a_fit_outlives_an_app_is_private_expires_and_is_forgotten(cluster, redis):
    session, other = with_diary(cluster), with_diary(cluster)
    session.send("start_fit")
    assert "fit-problem" not in session.settle()
    assert len(redis.keys(f"ctdash/finished/{session.visitor}/*")) == 1  # Both apps gave the same key.

    cluster.kill("first")
    session.send("use_fit", page="explore")
    assert SECRET in session.state["model"]["variables"]
    cluster.start("first")

    stranger = Session(cluster)
    stranger.state = other.state
    assert "missing" in stranger.send("refresh")

    assert all(redis.ttl(key) != -1 for key in redis.keys("ctdash/*"))
    assert session.post("forget", session.visitor) == {}
    assert not redis.keys(f"*{session.visitor}*")
    assert redis.keys(f"ctdash/parts/{other.visitor}/*")


def test_a_fault_is_logged_without_its_data(cluster, visitor):
    with pytest.raises(InputError, match="fault in ctdash"):
        visitor.finish(work.broken, SECRET)
    assert "KeyError" in cluster.log("worker")


@pytest.mark.parametrize(
    ("host", "trusted", "works"),
    [("127.0.0.1", True, True), ("127.0.0.1", False, False), ("localhost", True, False)],
)
def test_over_tls_celery_accepts_only_a_trusted_certificate_for_that_host(host, trusted, works, tmp_path):
    from kombu.exceptions import OperationalError

    from ctdash.web.backend.hosted.runner import celery_app
    from ctdash.web.backend.hosted.store import connect

    require("redis-server", "openssl")
    key, certificate = str(tmp_path / "key.pem"), str(tmp_path / "certificate.pem")
    request = [
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=redis",
        "-addext",
        "subjectAltName=IP:127.0.0.1",
    ]
    subprocess.run(
        ["openssl", *request, "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
    with Cluster(tmp_path) as cluster:
        port = str(cluster.ports["redis"])
        cluster.redis_options = ["--port", "0", "--tls-port", port, "--tls-auth-clients", "no"]
        cluster.redis_options += ["--tls-cert-file", certificate, "--tls-key-file", key]
        cluster.url = f"rediss://{host}:{port}/0"
        if trusted:
            cluster.url += f"?ssl_ca_certs={certificate}"
        cluster.start("redis")
        if works:
            cluster.start("worker")
            until(lambda: connect(cluster.url).exists("ctdash/workers"))
            assert Visitor(replicas(cluster.url)).finish(work.gated, tmp_path) == "done"
        else:
            with pytest.raises(OperationalError, match="certificate verify failed"):
                celery_app(cluster.url).connection().ensure_connection(max_retries=0)


@pytest.mark.parametrize("sent", ["SIGTERM", "SIGKILL"])
def test_a_stopped_worker_leaves_no_process_and_its_job_says_so_and_runs_again(
    cluster, visitor, tmp_path, sent
):
    gate = tmp_path / "gate"
    visitor.under_way(gate)
    worker = cluster.processes["worker"]
    children = psutil.Process(worker.pid).children(recursive=True)
    worker.send_signal(signal.Signals[sent])
    worker.wait(PATIENCE)
    until(lambda: all(has_ended(child.pid) for child in children))
    cluster.start("worker")
    with pytest.raises(InputError, match="was lost"):
        visitor.finish(work.gated, gate)
    gate.touch()
    visitor.ask(work.gated, gate, pressed=True)
    assert visitor.finish(work.gated, gate) == "done"


def test_without_redis_editing_goes_on_and_jobs_run_again_later(cluster, redis, visitor, tmp_path):
    editing, fitting, gate = Session(cluster), with_diary(cluster), tmp_path / "gate"
    editing.send("name_model", value=SECRET)
    visitor.under_way(gate)
    cluster.kill("redis")

    with pytest.raises(InputError, match="storage does not answer"):
        visitor.ask(work.gated, gate)
    editing.send("set_cell", row=0, column=1, value="0.125")
    assert (editing.state["model"]["name"], editing.state["model"]["drift"][0][1]) == (SECRET, 0.125)
    assert "storage does not answer" in fitting.send("start_fit")["panels"]["page"]
    assert "error" in editing.post("forget", editing.visitor)

    cluster.start("redis")
    until(lambda: redis.exists("ctdash/workers"))
    gate.touch()
    assert visitor.finish(work.gated, gate) == "done"
