"""A ranker's folder: `ranker.json` and `arrays.npz`. Words appear only as hashes."""

import json
import zlib
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from tunegate.core import Metric, TunegateError
from tunegate.plugins.ranking.domain import Domain
from tunegate.plugins.ranking.features import Extractor
from tunegate.plugins.ranking.linear import Linear
from tunegate.plugins.ranking.neural import Embedder
from tunegate.plugins.ranking.training import Models

_FORMAT = 1
"""Weights go by the features' names, so this rises when a feature changes its name or its meaning."""


def save(folder: Path, extractor: Extractor, models: Models) -> None:
    record = {
        "format": _FORMAT,
        "embedder": extractor.embedder and asdict(extractor.embedder),
        "comet": extractor.comet and extractor.comet.signature,
        "domain": extractor.domain is not None,
        "habits": models.habits,
        "bounds": models.bounds,
        "usual_length": models.usual_length,
        "quality": {"weights": models.quality.weights, "bias": models.quality.bias},
        "orders": {view: {"weights": each.weights, "bias": each.bias} for view, each in models.orders.items()},
    }
    arrays = extractor.domain.arrays() if extractor.domain else {}
    arrays |= {f"{view}_words": each.words for view, each in models.orders.items()}
    folder.mkdir(parents=True, exist_ok=True)
    # Removed first and written last, so that an interrupted save never mixes two rankers.
    (folder / "ranker.json").unlink(missing_ok=True)
    np.savez_compressed(folder / "arrays.npz", allow_pickle=False, **arrays)
    (folder / "ranker.json").write_text(json.dumps(record, indent=1))


def load(folder: Path, comet: Callable[[], Metric] | None) -> tuple[Extractor, Models]:
    if not (folder / "ranker.json").is_file():
        raise TunegateError(f"{folder} holds no ranker. Make one with `tunegate rank train`.")
    try:
        record = json.loads((folder / "ranker.json").read_bytes())
        if record["format"] != _FORMAT:
            raise TunegateError(f"The ranker in {folder} is from another version of tunegate. Train it again.")
        with (folder / "arrays.npz").open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            domain = Domain.of(arrays) if record["domain"] else None
            orders = {
                view: Linear(**each, words=arrays[f"{view}_words"]) for view, each in record["orders"].items()
            }
        low, high = record["bounds"]
        models = Models(orders, Linear(**record["quality"]), (low, high), record["usual_length"], record["habits"])
        embedder, signature = record["embedder"] and Embedder(**record["embedder"]), record["comet"]
    except (OSError, EOFError, ValueError, KeyError, TypeError, BadZipFile, zlib.error):
        raise TunegateError(f"The ranker in {folder} is damaged. Train it again.") from None
    return Extractor(domain, embedder, _same_comet(folder, signature, comet) if signature else None), models


def _same_comet(folder: Path, signature: str, comet: Callable[[], Metric] | None) -> Metric:
    metric = comet() if comet else None
    # A model that is yet to be fetched cannot tell its revision.
    if not metric or not signature.startswith(metric.signature.partition("not fetched")[0]):
        raise TunegateError(f"The ranker in {folder} needs {signature}. Configure that, or train it again.")
    return metric
