"""How an import, the commands and serving fare as the stored pairs grow, and how soon a correction counts.

python -m benchmarks.scale PAIRS.tsv [SIZE ...]

A TMX of each size is made by adding an invented word to each source of the file. Memory is each process's peak.
"""

import asyncio
import itertools
import re
import statistics
import string
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.common import T5, read, seconds, sentences
from benchmarks.serving import load
from tests.support.processes import TUNEGATE, Tunegate, running
from tunegate.core import Spec, Unit
from tunegate.plugins.formats.tmx_writer import TmxWriter

CONFIG = "[loop]\nsettle_seconds = 3600"
REQUESTS = 600


def peak_megabytes(pid: int) -> int:
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) // 1024 if found else 0


def imported(server: Tunegate, path: Path) -> int:
    """The command's peak memory."""
    command, peak = [TUNEGATE, "import", path], 0
    with subprocess.Popen(command, env=server.environment, cwd=server.folder, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, peak_megabytes(process.pid))
            time.sleep(0.1)
    assert process.returncode == 0
    return peak


def requests_a_second(server: Tunegate, texts: list[str]) -> float:
    return statistics.median(asyncio.run(load(server.url, texts))[0] for _ in range(7))


def slowest_correction(server: Tunegate) -> float:
    def correct(label: str) -> None:
        server.feedback([("Thanks.", label)], None).raise_for_status()
        while {server.translate("Thanks.")["translatedText"] for _ in range(6)} != {label}:
            pass

    return max(seconds(lambda label=f"Merci {number}.": correct(label)) for number in range(20))


def main() -> None:
    real, texts = read(Path(sys.argv[1])), sentences([Path(sys.argv[1])], REQUESTS)
    spec = Spec(name="en-fr", kind="translation", base="", languages=("en", "fr"))
    for size in map(int, sys.argv[2:] or (50_000, 500_000)):
        words = map("".join, itertools.product(string.ascii_lowercase, repeat=5))
        units = (Unit(f"{a} {next(words)}", b) for a, b in itertools.islice(itertools.cycle(real), size))
        with tempfile.TemporaryDirectory() as folder, Tunegate(Path(folder), CONFIG) as server:
            with (path := Path(folder, "memory.tmx")).open("wb") as file:
                TmxWriter().write(units, file, spec)
            server.serve("--pair", "en-fr", "--model", T5)
            before, started = requests_a_second(server, texts), time.monotonic()
            command = imported(server, path)
            print(f"{size:,} units, {path.stat().st_size // 2**20} MB: import {time.monotonic() - started:.1f} s")
            [controller] = running(server.family(), "tunegate.cli.sidecar")
            print(f"  MB: command {command}, controller {peak_megabytes(controller.pid)}")
            for arguments in (["import", path], ["export", "out.tmx"], ["status"], ["plan"]):
                print(f"  then {arguments[0]}: {seconds(lambda it=arguments: server.json(*it)):.1f} s")
            print(f"  MB: controller {peak_megabytes(controller.pid)}")
            print(f"  requests/s: {before:.0f} before, {requests_a_second(server, texts):.0f} after")
            server.stop()
            server.environment["TUNEGATE_REPLICAS"] = "2"
            server.serve()
            print(f"  slowest of 20 corrections, on two replicas: {slowest_correction(server):.2f} s", flush=True)


if __name__ == "__main__":
    main()
