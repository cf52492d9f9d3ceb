"""Builds drifting histories, with stretches of repeated and of noisy pairs, for `tunegate backfill`.

python -m benchmarks.streams DATA OUT [--tuning 12]

The three streams that are reported and those for tuning share no pair, in training or in testing.
"""

import argparse
import json
import math
import random
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from benchmarks.common import read

Pair = tuple[str, str]
Row = tuple[str, str, str]

REPORTED = {
    "fr-a": ("en-fr", ["support-chat", "software-ui", "dialogue", "news"]),
    "fr-b": ("en-fr", ["python-docs", "product-help", "medical", "support-chat"]),
    "de": ("en-de", ["software-ui", "news", "support-chat", "product-help"]),
}
_STEP, _STEPS, _TESTS, _BLOCK = 200, 34, 300, 50
_TESTED_ON_WHOLE_DOCUMENTS = ("news", "dialogue", "support-chat")


def blocks(pairs: Sequence[Pair], size: int) -> list[Sequence[Pair]]:
    return [pairs[start : start + size] for start in range(0, len(pairs), size)]


def material(folder: Path, domain: str, tuning: bool, chance: random.Random) -> tuple[list[Pair], list[Pair]]:
    """A domain's history, from a random place on, and its test set. Two blocks in five are for tuning."""
    every = blocks(read(next(folder.glob(f"{domain}.train.tsv*"))), _BLOCK)
    pairs = [pair for number, block in enumerate(every) if (number % 5 > 2) == tuning for pair in block]
    tests = read(folder / f"{domain}.test.tsv")[:_TESTS]
    if tuning:
        size = _BLOCK if domain in _TESTED_ON_WHOLE_DOCUMENTS else 10
        tests = [pair for block in chance.sample(blocks(pairs, size), 250 // size) for pair in block]
        pairs = [pair for pair in pairs if pair not in tests]
    start = chance.randrange(len(pairs))
    return pairs[start:] + pairs[:start], tests


def misaligned(rows: list[Row], chance: random.Random) -> list[Row]:
    share = chance.uniform(0.5, 1)
    return [(row[0], chance.choice(rows)[1], row[2]) if chance.random() < share else row for row in rows]


def careless(rows: list[Row], chance: random.Random) -> list[Row]:
    def typed(text: str) -> str:
        return "".join(
            each for each in unicodedata.normalize("NFD", text.lower()) if not unicodedata.combining(each)
        )

    return [(source, typed(target), domain) for source, target, domain in rows]


def cut_short(rows: list[Row], chance: random.Random) -> list[Row]:
    def start_of(words: list[str]) -> str:
        return " ".join(words[: math.ceil(len(words) * chance.uniform(0.4, 0.9))])

    return [(source, start_of(target.split(" ")), domain) for source, target, domain in rows]


def repeated(earlier: list[Row], count: int, chance: random.Random) -> list[Row]:
    """One in four as it was, and the others with the final full stop added or dropped."""

    def varied(text: str) -> str:
        return text[:-1] if text.endswith(".") else f"{text}."

    start = chance.randrange(max(1, len(earlier) - count))
    again = earlier[start : start + count]
    return [row if chance.random() < 0.25 else (varied(row[0]), varied(row[1]), row[2]) for row in again]


def history(pools: dict[str, list[Pair]], step: int, steps: int, chance: random.Random) -> list[Row]:
    """Each domain has its season. Two stretches are noisy and one is repeated."""
    order = chance.sample(sorted(pools), len(pools))
    peaks = {domain: (place + chance.random()) / len(pools) for place, domain in enumerate(order)}
    *noisy, repeating = chance.sample(range(4, steps - 2, 3), 3)
    spoilers = dict(zip(noisy, chance.sample([misaligned, careless, cut_short], 2), strict=True))
    rows: list[Row] = []
    while (now := len(rows) // step) < steps and any(pools.values()):
        if now == repeating:
            rows += repeated(rows, 3 * step, chance)
            continue
        fresh: list[Row] = []
        while len(fresh) < step * (2 if now in spoilers else 1) and (left := [it for it in pools if pools[it]]):
            weights = [0.12 + math.exp(-(((now / steps - peaks[domain]) / 0.2) ** 2)) for domain in left]
            [domain] = chance.choices(left, weights)
            fresh += [(*pair, domain) for pair in pools[domain][:_BLOCK]]
            del pools[domain][:_BLOCK]
        rows += spoilers[now](fresh, chance) if now in spoilers else fresh
    return rows[: step * steps]


def write(data: Path, out: Path, pair: str, domains: Sequence[str], step: int, steps: int) -> None:
    chance, pools = random.Random(out.name), {}
    (out / "tests").mkdir(parents=True)
    for domain in domains:
        pools[domain], tests = material(data / pair, domain, out.name not in REPORTED, chance)
        (out / "tests" / f"{domain}.tsv").write_text("".join(f"{source}\t{target}\n" for source, target in tests))
    rows = [("source", "target", "domain"), *history(pools, step, steps, chance)]
    (out / "history.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))
    (out / "stream.json").write_text(json.dumps({"pair": pair, "step": step}))
    print(f"{out.name}: {pair}, {len(rows) - 1} pairs in steps of {step}, {', '.join(domains)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--tuning", type=int, default=12)
    asked = parser.parse_args()
    for name, (pair, domains) in REPORTED.items():
        write(asked.data, asked.out / name, pair, domains, _STEP, _STEPS)
    for number in range(asked.tuning):
        chance, pair = random.Random(number), "en-de" if number % 4 == 1 else "en-fr"
        known = sorted(path.name.split(".")[0] for path in (asked.data / pair).glob("*.test.tsv"))
        step, steps = [(200, 22), (200, 22), (120, 26), (200, 22), (400, 14)][number % 5]
        write(asked.data, asked.out / f"tuning-{number}", pair, chance.sample(known, 4), step, steps)


if __name__ == "__main__":
    main()
