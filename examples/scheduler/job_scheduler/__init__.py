"""A job scheduler as a kind of system, with its tactic, its metric and its utility."""

from job_scheduler.kind import Scheduler
from job_scheduler.model import Relearn
from job_scheduler.reward import Reward, Throughput
from tunegate.core import Metric, SystemKind, Tactic, Utility, hookimpl


@hookimpl
def system_kinds() -> list[SystemKind]:
    return [Scheduler()]


@hookimpl
def tactics() -> list[Tactic]:
    return [Relearn()]


@hookimpl
def metrics() -> list[Metric]:
    return [Throughput()]


@hookimpl
def utilities() -> list[Utility]:
    return [Reward()]
