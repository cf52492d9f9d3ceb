"""A real server in a home that is deleted afterwards, for the demos."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from tunegate.cli.client import Client
from tunegate.core import Settings, TunegateError


@contextmanager
def throwaway_server(flags: Sequence[str], files: Mapping[str, str]) -> Iterator[Client]:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # The user's own settings, and above all their Redis, are no part of the demo.
    for name in [name for name in os.environ if name.upper().startswith("TUNEGATE_")]:
        del os.environ[name]
    command = [sys.executable, "-m", "tunegate.cli", "serve", "--port=0", "--json", *flags]
    with tempfile.TemporaryDirectory(prefix="tunegate-demo-") as home, tempfile.TemporaryFile("w+") as log:
        for name, content in files.items():
            Path(home, name).write_text(content, encoding="utf-8")
        environment = os.environ | {"TUNEGATE_HOME": home}
        with subprocess.Popen(
            command, env=environment, cwd=home, stdout=subprocess.PIPE, stderr=log, text=True
        ) as server:
            try:
                assert server.stdout
                first_line = server.stdout.readline()
                if first_line.strip() != "{":
                    raise TunegateError(
                        json.loads(first_line)["error"] if first_line else "The server did not start."
                    )
                log.seek(0)
                sys.stderr.writelines(line.partition(" ")[2] for line in log if "Falling back" in line)
                yield Client(Settings(home=Path(home)))
            finally:
                server.terminate()
                server.communicate()
