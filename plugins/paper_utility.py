"""FLEXICO's utility (section IV): a price for adapting, for regretting it and for missing a gain."""

from collections.abc import Mapping

from pydantic import Field, NonNegativeFloat

from tunegate.core import Gain, Section, Settings, Terms, Utility, hookimpl


class Prices(Section):
    cost: NonNegativeFloat = 1.0
    regret: NonNegativeFloat = 2.0
    missed_opportunity: NonNegativeFloat = 2.0
    threshold: NonNegativeFloat = 0.5
    metrics: list[str] = Field(default_factory=list)
    """Those that count. With none named, the system's first."""
    by_the_point: bool = False
    """As in section VI-E: regret is for each point short of the threshold, and a miss for each point of gain."""


class PaperUtility:
    name = "paper"

    def __init__(self, prices: Prices) -> None:
        self._prices = prices

    def prices(self) -> Mapping[str, float]:
        return self._prices.model_dump(exclude={"metrics", "by_the_point"})

    def price(self, terms: Terms) -> float:
        return self._prices.cost * terms.price + terms.fee

    def acting(self, price: float, gain: Gain) -> float:
        shortfalls = [
            self._prices.threshold - each for each in self._counted(gain) if each <= self._prices.threshold
        ]
        return price + self._prices.regret * self._amount(shortfalls)

    def missing(self, gain: Gain) -> float:
        missed = [each for each in self._counted(gain) if each > self._prices.threshold]
        return self._prices.missed_opportunity * self._amount(missed)

    def running(self, step: int, gained: Gain) -> float:
        return 0.0

    def _counted(self, gain: Gain) -> list[float]:
        return [gain[metric] for metric in gain if metric in self._prices.metrics] or list(gain.values())[:1]

    def _amount(self, points: list[float]) -> float:
        return sum(points) if self._prices.by_the_point else len(points)


@hookimpl
def utilities(settings: Settings) -> list[Utility]:
    return [PaperUtility(settings.section(PaperUtility.name, Prices))]
