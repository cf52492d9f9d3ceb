"""What the gateway's and the controller's HTTP sides share: one error shape and bounded bodies."""

from collections.abc import Callable
from typing import TypeVar

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException

from tunegate.core.errors import Busy, TunegateError, describe

MOST_ADMIN_BYTES = 256 * 2**20

BodyT = TypeVar("BodyT", bound=BaseModel)


def answer_errors_as_json(app: FastAPI, field: Callable[[Request], str] = lambda _: "error") -> None:
    @app.exception_handler(TunegateError)
    async def known(request: Request, error: TunegateError) -> JSONResponse:
        headers = {"retry-after": str(error.seconds)} if isinstance(error, Busy) else None
        return JSONResponse({field(request): str(error)}, error.status, headers)

    @app.exception_handler(HTTPException)
    async def routing(request: Request, error: HTTPException) -> JSONResponse:
        return JSONResponse({field(request): error.detail}, error.status_code, error.headers)

    @app.exception_handler(RequestValidationError)
    async def parameters(request: Request, error: RequestValidationError) -> JSONResponse:
        problem = error.errors()[0]
        return JSONResponse({field(request): f"Invalid request: {problem['loc'][-1]}: {problem['msg']}"}, 400)

    @app.exception_handler(Exception)
    async def unexpected(request: Request, error: Exception) -> JSONResponse:
        return JSONResponse({field(request): internal_error(error)}, 500)


def internal_error(error: BaseException) -> str:
    return f"Internal error ({type(error).__name__}). See the server's log."


async def read_body(request: Request, most_bytes: int) -> bytes:
    too_large = TunegateError(f"The request body is over the limit of {most_bytes:,} bytes.", 413)
    if int(request.headers.get("content-length", 0)) > most_bytes:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > most_bytes:
            raise too_large
    return bytes(body)


def validated(shape: type[BodyT], body: bytes | dict[str, object]) -> BodyT:
    try:
        return shape.model_validate_json(body) if isinstance(body, bytes) else shape.model_validate(body)
    except ValidationError as error:
        raise TunegateError(f"Invalid request: {describe(error)}") from None
