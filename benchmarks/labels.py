"""The gain from picked labels beside that from random ones, at equal cost in words.

python -m benchmarks.labels FOLDER DOMAIN... --cache DIR [--pair en-fr] [--words 4000] [--seeds 2]

FOLDER holds DOMAIN.train.tsv[.gz] and DOMAIN.test.tsv. A seed draws the traffic and the random labels, and seeds
the fine-tune. The train file's references play the translators. Scores are cached, so a run can be resumed.
"""

import argparse
import hashlib
import json
import random
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sacrebleu.metrics import CHRF

from benchmarks.common import T5, read
from tunegate.core import Example, Job, Settings, Situation
from tunegate.engine import Translator
from tunegate.plugins.finetune.options import FinetuneOptions
from tunegate.plugins.finetune.training import finetune
from tunegate.plugins.labels.picking import pick, words_in
from tunegate.plugins.translation.kind import Translation

Pairs = Sequence[tuple[str, str]]

POOL, TEST_ROWS, RESAMPLES = 3000, 300, 1000
ARMS = (("picked", 0.5), ("picked", 1), ("random", 0.5), ("random", 1), ("random", 2))
METRIC = CHRF()


def bought(pool: Pairs, way: str, words: int, language: str) -> Pairs:
    """The pool is in random order."""
    references = dict(pool)
    if way == "picked":
        return [(source, references[source]) for source in pick(list(references), [], words, language)]
    chosen = []
    for source, reference in pool:
        if 0 < (cost := words_in(source)) <= words:
            chosen.append((source, reference))
            words -= cost
    return chosen


def statistics(base: Translator, labels: Pairs, test: Pairs, seed: int, asked: argparse.Namespace) -> np.ndarray:
    """chrF's counts for each test row, after a fine-tune on the labels if there are any."""
    key = hashlib.sha256(json.dumps([asked.model, labels, test, seed]).encode()).hexdigest()
    if not (path := asked.cache / f"{key[:24]}.json").exists():
        with tempfile.TemporaryDirectory() as folder:
            if labels:
                spec = Translation(Settings()).prepare(asked.pair, {"model": asked.model}, None)
                situation = Situation(spec, "benchmark", [Example(0, "benchmark", *it) for it in labels], [], 600)
                finetune(Job(situation, None, Path(folder), 1, seed, lambda _: None), FinetuneOptions())
            sources, references = zip(*test, strict=True)
            outputs = (base.with_adapter(folder) if labels else base).translate(sources)
        path.write_text(json.dumps(METRIC._extract_corpus_statistics(outputs, [references])))
    return np.array(json.loads(path.read_text()))


def gains(before: np.ndarray, after: np.ndarray, chance: np.random.Generator) -> np.ndarray:
    """By arm: as measured, then for resampled test rows (the same for all arms) and seeds (each arm's own)."""
    seeds, arms, rows, _ = after.shape
    weights = np.vstack([np.ones(rows), chance.multinomial(rows, [1 / rows] * rows, RESAMPLES)])

    def scores(counts: np.ndarray) -> np.ndarray:
        return np.apply_along_axis(METRIC._compute_f_score, -1, weights @ counts)

    shares = chance.multinomial(seeds, [1 / seeds] * seeds, (arms, 1 + RESAMPLES)) / seeds
    shares[:, 0] = 1 / seeds
    return np.einsum("sar,ars->ra", scores(after) - scores(before), shares)


def ratio(gained: np.ndarray, arm: int) -> str:
    """How many times the words random labels need for a picked arm's gain. Nothing is extrapolated."""
    sizes = np.log([share / ARMS[arm][1] for _, share in ARMS[2:]])
    ratios = np.exp([np.interp(each[arm], np.maximum.accumulate(each[2:]), sizes) for each in gained])
    least, most = np.exp(sizes[[0, -1]])
    value, low, high = (
        f"{'≤' if each <= least else '≥' if each >= most else ''}{each:.1f}"
        for each in (ratios[0], *np.percentile(ratios[1:], [5, 95]))
    )
    return f"{value} ({low} to {high})"


def show(name: str, gained: np.ndarray) -> None:
    cells = [f"{each:+.2f}" for each in gained[0]]
    lead = gained[:, :2].mean(axis=1) - gained[:, 2:4].mean(axis=1)
    cells.append("{:+.2f} ({:+.2f} to {:+.2f})".format(lead[0], *np.percentile(lead[1:], [5, 95])))
    print("", name, *cells, ratio(gained, 0), ratio(gained, 1), "", sep=" | ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("domains", nargs="+")
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--pair", default="en-fr")
    parser.add_argument("--model", default=T5)
    parser.add_argument("--words", type=int, default=4000)
    parser.add_argument("--seeds", type=int, default=2)
    asked = parser.parse_args()
    asked.cache.mkdir(parents=True, exist_ok=True)
    source, target = asked.pair.split("-")
    base, gained = Translator.load(asked.model, source, target, threads=1), {}
    for domain in asked.domains:
        train, test = (read(next(asked.folder.glob(f"{domain}.{part}.tsv*"))) for part in ("train", "test"))
        test = random.Random(0).sample(test, min(TEST_ROWS, len(test)))
        before, after = statistics(base, [], test, 0, asked), []
        for seed in range(asked.seeds):
            pool = random.Random(seed).sample(train, min(POOL, len(train)))
            jobs = [bought(pool, way, round(share * asked.words), source) for way, share in ARMS]
            after.append([statistics(base, labels, test, seed, asked) for labels in jobs])
            old, *new = (METRIC._compute_f_score(each.sum(axis=0)) for each in (before, *after[-1]))
            runs = (f"{score - old:+.2f} ({len(labels)} texts)" for score, labels in zip(new, jobs, strict=True))
            print(f"{domain}, seed {seed}, base {old:.1f}:", *runs, flush=True)
        gained[domain] = gains(before, np.array(after), np.random.default_rng(list(domain.encode())))
    heads = [f"{way} {share * asked.words:.0f}" for way, share in ARMS]
    print("", "90% intervals", *heads, "lead at equal cost", "ratio at W/2", "ratio at W", "", sep=" | ")
    for name, each in (*gained.items(), ("mean", np.mean(list(gained.values()), axis=0))):
        show(name, each)


if __name__ == "__main__":
    main()
