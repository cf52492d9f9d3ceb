"""How much of the adapters' gain is kept when requests name no domain.

python -m benchmarks.routing DATA/en-fr CACHE [--tuning]

Each domain's train file gives 1,000 pairs to its adapter and to the router, and 150 others to the gate. The report
is on the test files, or with --tuning on the gate's rows. CACHE keeps adapters and model outputs.
"""

import argparse
import json
import random
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.common import T5, read, train
from tunegate.controller.gate import ALPHA, gain_bounds
from tunegate.core import BASE, Example
from tunegate.engine import Translator
from tunegate.engine.codec import Ranking, Tokens
from tunegate.engine.routing import Router
from tunegate.plugins.overlap_metrics import Overlap

TRAINED, GATED, TESTED = 1000, 150, 300
CHRF = Overlap("chrf", "CHRF")
Pairs = Sequence[tuple[str, str]]


class Remembering:
    """A generator that is asked nothing twice, so runs resume and differ only in what is around the model."""

    def __init__(self, translator: Translator, path: Path) -> None:
        self._generator, self._path = translator._generator, path
        self._known = json.loads(path.read_text()) if path.exists() else {}

    def submit(self, sources: Sequence[Tokens], beam_size: int) -> Future[list[Ranking]]:
        keys = [f"{beam_size}{list(source)}" for source in sources]
        if new := {key: source for key, source in zip(keys, sources, strict=True) if key not in self._known}:
            self._known.update(zip(new, self._generator.submit([*new.values()], beam_size).result(), strict=True))
            self._path.with_suffix(".part").write_text(json.dumps(self._known))
            self._path.with_suffix(".part").replace(self._path)
        result = Future[list[Ranking]]()
        result.set_result([self._known[key] for key in keys])
        return result


def remembering(translator: Translator, path: Path) -> Translator:
    path.parent.mkdir(parents=True, exist_ok=True)
    return replace(translator, _generator=Remembering(translator, path))


def shuffled(path: Path) -> Pairs:
    """In blocks of ten, as most test files were drawn, so that neighbours stay on one side of a split."""
    rows = read(path)
    blocks = [rows[start : start + 10] for start in range(0, len(rows), 10)]
    random.Random(0).shuffle(blocks)
    return [row for block in blocks for row in block]


def statistics(outputs: Sequence[str], pairs: Pairs) -> NDArray[np.float64]:
    return CHRF.statistics(outputs, [Example(0, "benchmark", *pair) for pair in pairs])


def served(versions: Mapping[str, Translator], pairs: Pairs, chosen: Sequence[str]) -> NDArray[np.float64]:
    outputs: dict[int, str] = {}
    for version in sorted(set(chosen)):
        rows = [row for row, each in enumerate(chosen) if each == version]
        outputs.update(zip(rows, versions[version].translate([pairs[row][0] for row in rows]), strict=True))
    return statistics([outputs[row] for row in range(len(pairs))], pairs)


def report(name: str, base: NDArray[np.float64], perfect: NDArray[np.float64], routed: NDArray[np.float64]) -> None:
    before, best, after = (CHRF.score(each.sum(axis=0)) for each in (base, perfect, routed))
    kept = f"{(after - before) / (best - before):.1%}" if best != before else ""
    low, high = gain_bounds(CHRF, routed, base, ALPHA)
    print(f"| {name} | {before:.2f} | {best:.2f} | {after:.2f} | {kept} | {low:+.2f} to {high:+.2f} |", flush=True)


