"""Runs a backfill's tasks on Ray."""

from collections.abc import Callable, Sequence
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from tunegate.controller.study.backfill import Task, run
from tunegate.controller.study.bench import work
from tunegate.controller.study.folder import Study
from tunegate.core import Settings, TunegateError
from tunegate.core.errors import describe


def run_on_ray(
    study: Study,
    tasks: Sequence[Task],
    settings: Settings,
    workers: int,
    threads: int,
    report: Callable[[Task], None],
) -> None:
    share = min(1, int(100 * ray.cluster_resources().get("GPU", 0) / workers) / 100)
    # Unless told otherwise, Ray ends a GPU's worker after each task, and its models with it.
    remote: Any = ray.remote(num_cpus=0, num_gpus=share, max_retries=0, max_calls=0)(work)
    shared = study.path.resolve(), settings.model_dump_json(), threads
    try:
        run(tasks, lambda task: remote.remote(*shared, *task.call).future(), workers, report)
    except RayError as error:
        cause = (
            describe(error.cause) if isinstance(error, RayTaskError) else f"a worker died ({type(error).__name__})"
        )
        raise TunegateError(f"The backfill stopped: {cause}. What is done is kept for its next run.") from None
