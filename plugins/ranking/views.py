"""What a model sees of a table: each segment alone, with the rest of the file, or with the systems' names."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from tunegate.plugins.ranking.features import Features
from tunegate.plugins.ranking.linear import Rows
from tunegate.plugins.ranking.profiles import profiles
from tunegate.plugins.ranking.segments import Columns, Floats, Segment

View = Literal["segment", "file", "names"]

_TRAITS = ("chrF agreement", "log probability", "length ratio", "source covered")


def rows_of(
    view: View, segments: Sequence[Segment], features: Sequence[Features], usual_length: float
) -> list[Rows]:
    by_system = profiles(segments, features) if view == "file" else {}
    rows = []
    for segment, each in zip(segments, features, strict=True):
        columns = each.alone | each.compared
        if view == "file":
            columns |= _file_columns(each, np.array([by_system[system] for system in segment.systems]))
        elif view == "names":
            columns |= _name_columns(each, segment.systems)
        # What marks a good translation differs between a short phrase and a long sentence.
        length = (each.alone["source length"] - usual_length).clip(-2, 2)
        columns |= {f"{name} by length": values * length for name, values in columns.items()}
        rows.append(Rows(columns, each.words))
    return rows


def _file_columns(features: Features, averages: Floats) -> Columns:
    means = dict(zip(features.alone | features.compared, averages.T, strict=True))
    columns = {f"system's {name}": values for name, values in means.items()}
    for trait in filter(means.__contains__, _TRAITS):
        standing = (means[trait] - means[trait].mean()) / (means[trait].std() + 1e-6)
        columns[f"agreement with systems high in {trait}"] = features.chrf @ standing / len(standing)
    return columns


def _name_columns(features: Features, systems: Sequence[str]) -> Columns:
    # Centred, so that a system missing from a segment counts as an average one.
    agreement = features.chrf - features.chrf.mean(1, keepdims=True)
    columns = {f"is {system!r}": own for system, own in zip(systems, np.eye(len(systems)), strict=True)}
    return columns | {f"agrees with {system!r}": each for system, each in zip(systems, agreement.T, strict=True)}
