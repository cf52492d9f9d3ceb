"""The engine beside CTranslate2 int8, in alternation, from tokens to tokens.

pip install '.[benchmarks]'
python -m benchmarks.engine PAIRS.tsv [PAIRS.tsv ...] [--sentences 1000]

The peer's threads and batch size are the best of a trial on the first sentences.
"""

import argparse
import itertools
import random
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import ctranslate2
from transformers import AutoTokenizer

from benchmarks.learning import read
from tunegate.core.settings import usable_cores
from tunegate.engine.checkpoints import fetch
from tunegate.engine.fast.generator import FastGenerator
from tunegate.engine.network import load_network

ROUNDS = 2
TRIAL_SENTENCES = 128
SINGLE_SENTENCES = 40


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--model", default="google-t5/t5-small")
    parser.add_argument("--sentences", type=int, default=1000)
    asked = parser.parse_args()
    checkpoint, cores = fetch(asked.model), usable_cores()
    network, codec = load_network(checkpoint, "en", "fr")
    ours, tokenizer = FastGenerator.build(network, codec, cores), AutoTokenizer.from_pretrained(checkpoint.folder)
    texts = {each for path in asked.files for source, _ in read(path) for each in codec.segment(source).sentences}
    sources = [codec.encode(text) for text in random.Random(0).sample(sorted(texts), asked.sentences)]
    with tempfile.TemporaryDirectory() as folder:
        ctranslate2.converters.TransformersConverter(str(checkpoint.folder)).convert(folder, force=True)
        peers = [
            ctranslate2.Translator(folder, compute_type="int8", inter_threads=inter, intra_threads=cores // inter)
            for inter in (1, cores)
        ]

    def peer_generate(peer: ctranslate2.Translator, batch_size: int, rows: list[list[int]], beam_size: int) -> None:
        words, limit = [tokenizer.convert_ids_to_tokens(row) for row in rows], max(map(codec.longest_output, rows))
        peer.translate_batch(
            words, beam_size=beam_size, max_batch_size=batch_size, max_decoding_length=limit, disable_unk=True
        )

    def singly(generate: Callable[..., object], rows: list[list[int]]) -> None:
        for row in rows:
            generate([row], 1)

    cases = {
        "one at a time": (singly, sources[:SINGLE_SENTENCES], 8, [1]),
        "bulk, greedy": (lambda generate, rows: generate(rows, 1), sources, TRIAL_SENTENCES, [16, 32, 64]),
        "bulk, beam 4": (lambda generate, rows: generate(rows, 4), sources, TRIAL_SENTENCES, [8, 16, 32]),
    }
    print("case            ours ms  peer ms  ratio")
    for name, (run, rows, trial, batch_sizes) in cases.items():
        rivals = [partial(peer_generate, *each) for each in itertools.product(peers, batch_sizes)]
        rival = min(rivals, key=lambda each: seconds(partial(run, each, rows[:trial])))
        rounds = [[seconds(partial(run, each, rows)) for each in (ours.generate, rival)] for _ in range(ROUNDS)]
        own, peer = (1000 * min(side) / len(rows) for side in zip(*rounds, strict=True))
        print(f"{name:<15} {own:>7.1f} {peer:>8.1f} {peer / own:>6.2f}", flush=True)


if __name__ == "__main__":
    main()
