"""What the gateway's and the controller's HTTP sides share: one error shape and bounded bodies."""

from typing import TypeVar

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException

from tunegate.core.errors import Busy, TunegateError, describe

MOST_ADMIN_BYTES = 256 * 2**20

BodyT = TypeVar("BodyT", bound=BaseModel)


def answer_errors_as_json(app: FastAPI) -> None:
    @app.exception_handler(TunegateError)
    async def known(_: Request, error: TunegateError) -> JSONResponse:
        headers = {"retry-after": str(error.seconds)} if isinstance(error, Busy) else None
        return JSONResponse({"error": str(error)}, error.status, headers)

    @app.exception_handler(HTTPException)
    async def routing(_: Request, error: HTTPException) -> JSONResponse:
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)

    @app.exception_handler(RequestValidationError)
    async def parameters(_: Request, error: RequestValidationError) -> JSONResponse:
        problem = error.errors()[0]
        return JSONResponse({"error": f"Invalid request: {problem['loc'][-1]}: {problem['msg']}"}, 400)

    @app.exception_handler(Exception)
    async def unexpected(_: Request, error: Exception) -> JSONResponse:
        return JSONResponse({"error": f"Internal error ({type(error).__name__}). See the server's log."}, 500)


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
