"""A private Ray on this machine: on loopback, behind a token, reporting to nobody."""

import logging
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil

_OBJECT_STORE_BYTES = 256 * 2**20
_ENVIRONMENT = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on Linux too, this is what moves Ray to loopback
    "RAY_AUTH_MODE": "token",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_SERVE_ENABLE_HA_PROXY": "0",
    "RAY_SERVE_RUN_USER_CODE_IN_SEPARATE_THREAD": "0",  # the gateway never blocks its event loop
    "RAY_SERVE_RUN_ROUTER_IN_SEPARATE_LOOP": "0",
    "RAY_SERVE_FREEZE_GC_ON_STARTUP": "1",
    "RAY_SERVE_DIRECT_INGRESS_MIN_DRAINING_PERIOD_S": "0",  # no load balancer has to notice a stop
    "RAY_worker_niceness": "0",  # at the default of 15, replicas would yield to everything else
    "RAY_COLOR_PREFIX": "0",
    "PYTHONWARNINGS": "ignore::DeprecationWarning",  # Ray warns of its own calls
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "TOKENIZERS_PARALLELISM": "false",
}


@contextmanager
def local_ray(*, direct_ingress: bool) -> Iterator[str]:
    """Yields its address. On the way out, ends every process that this one started, and no other.

    With `direct_ingress` a lone replica answers HTTP itself: the proxy costs half as much as a short translation.
    """
    os.environ["RAY_SERVE_ENABLE_DIRECT_INGRESS"] = str(int(direct_ingress))
    os.environ.update(_ENVIRONMENT, RAY_AUTH_TOKEN=secrets.token_hex(32))  # read when Ray is imported
    import ray

    _leave_out_the_dashboard()
    # Not in the home folder: the path of a Unix socket may have only about 100 bytes.
    with tempfile.TemporaryDirectory(prefix="tg", dir="/tmp", ignore_cleanup_errors=True) as scratch:
        try:
            ray.init(
                address="local",
                include_dashboard=False,
                object_store_memory=_OBJECT_STORE_BYTES,
                logging_level=logging.ERROR,
                _temp_dir=scratch,
            )
            yield str(ray.get_runtime_context().gcs_address)
        finally:
            started = psutil.Process().children(recursive=True)
            try:
                ray.shutdown()
            finally:
                _end([*started, *psutil.Process().children(recursive=True)])


def _leave_out_the_dashboard() -> None:
    """Even with the dashboard and usage reports off, its process starts and queries cloud metadata hosts."""
    from ray._private.node import Node

    node: Any = Node
    assert callable(node.start_api_server)
    node.start_api_server = lambda *_, **__: None


def _end(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    psutil.wait_procs(processes, timeout=3)
