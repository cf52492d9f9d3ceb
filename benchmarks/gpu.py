"""The engine beside `transformers` in half precision, on a GPU if there is one.

python -m benchmarks.gpu PAIRS.tsv [PAIRS.tsv ...] [--sentences 1000] [--batch-sizes 32 128 512]
"""

import argparse
from functools import partial
from pathlib import Path

import torch
from transformers import AutoTokenizer

from benchmarks.common import T5, alternate, sentences
from tunegate.engine import Translator
from tunegate.engine.checkpoints import fetch
from tunegate.engine.network import best_device, load_network
from tunegate.engine.prefixes import source_prefix


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--model", default=T5)
    parser.add_argument("--sentences", type=int, default=1000)
    parser.add_argument("--batch-sizes", type=int, nargs="+", default=[32, 128, 512])
    asked = parser.parse_args()
    checkpoint, texts = fetch(asked.model), sorted(sentences(asked.files, asked.sentences), key=len)
    ours, network = Translator.load(asked.model, "en", "fr"), load_network(checkpoint).to(best_device(), torch.half)
    tokenizer, prefix = AutoTokenizer.from_pretrained(checkpoint.folder), source_prefix(checkpoint, "en", "fr")

    def peer(batch_size: int) -> None:
        for start in range(0, len(texts), batch_size):
            some = [prefix + text for text in texts[start : start + batch_size]]
            inputs = tokenizer(some, padding=True, return_tensors="pt").to(network.device)
            longest = 3 * inputs.input_ids.shape[1] + 8
            tokenizer.batch_decode(network.generate(**inputs, num_beams=1, max_new_tokens=longest))

    sides = [partial(ours.translate, texts), *(partial(peer, size) for size in asked.batch_sizes)]
    own, *others = alternate(sides, rounds=3)
    print(f"on {best_device()}: {len(texts) / own:.0f} sentences/s")
    for size, taken in zip(asked.batch_sizes, others, strict=True):
        print(f"transformers, batch {size}: {len(texts) / taken:.0f} sentences/s, ratio {taken / own:.1f}")


if __name__ == "__main__":
    main()
