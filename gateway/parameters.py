"""Reads a request's parameters, from JSON or from a form and the query string."""

from collections.abc import AsyncGenerator
from typing import Any, get_args, get_origin
from urllib.parse import parse_qsl

from fastapi import Request
from pydantic import BaseModel, model_validator
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from tunegate.core import TunegateError
from tunegate.core.http import BodyT, read_body, validated

MOST_TEXTS = 2000
MOST_BYTES = 2**20
_MOST_FORM_FIELDS = MOST_TEXTS + 100


class Parameters(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, given: Any) -> Any:
        return (
            {name: each for name, each in given.items() if each is not None} if isinstance(given, dict) else given
        )


class File(BaseModel):
    name: str
    content: bytes


async def parameters(request: Request, shape: type[BodyT], most_bytes: int = MOST_BYTES) -> BodyT:
    body = await read_body(request, most_bytes)
    content_type = request.headers.get("content-type", "").lower()
    if body and ("json" in content_type or body.lstrip().startswith(b"{")):
        return validated(shape, body)
    try:
        form = await _multipart(request, body) if content_type.startswith("multipart/") else _url_encoded(body)
    except (ValueError, LookupError, MultiPartException) as error:
        raise TunegateError(f"Invalid request: the form cannot be read ({error}).") from None
    given: dict[str, Any] = {}
    for name, value in [*request.query_params.multi_items(), *form]:
        if name in shape.model_fields and _is_list(shape.model_fields[name].annotation):
            given.setdefault(name, []).append(value)
        else:
            given[name] = value
    return validated(shape, given)


def _is_list(annotation: Any) -> bool:
    return get_origin(annotation) is list and get_args(annotation) == (str,)


def _url_encoded(body: bytes) -> list[tuple[str, Any]]:
    return parse_qsl(body.decode(), keep_blank_values=True, errors="strict", max_num_fields=_MOST_FORM_FIELDS)


async def _multipart(request: Request, body: bytes) -> list[tuple[str, Any]]:
    async def stream() -> AsyncGenerator[bytes]:
        yield body

    form = await MultiPartParser(request.headers, stream(), max_files=1, max_fields=_MOST_FORM_FIELDS).parse()
    try:
        return [
            (name, File(name=it.filename or "", content=await it.read()) if isinstance(it, UploadFile) else it)
            for name, it in form.multi_items()
        ]
    finally:
        await form.close()


def described(shape: type[BaseModel]) -> dict[str, Any]:
    """The request body for the OpenAPI description, which FastAPI cannot see in a route that reads it itself."""
    schema = shape.model_json_schema()
    definitions = schema.pop("$defs", {}) | {File.__name__: {"type": "string", "format": "binary"}}

    def inlined(part: Any) -> Any:
        if isinstance(part, dict) and "$ref" in part:
            return inlined(definitions[part["$ref"].rpartition("/")[2]])
        if isinstance(part, dict):
            return {name: inlined(each) for name, each in part.items()}
        return [inlined(each) for each in part] if isinstance(part, list) else part

    uploads = "file" in shape.model_fields
    types = ["multipart/form-data"] if uploads else ["application/json", "application/x-www-form-urlencoded"]
    return {"requestBody": {"required": True, "content": {each: {"schema": inlined(schema)} for each in types}}}
