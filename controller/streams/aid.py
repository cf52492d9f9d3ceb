"""A live stream's AID: each decision's root, with the quality that followed as far as labels have come."""

import itertools

from tunegate.controller.streams.roots import Track
from tunegate.controller.workspace import System, Workspace
from tunegate.core import NOP, Impact

LONGEST_LOOK_AHEAD = 10
_MOST_ROWS = 300


def following(track: Track, step: int) -> list[dict[str, float]]:
    steps = itertools.takewhile(track.__contains__, range(step, step + LONGEST_LOOK_AHEAD))
    return [dict(track[each]) for each in steps]


def own_rows(workspace: Workspace, system: System) -> list[tuple[Impact, str | None]]:
    """Each with the version that it made."""
    knowledge, spec = workspace.knowledge, system.spec
    made = {version.decision: version.name for version in knowledge.inventory.versions(spec)}
    rows = knowledge.history.impacts(spec, most=_MOST_ROWS)
    return [(row, None if row.tactic == NOP else made.get(row.decision)) for row in rows]


def with_outcomes(workspace: Workspace, system: System) -> list[Impact]:
    tracks = workspace.knowledge.steps.tracks(system.spec)

    def filled(row: Impact, version: str | None) -> Impact:
        waiting, adapted = (
            following(tracks.get(it or "", {}), int(row.features["step"])) for it in (row.parent, version)
        )
        return row.model_copy(update={"waiting": waiting, "adapted": adapted})

    return [filled(*each) for each in own_rows(workspace, system)]


def all_rows(workspace: Workspace, system: System) -> list[Impact]:
    """Those of imported cards first."""
    cards = [card for deck, _ in workspace.knowledge.decks.all(system.spec.name) for card in deck.cards]
    return [*cards, *with_outcomes(workspace, system)]
