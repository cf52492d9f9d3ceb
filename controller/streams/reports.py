"""Records that the owner of a system that is served elsewhere has adapted it."""

import tempfile
import time
from contextlib import suppress
from pathlib import Path

from tunegate.controller.guard import SetAside
from tunegate.controller.monitor import Observation
from tunegate.controller.records import Decision
from tunegate.controller.releasing import publish
from tunegate.controller.streams.present import Present
from tunegate.controller.workspace import System, Workspace
from tunegate.core import Impact, TunegateError, Version
from tunegate.core.records import GENERAL, Release


def report(workspace: Workspace, system: System, tactic: str) -> Decision:
    """The new model counts from the first step that it has to itself."""
    spec, knowledge, adapted = system.spec, workspace.knowledge, system.tactics[tactic]
    if not (spec.served_elsewhere and system.stream):
        raise TunegateError(f"{spec.name} is served here. 'tunegate adapt --tactic {tactic}' adapts it.", 409)
    with system.passing:
        seen = Observation(workspace, system)
        present, name = Present(seen), knowledge.inventory.next_version(spec.name)
        assert seen.timeline
        step, features = seen.timeline.now + 1, None
        with suppress(SetAside):
            features = None if present.lack else present.root | (present.promised_by(adapted) or {})
        system.activity = None
        why = f"Its owner reported {tactic}. Quality counts as {name}'s from step {step} on."
        decision = Decision(
            system=spec.name, trigger="request", state="reported", tactic=tactic, domain=GENERAL, why=why
        )
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "reported").write_text(f"{time.time()}\n")
            workspace.store.put_version(spec.name, name, Path(folder))
        with knowledge.transaction():
            id = knowledge.history.save(decision)
            lineage = {"parent": present.serving, "tactic": tactic, "decision": id, "recipe": {}}
            knowledge.inventory.add_version(spec, Version(**lineage, name=name, domain=GENERAL, first_step=step))
            knowledge.inventory.add_release(
                spec, Release(number=0, default=name, reason=f"decision {id} reported {name}")
            )
            knowledge.examples.mark_tried(spec, seen.situations[GENERAL].new, id, harmful=False)
            rows: list[Impact] = [present.row(id, tactic, features | {"step": step})] if features else []
            knowledge.history.add_impacts(spec, rows)
    publish(workspace, system)
    return decision
