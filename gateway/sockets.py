"""Where a replica listens, on one machine. Ray has no setting for either, so call these in its constructor."""

from typing import Any

from ray.serve._private import replica

_replica: Any = replica


def bind_replica_to_loopback() -> None:
    """A replica's gRPC server has `[::]` hard-coded."""
    add_port = _replica.add_port_to_grpc_server
    _replica.add_port_to_grpc_server = lambda server, address: add_port(
        server, address.replace("[::]", "127.0.0.1")
    )


def bind_direct_ingress(host: str, port: int) -> None:
    """Ray would pick a port. Reusing it, as Ray's proxy does, lets a restart bind while old connections linger."""
    start = _replica.start_asgi_http_server

    def start_here(app: Any, options: Any, **others: Any) -> Any:
        here = options.model_copy(update={"host": host, "port": port})
        return start(app, here, **others | {"enable_so_reuseport": True})

    _replica.start_asgi_http_server = start_here
