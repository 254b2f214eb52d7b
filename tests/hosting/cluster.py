"""Redis, a worker and two apps on loopback, started with the commands of Dockerfile and compose.yaml."""

import base64
import contextlib
import itertools
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import urllib.request
import uuid
from pathlib import Path

import psutil
import pytest

from ctdash.web.app import create_app
from ctdash.web.backend import jobs
from ctdash.web.backend.context import begin
from tests.hosting import work
from tests.waiting import PATIENCE, until

ROOT = Path(__file__).parents[2]
SECRET = "Zebrafinch"
# The worker starts its processes as on macOS.
SPAWNING = (
    "import billiard, multiprocessing, runpy; billiard.set_start_method('spawn'); "
    "multiprocessing.set_start_method('spawn'); runpy.run_module('ctdash', run_name='__main__')"
)


def require(*programs):
    if missing := [name for name in programs if not shutil.which(name) or os.name == "nt"]:
        (pytest.fail if os.environ.get("CTDASH_REQUIRE_BROWSER") else pytest.skip)(f"Install {missing[0]}.")


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def command(file, start):
    return json.loads(
        re.search(rf"{start}.*", (ROOT / file).read_text(), re.M)[0].split(" ", 1)[1].removeprefix("CMD")
    )


def free_ports(count):
    with contextlib.ExitStack() as stack:
        return [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)
        ]


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, {}
        self.ports = dict(zip(("redis", "first", "second"), free_ports(3), strict=True))
        self.url = f"redis://127.0.0.1:{self.ports['redis']}/0"
        self.redis_options = ["--port", str(self.ports["redis"])]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill(*self.processes)

    def start(self, *names):
        for name in names:
            with (self.folder / f"{name}.log").open("a") as log:
                log.write("STARTING\n")
                log.flush()
                self.processes[name] = subprocess.Popen(
                    self._command(name),
                    cwd=self.folder,
                    env={**os.environ, "CTDASH_REDIS_URL": self.url, "PYTHONPATH": str(ROOT)},
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
        for name in names:
            until(lambda name=name: self._is_ready(name))

    def keep_running(self, *names):
        self.start(*(name for name in names if name not in self.processes))

    def kill(self, *names):
        for name in names:
            process = self.processes.pop(name)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def _is_ready(self, name):
        assert self.processes[name].poll() is None, self.log(name)
        return re.search("Ready to accept|worker is ready|ctdash is at", self.log(name).split("STARTING")[-1])

    def _command(self, name):
        if name == "redis":
            words = command("compose.yaml", r'command: \["redis-server"')
            return [*words, "--bind", "127.0.0.1", *self.redis_options]
        if name.endswith("worker"):
            _, *words = command("compose.yaml", r'command: \["ctdash"')
            return [sys.executable, "-c", SPAWNING, *words, "--processes", "2"]
        here = {"0.0.0.0": "127.0.0.1", "8050": str(self.ports[name])}
        words = [here.get(word, word) for word in command("Dockerfile", "^CMD")]
        return [sys.executable, "-m", *words]


class Session:
    """A tab whose requests go to each running app in turn."""

    def __init__(self, cluster):
        self.cluster, self.visitor, self.state, self.parts = cluster, uuid.uuid4().hex, None, {}
        self.turns = itertools.cycle(("first", "second"))

    def post(self, path, body):
        port = self.cluster.ports[next(name for name in self.turns if name in self.cluster.processes)]
        request = urllib.request.Request(
            f"http://127.0.0.1:{port}/{path}", body.encode(), {"Content-Type": "application/json"}
        )
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            request, timeout=PATIENCE
        ) as reply:
            return json.load(reply)

    def send(self, type, upload=None, refining=False, **arguments):
        parts = [base64.b64encode(upload).decode()] if upload else []
        request = {"visitor": self.visitor, "state": self.state, "refining": refining, "parts": parts}
        request["action"] = {"type": type, **arguments}
        while (answer := self.post("exchange", json.dumps(request))).get("missing") in self.parts:
            parts.append(self.parts[answer["missing"]])
        for key, part in answer.get("parts", {}).items():
            self.parts[key] = parts[part] if isinstance(part, int) else part
        self.state = answer.get("state", self.state)
        return answer

    def settle(self):
        """The page's text, once nothing is under way."""
        answer = until(lambda: not (got := self.send("refresh", refining=True))["unfinished"] and got)
        return answer["panels"]["page"]


def replicas(url):
    """Two apps on that Redis, or without one a single app."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CTDASH_REDIS_URL", url)
        return [create_app().server for _ in range(2 if url else 1)]


class Visitor:
    """Asks for jobs as a page does, of each app in turn."""

    def __init__(self, servers):
        self.servers, self.id = itertools.cycle(servers), uuid.uuid4().hex

    def ask(self, *arguments, name="work", pressed=False, call=jobs.job):
        with next(self.servers).test_request_context():
            begin(self.id, refining=not pressed)
            return call(name, *arguments)

    def post(self, path):
        return next(self.servers).test_client().post(path, data=self.id).json

    def finish(self, *arguments, **options):
        return until(
            lambda: not isinstance(result := self.ask(*arguments, **options), jobs.Running) and result
        )

    def under_way(self, gate, **options):
        """The id of the job's process."""
        until(lambda: self.ask(work.gated, gate, **options).share == 0.5)
        return int(gate.with_suffix(".pid").read_text())
