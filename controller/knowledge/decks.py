"""The cards that were imported for each system."""

from tunegate.core import Impact, Spec, TunegateError
from tunegate.core.database import Database
from tunegate.fip.cards import Deck


class Decks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, system: str, deck: Deck, *, own: bool) -> bool:
        """`own` is for a study of this system's history. False if the deck was there already."""
        values = system, deck.id, own, deck.model_dump_json()
        query = "INSERT INTO decks VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET own=1 WHERE ?3>own RETURNING 1"
        return bool(self._database.rows(query, *values))

    def remove(self, system: str, id: str) -> None:
        if not self._database.rows("DELETE FROM decks WHERE system=? AND id=? RETURNING 1", system, id):
            raise TunegateError(f"{system} has no imported cards {id!r}. 'tunegate cards list' lists them.", 404)

    def state(self, system: str) -> set[tuple[str, int]]:
        return set(self._database.rows("SELECT id, own FROM decks WHERE system=?", system))

    def all(self, system: str) -> list[tuple[Deck, bool]]:
        rows = self._database.rows("SELECT record, own FROM decks WHERE system=? ORDER BY rowid", system)
        return [(Deck.model_validate_json(record), bool(own)) for record, own in rows]

    def sorted_for(self, spec: Spec) -> tuple[list[Deck], list[Impact]]:
        """The decks that add to the prior, and the rows that count as its own, numbered before its decisions."""
        foreign, rows = [], list[Impact]()
        for deck, own in reversed(self.all(spec.name)):
            if own and deck.is_of(spec):
                shift = min((row.began for row in rows), default=0) - 1 - max(card.decision for card in deck.cards)
                moved = ({"decision": card.decision + shift, "first": card.began + shift} for card in deck.cards)
                rows[:0] = (card.model_copy(update=it) for card, it in zip(deck.cards, moved, strict=True))
            else:
                foreign.append(deck)
        return foreign, rows
