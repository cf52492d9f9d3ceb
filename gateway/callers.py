"""Reads a request's parameters and decides whether its caller may go on."""

from urllib.parse import parse_qsl

from fastapi import Request
from pydantic import BaseModel, field_validator

from tunegate.core import TunegateError
from tunegate.core.access import bearer_key, is_loopback, require_key
from tunegate.core.http import BodyT, read_body, validated
from tunegate.core.records import GENERAL, Domain
from tunegate.gateway.service import Service

_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-", "x-real-ip")
_MOST_FORM_FIELDS = 100


class PairRequest(BaseModel):
    source: str
    target: str
    domain: Domain = GENERAL
    api_key: str | None = None

    @field_validator("domain", mode="before")
    @classmethod
    def _null_is_absent(cls, domain: object) -> object:
        return GENERAL if domain is None else domain

    @property
    def system(self) -> str:
        return f"{self.source}-{self.target}"


async def parameters(request: Request, shape: type[BodyT], most_bytes: int) -> BodyT:
    """From a JSON body, or else from a URL-encoded form and the query string."""
    body = await read_body(request, most_bytes)
    content_type = request.headers.get("content-type", "").lower()
    if "json" in content_type or body.lstrip().startswith(b"{"):
        return validated(shape, body)
    if content_type.startswith("multipart/"):
        raise TunegateError("Invalid request: send JSON or a URL-encoded form.")
    try:
        form = parse_qsl(body.decode(), keep_blank_values=True, errors="strict", max_num_fields=_MOST_FORM_FIELDS)
    except ValueError as error:
        raise TunegateError(f"Invalid request: the form cannot be read ({error}).") from None
    return validated(shape, {**request.query_params, **dict(form)})


def require_admin(service: Service, request: Request, api_key: str | None = None) -> None:
    require_key(_key(request, api_key), service.releases.snapshot.key_hashes)


def require_translator(service: Service, request: Request, api_key: str | None) -> None:
    """Only a caller on this machine, talking straight to a loopback server, may translate without a key."""
    local = (
        is_loopback(service.settings.host)
        and is_loopback(request.url.hostname)
        and not any(header.startswith(_PROXY_HEADERS) for header in request.headers)
    )
    if (key := _key(request, api_key)) or not local:
        require_key(key, service.releases.snapshot.key_hashes, status_if_absent=400)  # as LibreTranslate does


def _key(request: Request, api_key: str | None) -> str | None:
    return bearer_key(request.headers.get("authorization")) or api_key
