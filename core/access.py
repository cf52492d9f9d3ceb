"""Who may call what."""

import hashlib
import ipaddress
from collections.abc import Collection

from tunegate.core.errors import TunegateError


def hash_key(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


def bearer_key(authorization: str | None) -> str | None:
    scheme, _, key = (authorization or "").partition(" ")
    return key.strip() if scheme.lower() == "bearer" else None


def require_key(key: str | None, hashes: Collection[str], *, status_if_absent: int = 401) -> None:
    if not key:
        raise TunegateError(
            "This request needs an API key: send 'Authorization: Bearer KEY', or set TUNEGATE_API_KEY for the"
            " command line. The server keeps its key in the file 'api-key' of its home folder.",
            status_if_absent,
        )
    if hash_key(key) not in hashes:
        raise TunegateError("The API key is wrong.", 403)


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False
