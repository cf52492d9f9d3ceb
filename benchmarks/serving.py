"""32 HTTP clients, a sentence a request: a default `tunegate serve` beside CTranslate2 with dynamic batching.

pip install '.[benchmarks]'
python -m benchmarks.serving PAIRS.tsv [PAIRS.tsv ...] [--requests 1000] [--rounds 3] [--config TOML]

The peer's workers and batch size are the best of a trial. The clients share the machine's cores with the server.
"""

import argparse
import asyncio
import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
import numpy as np

from benchmarks.common import T5, sentences
from benchmarks.peer import convert
from tests.support.processes import Tunegate, eventually, free_port

CLIENTS = 32
PEER_SETTINGS = [(1, 32), (2, 8), (2, 16), (2, 32)]


async def load(url: str, texts: list[str]) -> tuple[float, float, float]:
    """Requests a second, and the median and p99 in ms. A client library would take a fifth of the cores."""
    waiting, latencies = iter(texts), []

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", httpx2.URL(url).port)
        for text in waiting:
            body, started = json.dumps({"q": text, "source": "en", "target": "fr"}), time.perf_counter()
            head = f"POST /translate HTTP/1.1\r\nhost: localhost\r\ncontent-length: {len(body)}"
            writer.write(f"{head}\r\ncontent-type: application/json\r\n\r\n{body}".encode())
            answer = await reader.readuntil(b"\r\n\r\n")
            answer += await reader.readexactly(int(re.search(rb"content-length: (\d+)", answer)[1]))
            assert b"translatedText" in answer, answer
            latencies.append(1000 * (time.perf_counter() - started))
        writer.close()

    started = time.perf_counter()
    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    return len(texts) / (time.perf_counter() - started), *np.percentile(latencies, [50, 99])


@contextmanager
def peer(converted: str, workers: int, batch_size: int) -> Iterator[str]:
    port = free_port()
    url, arguments = f"http://127.0.0.1:{port}", map(str, (T5, converted, port, workers, batch_size))

    def answers() -> bool:
        with suppress(httpx2.TransportError):
            return httpx2.post(url, json={"q": "Hello."}, trust_env=False).is_success
        return False

    with subprocess.Popen([sys.executable, "-m", "benchmarks.peer_server", *arguments]) as process:
        try:
            eventually(answers)
            yield url
        finally:
            process.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--requests", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--config", default="")
    asked = parser.parse_args()
    texts = sentences(asked.files, asked.requests)
    with tempfile.TemporaryDirectory() as folder:
        converted = convert(T5, Path(folder, "converted"))

        def measure_peer(settings: tuple[int, int], some: list[str]) -> tuple[float, float, float]:
            with peer(converted, *settings) as url:
                return asyncio.run(load(url, some))

        def measure_ours() -> tuple[float, float, float]:
            with Tunegate(Path(folder), asked.config).serve("--pair", "en-fr", "--model", T5) as server:
                eventually(lambda: server.request("GET", "/admin/status").is_success)
                asyncio.run(load(server.url, texts[:256]))
                return asyncio.run(load(server.url, texts))

        best = max(PEER_SETTINGS, key=lambda settings: measure_peer(settings, texts[:256]))
        # One server runs at a time, since even an idle Ray takes some of the cores.
        rounds = [(measure_ours(), measure_peer(best, texts)) for _ in range(asked.rounds)]
    ours, theirs = np.median(rounds, axis=0)
    print("          requests/s  p50 ms  p99 ms")
    for name, figures in (("tunegate", ours), ("peer", theirs)):
        print("{:<9} {:>10.1f} {:>7.0f} {:>7.0f}".format(name, *figures))
    print(f"ratio {ours[0] / theirs[0]:.2f}; the peer's workers and batch: {best}")


if __name__ == "__main__":
    main()
