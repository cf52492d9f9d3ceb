"""`serve`: starts everything, keeps the controller alive, and stops everything."""

import logging
import signal
import socket
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from typing import Any

from filelock import FileLock, Timeout

from tunegate.cli.local_ray import local_ray
from tunegate.cli.selection import wanted_systems
from tunegate.cli.sidecar import Sidecar
from tunegate.controller.knowledge import Knowledge
from tunegate.controller.registration import register_systems
from tunegate.core import Settings, TunegateError
from tunegate.core.events import LogUnavailable, move_feedback
from tunegate.core.home import Home
from tunegate.core.snapshot import CONTROLLER_ADDRESS, live_replicas, read_snapshot
from tunegate.core.sqlite_log import SqliteLog

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_RESTART_SECONDS = 2

logger = logging.getLogger(__name__)


def run_server(settings: Settings, announce: Callable[[dict[str, Any]], None]) -> None:
    home = Home(settings)
    home.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    _stop_on_signals()
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        try:
            stack.enter_context(FileLock(home.lock_file, timeout=0))
        except Timeout:
            raise TunegateError(f"A server is already running in {home.folder}.") from None
        settings = settings.model_copy(update={"port": _free_port(settings.host, settings.port)})
        _prepare(settings, home)
        ray_address = stack.enter_context(local_ray(direct_ingress=settings.replicas == 1))
        _stop_on_signals()  # Ray has put in its own

        from tunegate.gateway.deployment import deployed

        sidecars = [Sidecar(settings, ray_address)]
        stack.callback(lambda: sidecars[0].stop())
        url = f"http://{_reachable(settings.host)}:{settings.port}"
        home.url_file.write_text(f"{url}\n")
        stack.callback(home.url_file.unlink, missing_ok=True)
        stack.enter_context(deployed(settings))
        key = "TUNEGATE_API_KEY" if settings.api_key else str(home.key_file)
        announce({"url": url, "systems": _served_systems(home), "key": key})
        while True:
            status = sidecars[0].process.wait()
            logger.error("The controller ended with status %s. Translation goes on while it restarts.", status)
            sidecars[0].stop()
            home.artifacts().remove(CONTROLLER_ADDRESS)
            time.sleep(_RESTART_SECONDS)
            sidecars[0] = Sidecar(settings, ray_address)


def _stop_on_signals() -> None:
    def stop(*_: object) -> None:
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)  # a second one must not cut the clean-up short
        raise KeyboardInterrupt

    for number in _STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # ignored under nohup
            signal.signal(number, stop)


def _prepare(settings: Settings, home: Home) -> None:
    with closing(Knowledge(home.knowledge)) as knowledge:
        wanted = wanted_systems(settings, knowledge.inventory.specs(), knowledge.inventory.added())
        snapshot = register_systems(wanted, settings, knowledge)
    home.artifacts().remove(CONTROLLER_ADDRESS)
    try:
        with closing(home.event_log(snapshot.installation)) as log:
            log.tail("control", None, 0)
            if settings.redis_url and home.events.exists():
                with closing(SqliteLog(home.events)) as earlier:
                    move_feedback(earlier, log)
    except LogUnavailable as error:
        logger.warning("%s Translation works, but feedback is refused until it is back.", error)
    except ValueError as error:
        raise TunegateError(f"Bad setting: redis_url: {error}") from None


def _served_systems(home: Home) -> dict[str, str]:
    """Each with its model's name."""
    replicas = live_replicas(home.artifacts())
    if not (served := {name for replica in replicas for name in replica.releases}):
        errors = {f"{name}: {error}" for replica in replicas for name, error in replica.errors.items()}
        raise TunegateError(f"No model could be loaded. {' '.join(sorted(errors))}")
    offerings = read_snapshot(home.artifacts()).systems
    specs = (offerings[name].spec for name in sorted(served))
    return {spec.name: spec.options.get("model", spec.kind) for spec in specs}


def _free_port(host: str, port: int) -> int:
    try:
        with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise TunegateError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. See --host and --port."
        ) from None


def _reachable(host: str) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"[{host}]" if ":" in host else host
