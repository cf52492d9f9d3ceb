"""Fits the prior to the cards that bear on a system."""

from collections.abc import Sequence
from functools import lru_cache

from tunegate.core import Impact, Spec
from tunegate.fip.cards import Deck
from tunegate.fip.feature_sets import FeatureSet
from tunegate.fip.impacts import count_runs
from tunegate.fip.predictors import Background
from tunegate.fip.prior import LEAST_RUNS, Prior


class Library:
    """The decks of one kind of system, less any cards that involve a domain."""

    def __init__(self, decks: Sequence[Deck], spec: Spec, tactic: str, without: str | None = None) -> None:
        self._decks = tuple(dict.fromkeys(deck for deck in decks if deck.kind == spec.kind))
        involved = any(without in (it.domain, it.trained_domain) for deck in self._decks for it in deck.cards)
        self._spec, self._tactic, self._without = spec, tactic, without if involved else None

    def knows(self, metric: str) -> bool:
        return sum(map(count_runs, _cards(self._decks, self._tactic, metric, self._without))) >= LEAST_RUNS

    def background(self, metric: str, chosen: FeatureSet) -> Background | None:
        if not self.knows(metric):
            return None
        prior = _prior(self._decks, self._tactic, metric, self._without, chosen)
        alike = [deck for deck in self._decks if deck.is_of(self._spec)]
        return Background(prior, sum(map(count_runs, _cards(alike, self._tactic, metric, None))) >= LEAST_RUNS)


def _cards(decks: Sequence[Deck], tactic: str, metric: str, without: str | None) -> list[list[Impact]]:
    def bears(card: Impact) -> bool:
        return card.tactic == tactic and metric in card.gains and without not in (card.domain, card.trained_domain)

    return [cards for deck in decks if (cards := [*filter(bears, deck.cards)])]


@lru_cache(maxsize=16)
def _prior(decks: tuple[Deck, ...], tactic: str, metric: str, without: str | None, chosen: FeatureSet) -> Prior:
    return Prior(_cards(decks, tactic, metric, without), metric, chosen)
