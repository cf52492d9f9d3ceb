"""Real servers, each in a process that the test owns."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import httpx2
import psutil
import redis

TUNEGATE = str(Path(sys.executable).with_name("tunegate"))


def eventually(check, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.2)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def alive(processes):
    def runs(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if runs(process)]


def running(processes, word):
    """Those with `word` in their command line. Any of them may end while it is looked at."""
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            found += [process] if word in " ".join(process.cmdline()) else []
    return found


def sockets(processes):
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            found += process.net_connections()
    return found


class Redis:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.start()

    def start(self):
        options = f"--bind 127.0.0.1 --port {self.port} --appendonly yes --appendfsync always".split()
        self.process = subprocess.Popen(["redis-server", *options], cwd=self.folder, stdout=subprocess.DEVNULL)
        eventually(self._answers)

    def stop(self):
        self.process.kill()
        self.process.wait()

    def _answers(self):
        try:
            with redis.Redis.from_url(self.url) as client:
                return client.ping()
        except redis.RedisError:
            return False


class Tunegate:
    """The installed command, with a home of its own."""

    def __init__(self, folder, config="", **environment):
        self.folder, self.home = folder, folder / "home"
        self.log = folder / "server.log"
        (folder / "tunegate.toml").write_text(config)
        self.environment = os.environ | {"TUNEGATE_HOME": str(self.home)} | environment
        self.process = None
        self.http = httpx2.Client(timeout=300, limits=httpx2.Limits(max_keepalive_connections=0), trust_env=False)

    def __enter__(self):
        return self

    def __exit__(self, kind, *_):
        if self.process and self.process.poll() is None:
            self.stop()
        self.http.close()
        if kind and self.log.exists():
            print(self.log.read_text())

    def run(self, *arguments, **options):
        command = [TUNEGATE, *map(str, arguments)]
        return subprocess.run(
            command, env=self.environment, cwd=self.folder, capture_output=True, text=True, **options
        )

    def text(self, *arguments, **options):
        done = self.run(*arguments, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def json(self, *arguments):
        return json.loads(self.text(*arguments, "--json"))

    def error(self, *arguments):
        done = self.run(*arguments)
        assert done.returncode == 1, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done.stderr

    def serve(self, *arguments):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [TUNEGATE, "serve", "--port", str(port), *map(str, arguments)],
                env=self.environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
                process_group=0,
            )
        eventually(lambda: self._answers("/health"), 180)
        return self

    def family(self):
        root = psutil.Process(self.process.pid)
        return [root, *root.children(recursive=True)]

    def stop(self, ctrl_c=False):
        """Returns the processes that outlived it."""
        family = self.family()
        if ctrl_c:
            os.killpg(self.process.pid, signal.SIGINT)
        else:
            self.process.terminate()
        assert self.process.wait(60) == 0
        return alive(family)

    def request(self, method, path, **options):
        key_file = self.home / "api-key"
        headers = {"authorization": f"Bearer {key_file.read_text().strip()}"} if key_file.exists() else {}
        return self.http.request(method, self.url + path, headers=headers, **options)

    def translate(self, q, domain=None, target="fr"):
        body = {"q": q, "source": "en", "target": target, "domain": domain}
        return self.http.post(f"{self.url}/translate", json=body).raise_for_status().json()

    def feedback(self, pairs, domain):
        body = {"source": "en", "target": "fr", "domain": domain, "pairs": [{"q": q, "s": s} for q, s in pairs]}
        return self.request("POST", "/feedback", json=body)

    def import_pairs(self, pairs, domain, *flags):
        path = self.folder / "pairs.tsv"
        path.write_text("".join(f"{source}\t{target}\n" for source, target in pairs))
        return self.json("import", path, "--system", "en-fr", "--domain", domain, *flags)

    def system(self, name="en-fr"):
        return self.request("GET", "/admin/status").raise_for_status().json()["systems"][name]

    def decisions(self, *states):
        found = self.request("GET", "/admin/decisions").raise_for_status().json()["decisions"]
        return [each for each in found if each["state"] in states]

    def _answers(self, path):
        assert self.process.poll() is None, self.log.read_text()
        try:
            return self.request("GET", path).is_success
        except httpx2.TransportError:
            return False


class SteadyClient:
    """Translates one text again and again, and keeps every answer and failure."""

    def __init__(self, server, text, domain, pause=0.05):
        self.answers, self.failures, self.seconds = [], [], []
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._send, args=(server, text, domain, pause))

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()

    def _send(self, server, text, domain, pause):
        while not self._stop.wait(pause):
            try:
                started = time.monotonic()
                self.answers.append(server.translate(text, domain))
                self.seconds.append(time.monotonic() - started)
            except httpx2.HTTPError as error:
                self.failures.append(error)
