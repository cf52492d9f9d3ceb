"""Invented FID rows."""

import random

from tunegate.core import Impact, Spec
from tunegate.fip.cards import Deck

SPEC = Spec(name="en-fr", kind="translation", base="weights")


def impact(run, gain, size=100, domain="chat", trained="chat", **features):
    return Impact(
        decision=run,
        tactic="finetune",
        parent="base",
        recipe={},
        trained_domain=trained,
        domain=domain,
        features={"count.new": size, "own_domain": domain == trained, **features},
        gains={"chrf": gain},
        margin=1,
        promoted=gain > 1,
    )


def deck(seed):
    """Gains, and their noise, grow with the data."""
    chance = random.Random(seed)
    sizes = [chance.uniform(100, 2000) for _ in range(80)]
    cards = [impact(run, size / 300 * chance.gauss(1, 0.15), size) for run, size in enumerate(sizes)]
    return Deck(kind=SPEC.kind, base=SPEC.base, cards=cards)
