"""What scoring adds to an empty Ray Serve request, with both servers running and asked in turn.

python -m benchmarks.scoring TABLE.parquet
"""

import argparse
import http.client
import json
import multiprocessing
import statistics
import tempfile
import time
from pathlib import Path

import pandas as pd

from tests.support.processes import Tunegate, free_port
from tunegate.cli.local_ray import local_ray

_FIRST_ROWS = 60_000


def _serve_nothing(port: int, ready, stop) -> None:
    """With the gateway's own Ray settings. It reads the body, and answers with two bytes."""
    with local_ray(direct_ingress=True):
        from ray import serve
        from starlette.requests import Request

        from tunegate.gateway.sockets import bind_direct_ingress, bind_replica_to_loopback

        class Empty:
            def __init__(self) -> None:
                bind_replica_to_loopback()
                bind_direct_ingress("127.0.0.1", port)

            async def __call__(self, request: Request) -> str:
                await request.body()
                return "ok"

        quiet = {"log_level": "WARNING", "enable_access_log": False}
        serve.start(http_options={"host": "127.0.0.1", "port": 0}, logging_config=quiet)
        serve.run(serve.deployment(logging_config=quiet)(Empty).bind())
        ready.set()
        stop.wait()


def _milliseconds(connection: http.client.HTTPConnection, body: bytes) -> float:
    started = time.perf_counter()
    connection.request("POST", "/systems/fraud/predict", body, {"content-type": "application/json"})
    answer = connection.getresponse()
    assert answer.read() and answer.status == 200
    return 1000 * (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    table, processes = pd.read_parquet(parser.parse_args().table), multiprocessing.get_context("spawn")
    rows = json.loads(table[_FIRST_ROWS:].drop(columns="target").to_json(orient="records", date_format="iso"))
    port, ready, stop = free_port(), processes.Event(), processes.Event()
    (empty := processes.Process(target=_serve_nothing, args=(port, ready, stop))).start()
    try:
        with tempfile.TemporaryDirectory() as folder, Tunegate(Path(folder)) as server:
            table[:_FIRST_ROWS].to_parquet(first := Path(folder, "first.parquet"))
            server.json("systems", "add", "fraud", first, "--label", "target", "--time", "timestamp")
            server.serve()
            assert ready.wait(120)
            time.sleep(20)  # the controller's first pass
            hosts = f"127.0.0.1:{port}", server.url.removeprefix("http://")
            for size, rounds in ((1, 2000), (1000, 200), (10_000, 25)):
                bodies = [json.dumps({"rows": rows[it * size :][:size]}).encode() for it in range(min(rounds, 200))]
                nothing, ours = map(http.client.HTTPConnection, hosts)
                asked = (bodies[number % len(bodies)] for number in range(rounds))
                times = [(_milliseconds(nothing, b"{}"), _milliseconds(ours, body)) for body in asked]
                for name, measure in (
                    ("median", statistics.median),
                    ("p95", lambda it: sorted(it)[len(it) * 95 // 100]),
                ):
                    bare, scored = map(measure, zip(*times, strict=True))
                    print(f"{size:,} rows, {name}: {bare:.2f} ms empty, {scored - bare:.2f} ms more")
    finally:
        stop.set()
        empty.join()


if __name__ == "__main__":
    main()
