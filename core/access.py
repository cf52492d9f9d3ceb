"""Who may call what."""

import hashlib
import ipaddress
import secrets
import time
from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints

from tunegate.core.errors import TunegateError
from tunegate.core.records import Domain

Scope = Literal["translate", "feedback", "admin"]
Tenant = Annotated[str, StringConstraints(pattern=r"^[a-zA-Z0-9][a-zA-Z0-9_-]{0,39}$", to_lower=True)]


class Grant(BaseModel, frozen=True):
    """What a key may do, and what its requests get by default."""

    name: str = Field("", max_length=100)
    scopes: list[Scope] = Field(["translate"], min_length=1, max_length=3)
    tenant: Tenant | None = None
    domain: Domain | None = None
    glossary: str | None = Field(None, max_length=1024)
    requests_per_minute: int | None = Field(None, ge=1, le=10**9)


class Key(Grant, frozen=True):
    id: str
    maker: str | None = None
    """The tenant's key that it descends from, and whose rate it shares."""
    created: float = Field(default_factory=time.time)


OWNER = Key(id="owner", name="the server's own key", scopes=["admin"], created=0)


def new_secret() -> str:
    return f"tg_{secrets.token_urlsafe(32)}"


def hash_key(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


def header_key(authorization: str | None) -> str | None:
    scheme, _, key = (authorization or "").partition(" ")
    return key.strip() if scheme.lower() in ("bearer", "deepl-auth-key") else None


def require_key(secret: str | None, keys: Mapping[str, Key], scope: Scope, *, status_if_absent: int = 401) -> Key:
    if not secret:
        raise TunegateError(
            "This request needs an API key: send 'Authorization: Bearer KEY', or set TUNEGATE_API_KEY for the"
            " command line. The server keeps its key in the file 'api-key' of its home folder.",
            status_if_absent,
        )
    if not (key := keys.get(hash_key(secret))):
        raise TunegateError("The API key is wrong.", 403)
    if scope not in key.scopes and "admin" not in key.scopes:
        raise TunegateError(f"This API key lacks the scope {scope!r}.", 403)
    return key


def system_name(tenant: str | None, name: str) -> str:
    return f"{tenant}/{name}" if tenant else name


def tenant_of(system: str) -> str | None:
    return system.rpartition("/")[0] or None


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False
