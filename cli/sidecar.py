"""Starts the controller in a process of its own, and is that process."""

import logging
import os
import subprocess
import sys
import threading

from tunegate.cli.output import log_to_stderr
from tunegate.core import Settings


class Sidecar:
    def __init__(self, settings: Settings, ray_address: str) -> None:
        # In a group of its own, so that Ctrl-C reaches only the supervisor, which stops things in order.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, ray_address],
            stdin=subprocess.PIPE,
            stdout=sys.stderr,
            process_group=0,
        )
        assert self.process.stdin
        self.process.stdin.write(settings.model_dump_json().encode() + b"\n")
        self.process.stdin.flush()

    def stop(self) -> None:
        self.process.kill()
        self.process.communicate()


def _exit_with_the_supervisor() -> None:
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(0)


def _main() -> None:
    settings = Settings.model_validate_json(sys.stdin.readline())
    threading.Thread(target=_exit_with_the_supervisor, daemon=True).start()
    log_to_stderr()

    import ray

    from tunegate.controller.execution import yield_to_serving
    from tunegate.controller.sidecar import run_controller

    yield_to_serving()  # it scores and embeds
    ray.init(address=sys.argv[1], logging_level=logging.ERROR, log_to_driver=False)
    run_controller(settings)


if __name__ == "__main__":
    _main()
