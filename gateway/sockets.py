"""Closes the one socket that Ray opens to the network whatever it is told."""

from typing import Any


def bind_replica_to_loopback() -> None:
    """A replica's gRPC server has `[::]` hard-coded. Call this in its constructor, on one machine only."""
    from ray.serve._private import replica

    module: Any = replica
    add_port = module.add_port_to_grpc_server
    module.add_port_to_grpc_server = lambda server, address: add_port(server, address.replace("[::]", "127.0.0.1"))
