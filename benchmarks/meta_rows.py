"""Measures the rows that M2 learns from, and writes them into the package.

python -m benchmarks.meta_rows FOLDER CACHE

FOLDER holds tables of numbers (*.csv.gz) whose last column is the label. A run that was stopped goes on from CACHE.
"""

import gzip
import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from tunegate.fip.meta.features import describe
from tunegate.fip.meta.forest import new_forest, train, unit_seconds
from tunegate.fip.meta.generic import ROWS_FILE
from tunegate.fip.meta.tables import encode

BLOCK, MOST_ROWS = 200, 5000


def drifting(values: np.ndarray, seed: int) -> np.ndarray:
    """Loosely sorted by one column. Most of these tables are shuffled, and streams are not."""
    random = np.random.default_rng(seed)
    values = random.permutation(values)[:MOST_ROWS]
    ranks = pd.Series(values[:, random.integers(values.shape[1] - 1)]).rank(pct=True).to_numpy()
    return values[np.argsort(ranks + random.normal(scale=0.1, size=len(values)))]


def ahead(values: np.ndarray, end: int) -> float | None:
    """The error on the next block, which is how a live system scores its models."""
    known, following = values[:end], values[end : end + BLOCK]
    if len(following) < BLOCK // 2:
        return None
    predicted = new_forest().fit(known[:, :-1], known[:, -1]).predict(following[:, :-1])
    return float(np.sqrt(np.mean((predicted - following[:, -1]) ** 2)))


def measure(values: np.ndarray) -> list[dict[str, float]]:
    unit_seconds.cache_clear()  # a shared machine's speed wanders
    rows = []
    for end in [*range(BLOCK, len(values), BLOCK), len(values)]:
        table = encode(list(values[:end, :-1].T), [], values[:end, -1])
        error, seconds = train(table)
        outcome = {"error": error, "units": seconds / unit_seconds(), "ahead": ahead(values, end)}
        rows.append(describe(table) | outcome)
    return rows


def main(folder: Path, cache: Path) -> None:
    cache.mkdir(parents=True, exist_ok=True)
    tables = {}
    for number, path in enumerate(sorted(folder.glob("*.csv.gz"))):
        name = path.name.removesuffix(".csv.gz")
        if not (kept := cache / f"{name}.json").exists():
            print(name, flush=True)
            values = pd.read_csv(path).to_numpy(float)
            kept.write_text(json.dumps([measure(values[:MOST_ROWS]), measure(drifting(values, number))]))
        runs = json.loads(kept.read_text(), parse_float=lambda text: float(f"{float(text):.4g}"))
        tables[name] = [[list(row.values()) for row in run] for run in runs]
    text = json.dumps({"columns": list(runs[0][0]), "tables": tables}, separators=(",", ":"))
    (Path(__file__).parents[1] / "fip/meta" / ROWS_FILE).write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
