"""What the handling of real text gains and costs, beside the bare model on the same sentences and engine.

python -m benchmarks.text TEST.tsv [TEST.tsv ...] [--pairs 1000] [--rounds 3]

"Kept" is the share of texts with placeholders or tags that come out with the same ones. "Tags" is the mean chrF of
the words inside each innermost element against those inside the reference's closest element of that name.
"""

import argparse
import re
import statistics
from collections import Counter
from functools import partial
from pathlib import Path

from sacrebleu import corpus_chrf, sentence_chrf

from benchmarks.common import T5, alternate, bare, read
from tunegate.engine import Translator

KEPT = re.compile(r"</?\w+>|(?<!\d)%(?:\d\$)?[-+#0]*\d*(?:\.\d+)?l*[a-zA-Z]|\{\w*\}|#[A-Z_\d]+#")
ELEMENT = re.compile(r"<(\w+)>([^<>]*)</\1>")


def kept(sources: list[str], outputs: list[str]) -> str:
    found = [[Counter(KEPT.findall(text)) for text in pair] for pair in zip(sources, outputs, strict=True)]
    return f"{sum(a == b for a, b in found if a)}/{sum(bool(a) for a, _ in found)}"


def placement(outputs: list[str], references: list[str]) -> float:
    scores = [
        sentence_chrf(words, [each for other, each in ELEMENT.findall(reference) if other == name] or [""]).score
        for output, reference in zip(outputs, references, strict=True)
        for name, words in ELEMENT.findall(output)
    ]
    return statistics.mean(scores or [0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--pairs", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=3)
    asked = parser.parse_args()
    translator = Translator.load(T5, "en", "fr")
    print("domain          bare chrF   chrF  bare kept      kept   tags  throughput")
    for path in asked.files:
        pairs = read(path)
        sources, references = map(list, zip(*pairs[:: -(-len(pairs) // asked.pairs)], strict=True))
        sides = [partial(bare, translator, sources), partial(translator.translate, sources)]
        before, after = (side() for side in sides)
        theirs, ours = alternate(sides, asked.rounds) if asked.rounds else (1, 1)
        scores = "".join(f"{corpus_chrf(each, [references]).score:>7.2f}" for each in (before, after))
        print(
            f"{path.name.split('.')[0]:<18}{scores} {kept(sources, before):>10}{kept(sources, after):>10}"
            f"{placement(after, references):>7.1f}{theirs / ours:>12.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
