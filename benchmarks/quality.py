"""What the engine's rounding costs in chrF against `transformers` in full precision, and what beams are worth.

python -m benchmarks.quality TEST.tsv [TEST.tsv ...] [--pairs 200] [--adapt TRAIN.tsv] [--beams 1 2 4]

With --adapt, the comparison is made again under an adapter trained on 500 pairs of that file.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.common import T5, chrf, read, train
from tunegate.engine import Translator
from tunegate.engine.checkpoints import fetch
from tunegate.engine.codec import Codec
from tunegate.engine.network import load_network
from tunegate.engine.reference import ReferenceGenerator


def report(name: str, translator: Translator, tests: list[list[tuple[str, str]]], beam_size: int = 1) -> None:
    started = time.perf_counter()
    scores = [chrf(translator, pairs, beam_size) for pairs in tests]
    domains, taken = " ".join(f"{score:.2f}" for score in scores), time.perf_counter() - started
    print(f"{name:<22} mean {statistics.mean(scores):.2f} in {taken:>4.0f} s: {domains}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--model", default=T5)
    parser.add_argument("--pairs", type=int, default=200)
    parser.add_argument("--adapt", type=Path)
    parser.add_argument("--beams", type=int, nargs="+", default=[1, 2, 4])
    asked = parser.parse_args()
    checkpoint, tests = fetch(asked.model), [read(path)[: asked.pairs] for path in asked.files]
    engine, codec = Translator.load(asked.model, "en", "fr"), Codec(checkpoint, "en", "fr")
    reference = Translator(ReferenceGenerator(load_network(checkpoint), codec), codec)
    for beam_size in asked.beams:
        report(f"engine, beam {beam_size}", engine, tests, beam_size)
    report("transformers", reference, tests)
    if asked.adapt:
        with tempfile.TemporaryDirectory() as folder:
            train(asked.model, read(asked.adapt)[:500], Path(folder))
            for name, translator in (("engine", engine), ("transformers", reference)):
                report(f"{name}, adapter", translator.with_adapter(folder), tests)


if __name__ == "__main__":
    main()
