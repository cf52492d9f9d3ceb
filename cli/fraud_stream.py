"""Simulated card transactions, for the demo. No real one is among them."""

import csv
import io
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import Any

import numpy as np

WEEK_SECONDS = 7 * 24 * 3600
_START = datetime(2026, 1, 5, tzinfo=UTC).timestamp()
_USUAL_AMOUNTS = {
    "groceries": 40,
    "fuel": 50,
    "dining": 30,
    "pharmacy": 20,
    "clothing": 60,
    "electronics": 120,
    "travel": 200,
    "gift cards": 35,
}
MERCHANTS = tuple(_USUAL_AMOUNTS)
_FRAUD_RATE = 0.03
_FRAUDS_A_CARD = 4


def transactions(schedule: Sequence[Collection[str]], rows_a_week: int = 3000, seed: int = 0) -> list[list[Any]]:
    """For each week of the schedule, which names the merchants that fraud then uses, its rows in time order."""
    chance = np.random.default_rng(seed)
    return [_week(number, merchants, rows_a_week, chance) for number, merchants in enumerate(schedule)]


def _week(number: int, targets: Collection[str], size: int, chance: np.random.Generator) -> list[dict[str, Any]]:
    honest = chance.poisson(size * (1 + 0.15 * np.sin(number / 4)))
    cards = chance.poisson(size * _FRAUD_RATE / _FRAUDS_A_CARD)
    fraud = np.r_[np.zeros(honest, bool), np.ones(cards * _FRAUDS_A_CARD, bool)]

    def mixed(usual: np.ndarray, of_each_card: np.ndarray) -> np.ndarray:
        return np.concatenate([usual, np.repeat(of_each_card, _FRAUDS_A_CARD)])

    merchant = mixed(chance.choice(MERCHANTS, honest), chance.choice(sorted(targets), cards))
    hour = mixed(chance.normal(14, 4.5, honest), chance.normal(1, 3, cards)) + chance.normal(0, 0.5, len(fraud))
    day = mixed(chance.integers(7, size=honest), chance.integers(7, size=cards))
    amount = np.array([*map(_USUAL_AMOUNTS.get, merchant)]) * chance.lognormal(1.5 * fraud, 0.6 - 0.25 * fraud)
    distance = mixed(chance.lognormal(2, 1, honest), chance.lognormal(3.2, 1, cards))
    seconds = _START + number * WEEK_SECONDS + (day * 24 + hour % 24) * 3600
    return [
        {
            "time": datetime.fromtimestamp(round(seconds[place]), UTC).isoformat(),
            "merchant": str(merchant[place]),
            "amount": round(float(amount[place]), 2),
            "hour": int(hour[place] % 24),
            "km_from_home": None if chance.random() < 0.05 else round(float(distance[place]), 1),
            "fraud": int(fraud[place]),
        }
        for place in np.argsort(seconds)
    ]


def as_csv(rows: list[dict[str, Any]]) -> str:
    writer = csv.DictWriter(text := io.StringIO(), rows[0], lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
