"""Four adapters in mixed traffic beside the same traffic with none: 32 callers, a sentence a call.

python -m benchmarks.adapters PAIRS.tsv [PAIRS.tsv ...] [--sentences 1000] [--rounds 3]
"""

import argparse
import itertools
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.common import T5, alternate, random_adapter, sentences
from tunegate.engine import Translator


def traffic(versions: list[Translator], texts: list[str]) -> None:
    with ThreadPoolExecutor(32) as callers:
        list(callers.map(lambda text, version: version.translate([text]), texts, itertools.cycle(versions)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--model", default=T5)
    parser.add_argument("--sentences", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=3)
    asked = parser.parse_args()
    base, texts = Translator.load(asked.model, "en", "fr"), sentences(asked.files, asked.sentences)
    with tempfile.TemporaryDirectory() as folder:
        adapted = [base.with_adapter(random_adapter(asked.model, Path(folder), seed)) for seed in range(4)]
    none, four = alternate([partial(traffic, versions, texts) for versions in ([base], adapted)], asked.rounds)
    print(f"sentences/s: none {len(texts) / none:.1f}, four {len(texts) / four:.1f}, ratio {none / four:.2f}")


if __name__ == "__main__":
    main()
