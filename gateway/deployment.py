"""Runs the gateway as Ray Serve replicas, with the engine inside each."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import ray
from fastapi import FastAPI
from ray import serve

from tunegate.core import Settings
from tunegate.gateway.app import build_app
from tunegate.gateway.loopback import bind_replica_to_loopback
from tunegate.gateway.service import Service

_MOST_ONGOING_REQUESTS = 64
_MOST_QUEUED_REQUESTS = 512


class Gateway:
    def __init__(self, settings: Settings) -> None:
        bind_replica_to_loopback()
        self._service = Service(settings)

    def __serve_build_asgi_app__(self) -> FastAPI:
        return build_app(self._service)

    def __del__(self) -> None:
        self._service.close()


def gpu_share(gpus: float, replicas: int) -> float:
    """Replicas claim half of the GPUs at most: if they took all, a fine-tune would wait for ever."""
    return min(0.5, int(100 * gpus / (2 * replicas)) / 100)


@contextmanager
def deployed(settings: Settings) -> Iterator[None]:
    """Enters once every replica has loaded its models, and leaves once they have finished their requests."""
    logging.getLogger("ray.serve").addFilter(lambda record: record.levelno >= logging.WARNING)
    quiet: Any = {"log_level": logging.WARNING, "enable_access_log": False}
    serve.start(http_options={"host": settings.host, "port": settings.port}, logging_config=quiet)
    deployment = serve.deployment(
        num_replicas=settings.replicas,
        max_ongoing_requests=_MOST_ONGOING_REQUESTS,
        max_queued_requests=_MOST_QUEUED_REQUESTS,
        ray_actor_options={
            "num_cpus": 0,
            "num_gpus": gpu_share(ray.cluster_resources().get("GPU", 0), settings.replicas),
        },
        graceful_shutdown_wait_loop_s=0.2,
        graceful_shutdown_timeout_s=10,
        logging_config=quiet,
    )(serve.ingress()(Gateway))
    serve.run(deployment.bind(settings.model_copy(update={"api_key": None})), name="tunegate")
    try:
        yield
    finally:
        serve.delete("tunegate")
