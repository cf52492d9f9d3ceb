"""What 8-bit weights cost in chrF, against the same engine in full precision.

python -m benchmarks.quality TEST.tsv [TEST.tsv ...] [--pairs 150]
"""

import argparse
import statistics
from pathlib import Path

from sacrebleu import corpus_chrf

from benchmarks.common import read
from tunegate.core.settings import usable_cores
from tunegate.engine import Translator
from tunegate.engine.checkpoints import fetch
from tunegate.engine.fast.generator import FastGenerator
from tunegate.engine.network import load_network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--model", default="google-t5/t5-small")
    parser.add_argument("--pairs", type=int, default=150)
    asked = parser.parse_args()
    network, codec = load_network(fetch(asked.model), "en", "fr")
    engines = [
        Translator(FastGenerator.build(network, codec, usable_cores(), int8=on), codec) for on in (False, True)
    ]
    changes = []
    for path in asked.files:
        sources, references = zip(*read(path)[: asked.pairs], strict=True)
        full, int8 = (corpus_chrf(engine.translate(sources), [references]).score for engine in engines)
        changes.append(int8 - full)
        print(f"{path.name:<24} fp32 {full:.2f}  int8 {int8:.2f}", flush=True)
    print(f"mean change {statistics.mean(changes):+.2f}")


if __name__ == "__main__":
    main()
