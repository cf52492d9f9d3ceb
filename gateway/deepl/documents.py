"""The document routes: upload, ask how far it is, and fetch."""

import asyncio
import logging
import secrets
from typing import Any

from anyio import to_thread
from fastapi import APIRouter, Request, Response

from tunegate.core import TunegateError
from tunegate.core.downloads import Download
from tunegate.core.http import internal_error
from tunegate.engine.documents import Document
from tunegate.gateway.deepl.requests import KeyedRequest, OrderRequest, admit
from tunegate.gateway.documents import MOST_UPLOAD_BYTES, opened, translate_document
from tunegate.gateway.parameters import File, described, parameters
from tunegate.gateway.service import Service
from tunegate.gateway.translating import Order

_SECONDS_FOR_A_REFUSAL = 0.5

logger = logging.getLogger(__name__)


class Upload(OrderRequest):
    file: File
    filename: str | None = None


class DocumentRequest(KeyedRequest):
    document_key: str


def routes(service: Service) -> APIRouter:
    router, running = APIRouter(), set[asyncio.Task[Exception | None]]()

    async def work(document: Document, download: Download, order: Order) -> Exception | None:
        try:
            await translate_document(service, document, download, order)
        except Exception as error:  # nobody else is there to hear of it
            if not (known := isinstance(error, TunegateError)):
                logger.exception("A document could not be translated.")
            await to_thread.run_sync(
                service.downloads.end, download, b"", str(error) if known else internal_error(error)
            )
            return error
        return None

    async def found(request: Request, id: str) -> Download:
        asked = await parameters(request, DocumentRequest)
        key, download = admit(service, request, asked), await to_thread.run_sync(service.downloads.find, id)
        right_key = download.key and secrets.compare_digest(download.key.encode(), asked.document_key.encode())
        if not right_key or download.tenant != key.tenant:
            raise TunegateError("There is no such document.", 404)
        return download

    @router.post("/v2/document", openapi_extra=described(Upload))
    async def upload(request: Request) -> dict[str, str]:
        asked = await parameters(request, Upload, MOST_UPLOAD_BYTES)
        order = asked.order(admit(service, request, asked), texts=[])
        document, download = await opened(
            File(name=asked.filename or asked.file.name, content=asked.file.content), order
        )
        download.key = secrets.token_hex(24)
        await to_thread.run_sync(service.downloads.begin, download)
        running.add(task := asyncio.create_task(work(document, download, order)))
        task.add_done_callback(running.discard)
        # A full queue or an unknown pair is told at once.
        await asyncio.wait([task], timeout=_SECONDS_FOR_A_REFUSAL)
        if task.done() and (error := task.result()):
            raise error
        return {"document_id": download.id, "document_key": download.key}

    @router.post("/v2/document/{id}", openapi_extra=described(DocumentRequest))
    async def status(request: Request, id: str) -> dict[str, Any]:
        download = await found(request, id)
        if download.error:
            return {"document_id": id, "status": "error", "error_message": download.error}
        if download.ended:
            return {"document_id": id, "status": "done", "billed_characters": download.characters}
        return {"document_id": id, "status": "translating"}

    @router.post("/v2/document/{id}/result", openapi_extra=described(DocumentRequest))
    async def result(request: Request, id: str) -> Response:
        download = await found(request, id)
        if download.error or not download.ended:
            raise TunegateError(download.error or "The document is not ready yet.", 400 if download.error else 503)
        return await to_thread.run_sync(service.downloads.attachment, download)

    return router
