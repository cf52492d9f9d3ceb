"""Execute: runs a tactic in a Ray task that yields to serving."""

import os
import tempfile
import time
from pathlib import Path

import ray
from ray.exceptions import RayError, RayTaskError

from tunegate.controller.workspace import Activity, System, Workspace
from tunegate.core import Job, Recipe, Start, Tactic, TunegateError
from tunegate.core.artifacts import ArtifactStore
from tunegate.core.errors import describe
from tunegate.core.snapshot import say_adapting, version_folder

_NICENESS = 10
_GPU_SHARE = 0.25
_REPORT_SECONDS = 0.5
_PROGRESS = "progress.json"


def yield_to_serving() -> None:
    """Lets this process have only the cores that serving leaves. Call it before PyTorch is imported."""
    os.nice(_NICENESS)
    # By default OpenMP threads spin while they wait, and would take the core from the one they wait for.
    os.environ["OMP_WAIT_POLICY"] = "PASSIVE"


def execute(
    workspace: Workspace,
    system: System,
    tactic: Tactic,
    start: Start,
    version: str,
    seed: int,
) -> Recipe:
    """Leaves the candidate in the artifact store as `version`."""
    store, situation = workspace.store, start.situation
    system.activity = Activity(doing=f"{tactic.name} on {situation.domain}", done=0)
    store.write(_PROGRESS, system.activity)
    task = ray.remote(
        num_cpus=0,
        num_gpus=_GPU_SHARE if ray.cluster_resources().get("GPU") else 0,
        max_retries=0,
        max_calls=1,  # a worker cannot regain its priority, and its memory is best given back
    )(_work)
    result = task.remote(store, tactic, start, version, workspace.threads, seed, system.activity)
    grace = 2 * workspace.settings.plugin_seconds  # to start a worker, and to save
    deadline = time.monotonic() + situation.time_cap_seconds + grace
    while not ray.wait([result], timeout=_REPORT_SECONDS)[0]:
        say_adapting(store)
        system.activity = store.read(_PROGRESS, Activity)
        try:
            system.go_on()
            if time.monotonic() > deadline:
                raise TunegateError(f"{tactic.name} overran its time cap and was stopped")
        except TunegateError:
            ray.cancel(result, force=True)
            ray.wait([result], timeout=grace)  # until then it could still write its version
            raise
    try:
        recipe: Recipe = ray.get(result)
    except RayTaskError as error:
        raise TunegateError(f"{tactic.name} failed: {describe(error.cause)}") from None
    except RayError as error:
        raise TunegateError(f"the process running {tactic.name} died ({type(error).__name__})") from None
    return recipe


def _work(
    store: ArtifactStore,
    tactic: Tactic,
    start: Start,
    version: str,
    threads: int,
    seed: int,
    activity: Activity,
) -> Recipe:
    yield_to_serving()
    reported = 0.0

    def report(done: float) -> None:
        nonlocal reported
        if time.monotonic() - reported > _REPORT_SECONDS:
            reported = time.monotonic()
            store.write(_PROGRESS, Activity(doing=activity.doing, done=done), durable=False)

    name = start.situation.spec.name
    with version_folder(store, name, start.parent) as folder, tempfile.TemporaryDirectory() as output:
        recipe = tactic.execute(Job(start.situation, folder, Path(output), threads, seed, report, start.note))
        store.put_version(name, version, Path(output))
    return recipe
