"""The engine beside CTranslate2 int8, in alternation, from text to text.

pip install '.[benchmarks]'
python -m benchmarks.engine PAIRS.tsv [PAIRS.tsv ...] [--marian] [--sentences 1000] [--rounds 3]

The peer's threads and batch size are the best of a trial on the first sentences. With --marian, the model has
OpusMT's size and random weights, and both sides write 32 tokens for every sentence.
"""

import argparse
import itertools
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.common import T5, alternate, bare, random_marian, seconds, sentences
from benchmarks.peer import FORCED_LENGTH, Peer, convert
from tunegate.core.settings import usable_cores
from tunegate.engine import Translator
from tunegate.engine.codec import Codec

SINGLE_SENTENCES = 60


def singly(translate: Callable[..., object], texts: list[str]) -> None:
    for text in texts:
        translate([text], 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--model", default=T5)
    parser.add_argument("--marian", action="store_true")
    parser.add_argument("--sentences", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=3)
    asked = parser.parse_args()
    texts = sentences(asked.files, asked.sentences)
    with tempfile.TemporaryDirectory() as folder:
        model = random_marian(Path(folder, "marian")) if asked.marian else asked.model
        converted = convert(model, Path(folder, "converted"))
        peers = [Peer(model, converted, workers, asked.marian) for workers in (1, usable_cores())]
        ours = Translator.load(model, "en", "fr")
    if asked.marian:
        Codec.longest_output = lambda *_: FORCED_LENGTH
    own_ways = [partial(bare, ours), ours.translate][: 1 if asked.marian else 2]  # random words would be retried
    cases = {
        "one at a time": (singly, texts[:SINGLE_SENTENCES], 8, [1]),
        "bulk, greedy": (lambda translate, some: translate(some, 1), texts, 256, [16, 32, 64]),
        "bulk, beam 4": (lambda translate, some: translate(some, 4), texts, 64, [8, 16]),
    }
    print("case, the peer's workers and batch, its ms, our ms and ratio: bare, and with the handling of real text")
    for name, (run, some, trial, batch_sizes) in cases.items():
        rivals = {
            (workers, size): partial(peer.translate, batch_size=size)
            for (workers, peer), size in itertools.product(
                zip((1, usable_cores()), peers, strict=True), batch_sizes
            )
        }
        best = min(rivals, key=lambda each: seconds(partial(run, rivals[each], some[:trial])))
        sides = [partial(run, each, some) for each in (rivals[best], *own_ways)]
        peer, *own = (1000 * taken / len(some) for taken in alternate(sides, asked.rounds))
        figures = "".join(f"{each:>8.1f} {peer / each:>5.2f}" for each in own)
        print(f"{name:<15} {best!s:<8} {peer:>7.1f}{figures}", flush=True)


if __name__ == "__main__":
    main()
