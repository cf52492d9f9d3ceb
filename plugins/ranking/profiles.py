"""Describes each system by its outputs over a whole file, without labels."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from tunegate.plugins.ranking.features import Features
from tunegate.plugins.ranking.segments import Floats, Segment

_SHRINKAGE = 10


def _gaps(features: Features) -> Floats:
    values = np.array([*(features.alone | features.compared).values()]).T
    gaps: Floats = values - values.mean(0)
    return gaps


def profiles(segments: Sequence[Segment], features: Sequence[Features]) -> dict[str, Floats]:
    """How far each system's features lie from its rivals', on average."""
    gaps: defaultdict[str, list[Floats]] = defaultdict(list)
    for segment, each in zip(segments, features, strict=True):
        for system, gap in zip(segment.systems, _gaps(each), strict=True):
            gaps[system].append(gap)
    return {system: np.sum(rows, 0) / (len(rows) + _SHRINKAGE) for system, rows in gaps.items()}


def habits(segments: Sequence[Segment], features: Sequence[Features]) -> dict[str, list[float]]:
    """Profiles as unit vectors in which all features weigh the same."""
    scale = np.vstack([*map(_gaps, features)]).std(0).clip(0.02)
    scaled = {system: profile / scale for system, profile in profiles(segments, features).items()}
    return {system: (each / (np.linalg.norm(each) + 1e-6)).tolist() for system, each in scaled.items()}


def likeness(found: Mapping[str, list[float]], known: Mapping[str, list[float]]) -> tuple[float, float]:
    """The mean cosine of the `found` habits with the known one of the same name, and with the nearest."""
    cosines = np.array([*found.values()]) @ np.array([*known.values()]).T
    same_name = np.array([[name == other for other in known] for name in found])
    return float(cosines[same_name].sum() / len(found)), float(cosines.max(1).mean())
