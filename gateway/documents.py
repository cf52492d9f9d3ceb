"""Translates an uploaded file."""

from dataclasses import replace
from pathlib import PureWindowsPath

from anyio import to_thread

from tunegate.core import TunegateError
from tunegate.core.downloads import Download
from tunegate.engine.documents import Document, open_document
from tunegate.engine.languages import language, parse_tag
from tunegate.gateway.parameters import File
from tunegate.gateway.service import Service
from tunegate.gateway.translating import Order, translate

MOST_UPLOAD_BYTES = 20 * 2**20
MOST_CHARACTERS = 1_000_000


async def opened(file: File, order: Order) -> tuple[Document, Download]:
    name = PureWindowsPath(file.name).name[-200:]
    source, target = order.source and str(language(order.source)), str(language(order.target))
    document = await to_thread.run_sync(open_document, name, file.content, source, target)
    if (characters := sum(map(len, document.texts))) > MOST_CHARACTERS:
        raise TunegateError(f"The file's text is over the limit of {MOST_CHARACTERS:,} characters.", 413)
    return document, Download(name=name, tenant=order.key.tenant, characters=characters)


async def translate_document(service: Service, document: Document, download: Download, order: Order) -> str:
    """Returns the version that translated it."""
    target = language(order.target)
    target = target._replace(region=target.region or parse_tag(document.target).region)
    result = await translate(
        service,
        replace(
            order, target=str(target), texts=document.texts, options=document.options, contexts=document.contexts
        ),
    )
    await to_thread.run_sync(lambda: service.downloads.end(download, document.assemble(result.texts)))
    return result.version
