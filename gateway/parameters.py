"""Reads a request's parameters, from JSON or from a form and the query string."""

from collections.abc import AsyncGenerator, Callable
from functools import partial
from typing import Any, TypeVar, get_args, get_origin
from urllib.parse import parse_qsl

from anyio import to_thread
from fastapi import Request
from pydantic import BaseModel, model_validator
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from tunegate.core import TunegateError
from tunegate.core.http import BodyT, read_body, validated

MOST_TEXTS = 2000
MOST_BYTES = 2**20
_MOST_FORM_FIELDS = MOST_TEXTS + 100
_BYTES_WORTH_A_THREAD = 2**16

ReadT = TypeVar("ReadT")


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
    media_type = request.headers.get("content-type", "").lower().partition(";")[0]
    is_multipart = media_type.startswith("multipart/")
    body = await read_body(request, MOST_BYTES if _takes_a_file(shape) and not is_multipart else most_bytes)
    if body and not is_multipart and ("json" in media_type or body.lstrip().startswith(b"{")):
        return await _aside_if_large(body, partial(validated, shape))
    try:
        form = await (_multipart(request, body) if is_multipart else _aside_if_large(body, _url_encoded))
    except (ValueError, LookupError, MultiPartException) as error:
        raise TunegateError(f"Invalid request: the form cannot be read ({error}).") from None
    given: dict[str, Any] = {}
    for name, value in [*request.query_params.multi_items(), *form]:
        if name in shape.model_fields and _is_list(shape.model_fields[name].annotation):
            given.setdefault(name, []).append(value)
        else:
            given[name] = value
    return validated(shape, given)


async def _aside_if_large(body: bytes, read: Callable[[bytes], ReadT]) -> ReadT:
    return read(body) if len(body) < _BYTES_WORTH_A_THREAD else await to_thread.run_sync(read, body)


def _takes_a_file(shape: type[BaseModel]) -> bool:
    return "file" in shape.model_fields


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

    uploads = _takes_a_file(shape)
    types = ["multipart/form-data"] if uploads else ["application/json", "application/x-www-form-urlencoded"]
    return {"requestBody": {"required": True, "content": {each: {"schema": inlined(schema)} for each in types}}}
