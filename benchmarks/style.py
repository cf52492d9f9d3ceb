"""What a house style, learnt from 200 corrections, is worth to the base model.

python -m benchmarks.style DATA CACHE

DATA holds a folder for each language pair. chrF ignores all spaces, so "Spaces" counts the places before : ; ! ? %
and inside quotation marks where the output has the reference's kind of space, among the rows where both have that
place equally often. "Agree" is the share of rows in which `apply` on the plain output equals the pipeline's output.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from benchmarks.common import T5, read
from benchmarks.routing import CHRF, TESTED, remembering, statistics
from tunegate.controller.gate import ALPHA, gain_bounds
from tunegate.engine import TextOptions, Translator
from tunegate.engine.text.typography import Typography
from tunegate.engine.text.typography_learning import learn, usage

LEARNT_FROM = 200


def spaces(text: str) -> dict[str, list[str]]:
    found = defaultdict(list)
    for convention, form in usage(text):
        if convention.startswith(("before", "inside")):
            found[convention].append(form)
    return found


def right_spaces(outputs: Sequence[str], references: Sequence[str]) -> str:
    same = [
        ours == theirs
        for output, reference in zip(map(spaces, outputs), map(spaces, references), strict=True)
        for convention, forms in reference.items()
        if len(forms) == len(output[convention])
        for ours, theirs in zip(output[convention], forms, strict=True)
    ]
    return f"{sum(same)}/{len(same)}"


def report(translator: Translator, train: Path) -> None:
    domain = train.name.partition(".")[0]
    style = learn([target for _, target in random.Random(0).sample(read(train), LEARNT_FROM)])
    pairs = read(train.with_name(f"{domain}.test.tsv"))[:TESTED]
    sources, references = zip(*pairs, strict=True)
    plain, styled, apostrophes = (
        translator.translate(sources, options=TextOptions(typography=each))
        for each in (None, style, Typography(apostrophe=style.apostrophe))
    )
    applied = [*map(style.apply, plain)]
    sides = [statistics(outputs, pairs) for outputs in (plain, styled, apostrophes, applied)]
    base, *scores = (CHRF.score(side.sum(axis=0)) for side in sides)
    gain, of_apostrophes, forecast = (f"{score - base:+.2f}" for score in scores)
    cells = [
        f"{train.parent.name} {domain}",
        f"{base:.2f}",
        gain,
        "{:+.2f} to {:+.2f}".format(*gain_bounds(CHRF, sides[1], sides[0], ALPHA)),
        of_apostrophes,
        f"{right_spaces(plain, references)} → {right_spaces(styled, references)}",
        forecast,
        f"{sum(a == b for a, b in zip(applied, styled, strict=True))}/{len(pairs)}",
        ", ".join(style.describe()),
    ]
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    asked = parser.parse_args()
    print("| Domain | Base | Gain | Bounds | Apostrophes alone | Spaces | Gain by apply | Agree | Learnt |")
    for folder in sorted(asked.data.glob("??-??"), reverse=True):
        translator = Translator.load(T5, *folder.name.split("-"), threads=1)
        translator = remembering(translator, asked.cache / "outputs" / f"{folder.name}.json")
        for train in sorted(folder.glob("*.train.tsv*")):
            report(translator, train)


if __name__ == "__main__":
    main()