def report_quality(
    versions: Mapping[str, Translator], gate: Mapping[str, Pairs], tests: Mapping[str, Pairs], router: Router
) -> None:
    release: dict[str | None, str] = {None: BASE}
    for domain, pairs in gate.items():
        adapted, base = (served(versions, pairs, [version] * len(pairs)) for version in (domain, BASE))
        low, _ = gain_bounds(CHRF, adapted, base, ALPHA / len(gate))
        release[domain] = domain if low > 0 else BASE
        print(f"gate: {domain} gains at least {low:+.2f}, and gets {release[domain]}", flush=True)
    print("| Domain | Base | Perfect routing | Routed | Gain kept | Routed less base |")
    found = []
    for domain, pairs in tests.items():
        routes = [None] * len(pairs), [domain] * len(pairs), [router.route(source) for source, _ in pairs]
        found.append([served(versions, pairs, [release[each] for each in side]) for side in routes])
        report(domain, *found[-1])
    pooled = [np.concatenate(side) for side in zip(*found, strict=True)]
    report("all rows", *pooled)
    chance, size = np.random.default_rng(0), len(pooled[0])
    draws = (np.bincount(chance.integers(size, size=size), minlength=size) for _ in range(1000))
    base, perfect, routed = np.array([[CHRF.score(draw @ side) for side in pooled] for draw in draws]).T
    print("gain kept, 5th and 95th percentile:", np.quantile((routed - base) / (perfect - base), [0.05, 0.95]))
    base, perfect, routed = np.mean([[CHRF.score(side.sum(axis=0)) for side in each] for each in found], axis=0)
    kept = (routed - base) / (perfect - base)
    print(f"| mean of domains | {base:.2f} | {perfect:.2f} | {routed:.2f} | {kept:.1%} | |")


def report_routes(known: Mapping[str, Sequence[str]], tests: Mapping[str, Pairs], router: Router) -> None:
    print(f"usual_unknown {router.usual_unknown:.1%}, {len(router.to_bytes()):,} bytes")
    print("| Domain | Right | Right, ten rows a request | Unknown | Unknown when left out |")
    shares = []
    for domain, pairs in tests.items():
        texts = [source for source, _ in pairs]
        others = Router.train({name: each for name, each in known.items() if name != domain})
        alone, left_out = ([*map(each.route, texts)] for each in (router, others))
        in_tens = [
            each for start in range(0, len(texts), 10) for each in router.route_all(texts[start : start + 10])
        ]
        counts = alone.count(domain), in_tens.count(domain), alone.count(None), left_out.count(None)
        shares.append(np.array(counts) / len(texts))
        print(f"| {domain} |", *(f"{share:.1%} |" for share in shares[-1]))
    print("| mean |", *(f"{share:.1%} |" for share in np.mean(shares, axis=0)))


def report_times(domains: Mapping[str, Sequence[str]], texts: Sequence[str]) -> None:
    started = time.process_time()
    router = Router.train(domains)
    print(f"{len(domains)} domains: {time.process_time() - started:.1f} s to train, {len(router.to_bytes()):,} B")
    long = [" ".join([*texts[start:], *texts])[:10_000] for start in range(len(texts))]
    for name, some in (("test rows", texts), ("10,000 characters", long)):
        times = []
        for text in some:
            started = time.thread_time()
            router.route(text)
            times.append(time.thread_time() - started)
        print(f"  {name}: median {np.median(times) * 1e6:.0f} µs, p99 {np.quantile(times, 0.99) * 1e6:.0f} µs")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--tuning", action="store_true")
    asked = parser.parse_args()
    rows = {path.name.partition(".")[0]: shuffled(path) for path in sorted(asked.data.glob("*.train.tsv*"))}
    base = Translator.load(T5, "en", "fr", threads=1)
    versions = {BASE: remembering(base, asked.cache / "outputs" / "en-fr.json")}
    for domain, pairs in rows.items():
        if not (folder := asked.cache / "adapters" / domain).exists():
            folder.with_suffix(".part").mkdir(parents=True, exist_ok=True)
            train(T5, pairs[:TRAINED], folder.with_suffix(".part"), epochs=1).rename(folder)
        versions[domain] = remembering(base.with_adapter(folder), asked.cache / "outputs" / f"{domain}.json")
    known = {domain: [source for source, _ in pairs[:TRAINED]] for domain, pairs in rows.items()}
    gate = {domain: pairs[TRAINED : TRAINED + GATED] for domain, pairs in rows.items()}
    tests = gate if asked.tuning else {domain: read(asked.data / f"{domain}.test.tsv")[:TESTED] for domain in rows}
    router = Router.train(known)
    report_quality(versions, gate, tests, router)
    report_routes(known, tests, router)
    texts, everything = ([source for pairs in side.values() for source, _ in pairs] for side in (tests, rows))
    report_times(known, texts)
    report_times({str(number): everything[number * 100 :][:5000] for number in range(200)}, texts)


if __name__ == "__main__":
    main()
