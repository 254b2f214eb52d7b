"""Redis, a worker and two apps on loopback, started with the commands of Dockerfile and compose.yaml."""

import base64
import contextlib
import itertools
import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
import urllib.request
import uuid
from pathlib import Path

ROOT = Path(__file__).parents[2]


def command(file, start):
    return json.loads(
        re.search(rf"{start}.*", (ROOT / file).read_text(), re.M)[0].split(" ", 1)[1].removeprefix("CMD")
    )


def until(condition):
    end = time.monotonic() + 90
    while not (result := condition()):
        assert time.monotonic() < end, "waited in vain"
        time.sleep(0.05)
    return result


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
            return [*words, "--bind", "127.0.0.1", "--port", str(self.ports[name])]
        if name == "worker":
            words = [*command("compose.yaml", r'command: \["ctdash"'), "--processes", "2"]
        else:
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
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60) as reply:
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
