"""A server's time to start, what a model costs its replica, and its memory over many requests and swaps.

python -m benchmarks.memory PAIRS.tsv [--requests 20000] [--swaps 50]

The requests go to t5-small. Then a Marian of OpusMT's size is loaded on demand.
"""

import argparse
import asyncio
import itertools
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks.common import T5, random_adapter, random_marian, seconds, sentences
from benchmarks.serving import load
from tests.support.processes import Tunegate, eventually, running
from tunegate.controller.knowledge import Knowledge
from tunegate.core import Settings
from tunegate.core.home import Home
from tunegate.core.records import Release


def add_two_releases(home: Home, scratch: Path) -> None:
    with closing(Knowledge(home.knowledge)) as knowledge:
        for number in (1, 2):
            home.artifacts().put_version("en-fr", f"v{number}", random_adapter(T5, scratch, number))
            knowledge.inventory.add_release(
                knowledge.inventory.specs()["en-fr"], Release(number=0, default=f"v{number}")
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--requests", type=int, default=20_000)
    parser.add_argument("--swaps", type=int, default=50)
    asked = parser.parse_args()
    texts = itertools.cycle(sentences([asked.pairs], 1000))
    with tempfile.TemporaryDirectory() as folder:
        marian = random_marian(Path(folder, "marian"))
        with Tunegate(
            Path(folder), f'[systems.en-fr]\nmodel = "{T5}"\n[systems.en-fr-CA]\nmodel = "{marian}"'
        ) as server:
            server.serve().stop()
            add_two_releases(Home(Settings(home=server.home)), Path(folder, "adapter"))
            for _ in range(3):
                print(f"warm start: {seconds(server.serve):.1f} s")
                server.stop()
            server.serve()
            eventually(lambda: server.request("GET", "/admin/status").is_success)
            [replica] = running(server.family(), "ServeReplica")

            def megabytes() -> int:
                time.sleep(0.5)
                return replica.memory_info().rss // 2**20

            sizes = [megabytes()]
            for swap in range(asked.swaps):
                asyncio.run(load(server.url, list(itertools.islice(texts, asked.requests // asked.swaps))))
                swapping = {"system": "en-fr", "to": 1 + swap % 2}
                server.request("POST", "/admin/rollback", params=swapping).raise_for_status()
                assert server.translate("Thank you.")["version"] == f"v{swapping['to']}"
                sizes.append(megabytes())
            print("the replica's MB at the start and after each swap:", *sizes)
            taken = seconds(lambda: server.translate("Thank you.", target="fr-CA"))
            print(f"the Marian: {taken:.1f} s to load and answer, {megabytes() - sizes[-1]} MB")


if __name__ == "__main__":
    main()
