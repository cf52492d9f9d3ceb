"""What the unattended loop gains on real text, and what it costs a client that sends throughout.

python -m benchmarks.learning TRAIN.tsv TEST.tsv [--pairs 1000] [--test-last] [--other OTHER.test.tsv]
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import numpy as np
from sacrebleu import corpus_chrf

from benchmarks.common import read
from tests.support.processes import SteadyClient, Tunegate, eventually


def chrf(server: Tunegate, pairs: list[tuple[str, str]], domain: str) -> float:
    outputs = server.translate([source for source, _ in pairs], domain)["translatedText"]
    return round(corpus_chrf(outputs, [[target for _, target in pairs]]).score, 2)


def latency(client: SteadyClient) -> dict[str, float]:
    median, p95 = np.percentile(client.seconds, [50, 95]) * 1000
    return {
        "requests": len(client.seconds),
        "failed": len(client.failures),
        "p50_ms": round(median),
        "p95_ms": round(p95),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--model", default="google-t5/t5-small")
    parser.add_argument("--pairs", type=int, default=1000)
    parser.add_argument("--test-last", action="store_true", help="import the test set once training has begun")
    parser.add_argument("--other", type=Path, help="another domain's test set")
    parser.add_argument("--pause", type=float, default=0.5, help="the client's rest between requests")
    asked = parser.parse_args()
    tests = {"learned": read(asked.test)} | ({"other": read(asked.other)} if asked.other else {})
    text = "Could you please send me the number of your order?"

    with tempfile.TemporaryDirectory() as folder, Tunegate(Path(folder)) as server:
        server.serve("--pair", "en-fr", "--model", asked.model)
        before = {domain: chrf(server, pairs, domain) for domain, pairs in tests.items()}
        with SteadyClient(server, text, "learned", asked.pause) as idle:
            time.sleep(15)
        started = time.monotonic()
        with SteadyClient(server, text, "learned", asked.pause) as busy:
            if asked.test_last:
                server.import_pairs(read(asked.train)[: asked.pairs], "learned")
                eventually(lambda: server.decisions("running"), 1800)
            for domain, pairs in tests.items():
                server.import_pairs(pairs, domain, "--test")
            server.import_pairs(read(asked.train)[: asked.pairs], "learned")
            [decision] = eventually(lambda: server.decisions("promoted", "rejected", "failed"), 1800)
        report = {
            "seconds_to_swap": round(time.monotonic() - started),
            "training_seconds": round(decision["outcome"]["seconds"]),
            "new_pairs": decision["outcome"]["recipe"]["new_pairs"],
            "promoted": decision["promoted"],
            "chrf_before": before,
            "chrf_after": {domain: chrf(server, pairs, domain) for domain, pairs in tests.items()},
            "idle": latency(idle),
            "adapting": latency(busy),
        }
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
