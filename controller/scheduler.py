"""Says when the loop runs. All systems share one queue, so one adaptation runs at a time."""

import logging
import time
from collections import defaultdict
from concurrent.futures import wait

from tunegate.controller.loop import run_pass
from tunegate.controller.records import Decision, Trigger
from tunegate.controller.workspace import System, Workspace
from tunegate.core import NOP, TunegateError
from tunegate.core.patience import started

_MOST_SETTLING = 30  # times `settle_seconds`: feedback that never pauses must not hold the loop off

logger = logging.getLogger(__name__)


class Scheduler:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._history = workspace, workspace.knowledge.history
        self._loop = workspace.settings.loop
        first_look = time.monotonic() + self._loop.settle_seconds
        self._next_look = defaultdict[str, float](lambda: first_look)

    def request(self, system: System, tactic: str | None, domain: str | None) -> Decision:
        if tactic not in (None, NOP):
            system.tactics[str(tactic)].take_back()
            if system.spec.served_elsewhere:
                fault = f"{system.spec.name} is served elsewhere. Adapt it there: see 'tunegate systems retrained'."
                raise TunegateError(fault, 409)
        decision = Decision(system=system.spec.name, trigger="request", state="queued", domain=domain)
        if tactic == NOP:
            decision.state, decision.why = "declined", "nop was asked for."
        decision.tactic = tactic or NOP
        self._history.save(decision)
        return decision

    def approve(self, systems: list[str], id: int | None) -> Decision:
        with self._workspace.knowledge.transaction():
            waiting = [each for each in self._history.in_state("awaiting") if each.system in systems]
            waiting = waiting if id is None else [self._history.get(id, systems)]
            if len(waiting) != 1:
                ids = ", ".join(str(decision.id) for decision in waiting)
                raise TunegateError(f"Name one of the decisions {ids}." if ids else "Nothing awaits approval.", 409)
            [decision] = waiting
            if decision.state != "awaiting":
                raise TunegateError(f"Decision {id} does not await approval: it is {decision.state}.", 409)
            decision.state = "queued"
            self._history.save(decision)
        return decision

    def run_what_is_due(self) -> None:
        systems = self._workspace.systems
        while queued := [each for each in self._history.in_state("queued") if each.system in systems]:
            self._run(systems[queued[0].system], queued[0])
        due = [(name, trigger) for name, system in systems.items() if (trigger := self._due(system))]
        if due:
            name, trigger = min(due, key=lambda each: self._next_look[each[0]])
            self._run(systems[name], Decision(system=name, trigger=trigger))

    def _due(self, system: System) -> Trigger | None:
        name, now, arrivals = system.spec.name, time.monotonic(), system.arrivals
        if arrivals and (arrivals.urgent or arrivals.count >= self._loop.feedback_trigger):
            self._next_look[name] = min(now, self._next_look[name])
        if now < self._next_look[name] or system.hangs:
            return None
        # Data often comes in several files or requests, and a test set may be among the last.
        settle = self._loop.settle_seconds
        if arrivals and now - arrivals.last < settle and now - self._next_look[name] < _MOST_SETTLING * settle:
            return None
        return "feedback" if arrivals and arrivals.count else "schedule"

    def _run(self, system: System, decision: Decision) -> None:
        system.arrivals = None
        if system.hangs or not self._ends(system, decision):
            decision.state, decision.error = "failed", system.error
            self._history.save(decision)
        # After an adaptation, another domain or tactic may be waiting for its turn.
        pause = self._loop.settle_seconds if decision.started else self._loop.interval_seconds
        self._next_look[system.spec.name] = time.monotonic() + pause

    def _ends(self, system: System, decision: Decision) -> bool:
        """A pass that shows no sign of life is left to itself, so that the other systems get their turn."""
        patience = self._loop.time_cap_seconds + 2 * self._workspace.settings.plugin_seconds
        passing, activity = started(lambda: run_pass(self._workspace, system, decision)), system.activity
        while not wait([passing], patience).done:
            if system.activity is activity:
                system.stuck, system.error = passing, f"one of its plugins has given no answer for {patience:g} s"
                logger.error("%s is set aside: %s.", system.spec.name, system.error)
                return False
            activity = system.activity
        passing.result()
        return True
