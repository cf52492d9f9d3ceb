"""Routes for adaptation cards."""

from typing import Any

from fastapi import APIRouter

from tunegate.controller.api.callers import Named
from tunegate.controller.cases import shipped_decks
from tunegate.controller.streams.aid import with_outcomes
from tunegate.controller.workspace import Workspace
from tunegate.core import TunegateError
from tunegate.fip.cards import MOST_CARDS, Deck, Pack, deal
from tunegate.fip.impacts import count_runs


def routes(workspace: Workspace) -> APIRouter:
    router, knowledge = APIRouter(), workspace.knowledge

    @router.get("/cards")
    def listing(system: Named) -> dict[str, Any]:
        shipped = shipped_decks(workspace.registry, workspace.settings)
        decks = [(deck, "shipped") for deck in shipped if deck.kind == system.spec.kind]
        decks += [(deck, "study" if own else "file") for deck, own in knowledge.decks.all(system.spec.name)]
        return {
            "decks": [
                {
                    "id": it.id,
                    "origin": origin,
                    "base": it.base,
                    "cards": len(it.cards),
                    "runs": count_runs(it.cards),
                }
                for it, origin in decks
            ]
        }

    @router.get("/cards/own")
    def export(system: Named, keep_domains: bool = False) -> Deck:
        _, seeded = knowledge.decks.sorted_for(system.spec)
        own = with_outcomes(workspace, system) if system.stream else knowledge.history.impacts(system.spec)
        return deal(system.spec, [*seeded, *own], keep_domains=keep_domains)

    @router.post("/cards")
    def add(system: Named, pack: Pack, own: bool = False) -> dict[str, int]:
        name, counts = system.spec.name, {"imported": 0, "skipped": 0}
        for kind in {deck.kind for deck in pack.decks} - {system.spec.kind}:
            raise TunegateError(
                f"These cards are for {kind[:80]!r} systems, and {name} is a {system.spec.kind} one."
            )
        with knowledge.transaction():
            for deck in pack.decks:
                counts["imported" if knowledge.decks.add(name, deck, own=own) else "skipped"] += len(deck.cards)
            if sum(len(deck.cards) for deck, _ in knowledge.decks.all(name)) > MOST_CARDS:
                raise TunegateError(
                    f"A system takes at most {MOST_CARDS:,} cards. See 'tunegate cards remove'.", 413
                )
        system.note_arrival(0, urgent=bool(counts["imported"]))
        return counts

    @router.post("/cards/remove")
    def remove(system: Named, id: str) -> dict[str, str]:
        knowledge.decks.remove(system.spec.name, id)
        return {"removed": id}

    return router
