"""FLEXICO's utility (section IV): a price for adapting, for regretting it and for missing a gain."""

from collections.abc import Mapping

from pydantic import Field, NonNegativeFloat

from tunegate.core import Gain, Section, Settings, Utility, hookimpl


class Prices(Section):
    cost: NonNegativeFloat = 1.0
    regret: NonNegativeFloat = 2.0
    missed_opportunity: NonNegativeFloat = 2.0
    threshold: NonNegativeFloat = 0.5
    metrics: list[str] = Field(default_factory=list)
    """Those that count. With none named, the system's first."""


class PaperUtility:
    name = "paper"

    def __init__(self, prices: Prices) -> None:
        self._prices = prices

    def prices(self) -> Mapping[str, float]:
        return self._prices.model_dump(exclude={"metrics"})

    def acting(self, price: float, gain: Gain) -> float:
        return self._prices.cost * price + self._prices.regret * self._paid(gain).count(False)

    def missing(self, gain: Gain) -> float:
        return self._prices.missed_opportunity * self._paid(gain).count(True)

    def running(self, step: int, gained: Gain) -> float:
        return 0.0

    def _paid(self, gain: Gain) -> list[bool]:
        counted = [metric for metric in gain if metric in self._prices.metrics] or list(gain)[:1]
        return [gain[metric] > self._prices.threshold for metric in counted]


@hookimpl
def utilities(settings: Settings) -> list[Utility]:
    return [PaperUtility(settings.section(PaperUtility.name, Prices))]
