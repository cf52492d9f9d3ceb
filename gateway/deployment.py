"""Runs the gateway as Ray Serve replicas, with the engine inside each."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import ray
from fastapi import FastAPI
from ray import serve
from ray.serve._private.constants import RAY_SERVE_ENABLE_DIRECT_INGRESS
from ray.serve.config import BackpressureConfig

from tunegate.core import Settings
from tunegate.gateway.admission import MOST_REQUESTS
from tunegate.gateway.app import build_app
from tunegate.gateway.service import Service
from tunegate.gateway.sockets import bind_direct_ingress, bind_replica_to_loopback

# A replica refuses what it cannot take. The limits in Ray lie beyond its own, for when it does not even do that.
_MOST_ONGOING_REQUESTS = 2 * MOST_REQUESTS
_MOST_QUEUED_REQUESTS = MOST_REQUESTS


class Gateway:
    def __init__(self, settings: Settings) -> None:
        bind_replica_to_loopback()
        bind_direct_ingress(settings.host, settings.port)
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
    """Enters once every replica can answer, and leaves once they have finished their requests."""
    logging.getLogger("ray.serve").addFilter(lambda record: record.levelno >= logging.WARNING)
    quiet: Any = {"log_level": logging.WARNING, "enable_access_log": False}
    # With direct ingress Ray still wants its proxy, which then stands idle.
    host, port = ("127.0.0.1", 0) if RAY_SERVE_ENABLE_DIRECT_INGRESS else (settings.host, settings.port)
    serve.start(http_options={"host": host, "port": port}, logging_config=quiet)
    deployment = serve.deployment(
        num_replicas=settings.replicas,
        max_ongoing_requests=_MOST_ONGOING_REQUESTS,
        max_queued_requests=_MOST_QUEUED_REQUESTS,
        backpressure_config=BackpressureConfig(retry_after_s=1),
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
