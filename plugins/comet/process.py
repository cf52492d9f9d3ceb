"""Starts the worker, asks it for scores, and starts it again if it dies."""

import atexit
import json
import os
import subprocess
import tempfile
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any

from tunegate.core import TunegateError
from tunegate.plugins.comet.checkpoints import Checkpoint
from tunegate.plugins.comet.environment import interpreter

_OFFLINE = {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1"}
# Keys stay behind, and so do a cluster's variables, which Lightning would act on.
_INHERITED = ("PATH", "HOME", "USER", "TMPDIR", "LD_", "DYLD_", "OMP_", "MKL_")


class Worker:
    """Holds the model of each metric. Threads take it in turn."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._log: IO[bytes]
        self._resources = ExitStack()

    def score(
        self, metric: str, model: Checkpoint, segments: list[dict[str, str]], batch_size: int, threads: int
    ) -> list[float]:
        request = {"metric": metric, "model": vars(model), "segments": segments}
        line = json.dumps(request | {"batch_size": batch_size, "threads": threads}, default=str).encode() + b"\n"
        with self._lock:
            answer = self._ask_twice(line)
        if "error" in answer:
            raise TunegateError(f"{metric} cannot score with {model.name}: {answer['error']}", 503)
        scores: list[float] = answer["scores"]
        return scores

    def close(self) -> None:
        if self._process:
            self._process.kill()
        self._process = None
        with suppress(BrokenPipeError):
            self._resources.close()

    def _ask_twice(self, line: bytes) -> Any:
        with suppress(EOFError):
            return self._ask(line)
        try:
            return self._ask(line)
        except EOFError as cause:
            raise TunegateError(f"COMET's worker in {self._folder} died twice in a row ({cause}).", 503) from None

    def _ask(self, line: bytes) -> Any:
        process = self._process or self._start()
        assert process.stdin and process.stdout
        try:
            with suppress(BrokenPipeError):
                process.stdin.write(line)
                process.stdin.flush()
            if not (answer := process.stdout.readline()).endswith(b"\n"):
                raise EOFError(self._cause_of_death(process.wait()))
            return json.loads(answer)
        except BaseException:
            self.close()  # or an interrupted request's answer would go to the next one
            raise

    def _start(self) -> subprocess.Popen[bytes]:
        command = [str(interpreter(self._folder)), "-I", str(Path(__file__).with_name("worker.py"))]
        variables = {name: value for name, value in os.environ.items() if name.startswith(_INHERITED)} | _OFFLINE
        try:
            self._log = self._resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            pipe = subprocess.PIPE
            process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=self._log, env=variables)
        except OSError as error:
            self.close()
            raise TunegateError(f"Cannot start COMET's worker: {error}.", 503) from None
        self._process = self._resources.enter_context(process)
        return process

    def _cause_of_death(self, status: int) -> str:
        if status < 0:
            return f"signal {-status}" + (", perhaps for want of memory" if status == -9 else "")
        self._log.seek(0)
        return self._log.read().decode(errors="replace").strip().rpartition("\n")[2] or f"status {status}"


_workers: dict[tuple[int, Path], Worker] = {}


def worker_in(folder: Path) -> Worker:
    """One for each process: a forked child must not write to its parent's."""
    return _workers.setdefault((os.getpid(), folder), Worker(folder))


@atexit.register
def _close_workers() -> None:
    for (parent, _), worker in _workers.items():
        if parent == os.getpid():
            worker.close()
