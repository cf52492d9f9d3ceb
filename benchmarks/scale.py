"""How commands and memory grow with the stored pairs.

python -m benchmarks.scale PAIRS.tsv [SIZE ...]

Larger corpora are made by adding an invented word to each source of the file.
"""

import itertools
import string
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.common import read
from tests.support.processes import Tunegate, running


def main() -> None:
    real = read(Path(sys.argv[1]))
    print("  pairs  import s  status s  first plan s  next plan s  controller MB")
    for size in map(int, sys.argv[2:] or (5_000, 50_000, 500_000)):
        words = map("".join, itertools.product(string.ascii_lowercase, repeat=5))
        pairs = [
            (f"{source} {next(words)}", target) for source, target in itertools.islice(itertools.cycle(real), size)
        ]
        with (
            tempfile.TemporaryDirectory() as folder,
            Tunegate(Path(folder), "[loop]\nsettle_seconds = 3600") as server,
        ):
            server.serve("--pair", "en-fr", "--model", "google-t5/t5-small")
            (path := Path(folder) / "pairs.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in pairs))
            seconds = []
            for command in (("import", path), ("status",), ("plan",), ("plan",)):
                started = time.monotonic()
                server.json(*command)
                seconds.append(time.monotonic() - started)
            [controller] = running(server.family(), "tunegate.cli.sidecar")
            megabytes = controller.memory_info().rss / 2**20
        print("{:>7} {:>9.1f} {:>9.1f} {:>13.1f} {:>12.1f} {:>14.0f}".format(size, *seconds, megabytes), flush=True)


if __name__ == "__main__":
    main()
