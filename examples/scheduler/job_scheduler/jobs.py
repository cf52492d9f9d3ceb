"""The environment: jobs of two types, and how long each takes on two platforms."""

import random
from typing import Any

PLATFORMS = ("cpu", "gpu")
TRAITS = ("parallel", "memory")

# Table 3.1: the latencies and their chances, on the platform that suits a job and on the other.
PLATFORM_MATTERS = {3: 0.6, 5: 0.3, 7: 0.1}, {6: 0.2, 8: 0.3, 10: 0.5}
PLATFORMS_ALIKE = {3: 0.15, 5: 0.7, 7: 0.15}, {3: 0.15, 5: 0.7, 7: 0.15}

# By type, the trait above which the GPU suits a job. The first model is right on 95% of type 1 and 50% of type 2.
_SUITS_THE_GPU = {1: ("parallel", 0.55), 2: ("memory", 0.5)}


def finished_jobs(
    count: int, unfamiliar: float, latencies: tuple[dict[int, float], ...] = PLATFORM_MATTERS, seed: int = 0
) -> list[dict[str, Any]]:
    """Rows for `/labels`. `unfamiliar` is the share of type 2."""
    chance, rows = random.Random(seed), []
    for _ in range(count):
        type = 2 if chance.random() < unfamiliar else 1
        traits = {trait: round(chance.random(), 6) for trait in TRAITS}
        trait, cut = _SUITS_THE_GPU[type]
        suited, other = (chance.choices([*table], [*table.values()])[0] for table in latencies)
        label = {"cpu": other, "gpu": suited} if traits[trait] > cut else {"cpu": suited, "gpu": other}
        rows.append({"input": {"type": type, **traits}, "label": label})
    return rows
