"""The native API, which is LibreTranslate's with `domain`, `context` and `glossary` in and `version` out."""

from typing import Annotated, Any

from anyio import to_thread
from fastapi import APIRouter, Request, Response
from pydantic import BeforeValidator, Field, WithJsonSchema, field_validator

from tunegate.core import TunegateError
from tunegate.core.access import Key, hash_key
from tunegate.core.records import Context, Domain
from tunegate.engine import TextOptions
from tunegate.engine.detection import Guess, detect
from tunegate.engine.documents import SUFFIXES
from tunegate.engine.languages import language_name
from tunegate.engine.text.options import Format
from tunegate.gateway.callers import ANONYMOUS, secret_of
from tunegate.gateway.documents import MOST_UPLOAD_BYTES, opened, translate_document
from tunegate.gateway.parameters import MOST_TEXTS, File, Parameters, described, parameters
from tunegate.gateway.service import Service
from tunegate.gateway.translating import Order, translate

MOST_ALTERNATIVES = 10
_TEXTS = {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}, "maxItems": MOST_TEXTS}]}


class KeyedRequest(Parameters):
    api_key: str | None = None


class TextRequest(KeyedRequest):
    q: Annotated[Any, WithJsonSchema(_TEXTS)]

    @field_validator("q")
    @classmethod
    def _some_text(cls, q: Any) -> Any:
        texts = q if isinstance(q, list) else [q]
        if not q or not all(isinstance(text, str) for text in texts):
            raise ValueError("must be a text or a list of texts, and not empty")
        if len(texts) > MOST_TEXTS:
            raise ValueError(f"is over the limit of {MOST_TEXTS:,} texts")
        return q

    @property
    def texts(self) -> list[str]:
        return self.q if isinstance(self.q, list) else [self.q]


class PairRequest(KeyedRequest):
    source: str = Field(examples=["en"])
    target: str = Field(examples=["fr"])
    domain: Annotated[Domain | None, BeforeValidator(lambda domain: domain or None)] = None
    context: Context = ""


class OrderRequest(PairRequest):
    glossary: str | None = None

    def order(self, key: Key, **details: Any) -> Order:
        source = None if self.source.lower() == "auto" else self.source
        glossaries = [self.glossary] if self.glossary else []
        return Order(key, source=source, target=self.target, domain=self.domain, glossaries=glossaries, **details)


class TranslateRequest(OrderRequest, TextRequest):
    format: Annotated[Format, BeforeValidator(lambda name: str(name).lower() or "text")] = "text"
    alternatives: Annotated[int, BeforeValidator(lambda count: count or 0)] = Field(0, le=MOST_ALTERNATIVES)
    best: bool = False
    quality: bool = False


class FileRequest(OrderRequest):
    file: File


def routes(service: Service) -> APIRouter:
    router = APIRouter()

    def admit(request: Request, given: KeyedRequest) -> Key:
        return service.callers.admit(request, given.api_key, "translate", status_if_absent=400)

    def offered(request: Request) -> list[tuple[str, str]]:
        """No key is needed, but a tenant's shows that tenant's pairs."""
        secret = secret_of(request, request.query_params.get("api_key")) or ""
        return service.offered_pairs(service.releases.snapshot.keys.get(hash_key(secret), ANONYMOUS))

    @router.post("/translate", openapi_extra=described(TranslateRequest))
    async def translate_texts(request: Request) -> dict[str, Any]:
        asked = await parameters(request, TranslateRequest)
        order = asked.order(
            admit(request, asked),
            texts=asked.texts,
            options=TextOptions(asked.format),
            contexts=[asked.context] * len(asked.texts),
            alternatives=max(0, asked.alternatives) if asked.format == "text" else 0,
            best=asked.best,
            quality=asked.quality,
        )
        result = await translate(service, order)
        answer: dict[str, Any] = {"translatedText": result.texts}
        if not order.source:
            answer["detectedLanguage"] = [result.source._asdict()] * len(order.texts)
        if asked.alternatives > 0:
            answer["alternatives"] = result.alternatives
        if asked.quality:
            answer["quality"] = result.quality
        shaped = {name: each if isinstance(asked.q, list) else each[0] for name, each in answer.items()}
        return shaped | {"version": result.version} | ({"domain": result.domain} if result.domain else {})

    @router.post("/detect", openapi_extra=described(TextRequest))
    async def detect_language(request: Request) -> list[dict[str, Any]]:
        asked = await parameters(request, TextRequest)
        served = [code for pair in service.offered_pairs(admit(request, asked)) for code in pair]
        guesses = await to_thread.run_sync(detect, "\n".join(asked.texts), (), served)
        return [guess._asdict() for guess in guesses or [Guess("en", 0)]]

    @router.post("/translate_file", openapi_extra=described(FileRequest))
    async def translate_file(request: Request) -> dict[str, str]:
        asked = await parameters(request, FileRequest, MOST_UPLOAD_BYTES)
        order = asked.order(admit(request, asked), texts=[])
        document, download = await opened(asked.file, order)
        version = await translate_document(service, document, download, order)
        scheme = "https" if request.headers.get("x-forwarded-proto") == "https" else request.url.scheme
        url = request.url.replace(scheme=scheme, path=f"/download_file/{download.id}", query="")
        return {"translatedFileUrl": str(url), "version": version}

    @router.get("/download_file/{name}")
    def download_file(name: str) -> Response:
        """Its name cannot be guessed, and is all that it takes."""
        download = service.downloads.find(name)
        if download.key:
            raise TunegateError("There is no such document.", 404)
        return service.downloads.attachment(download)

    @router.get("/languages")
    async def languages(request: Request) -> list[dict[str, Any]]:
        pairs = offered(request)
        return [
            {"code": code, "name": language_name(code), "targets": [t for s, t in pairs if s == code]}
            for code in sorted({code for pair in pairs for code in pair})
        ]

    @router.get("/frontend/settings")
    async def frontend_settings(request: Request) -> dict[str, Any]:
        first = zip(("source", "target"), next(iter(offered(request)), ("en", "en")), strict=True)
        return {
            "charLimit": -1,
            "frontendTimeout": 500,
            "apiKeys": True,
            "keyRequired": not service.callers.needs_no_key(request),
            "suggestions": True,
            "filesTranslation": True,
            "supportedFilesFormat": SUFFIXES,
            "language": {side: {"code": code, "name": language_name(code)} for side, code in first},
        }

    @router.get("/health")
    async def health() -> dict[str, str]:
        if not service.releases.loaded:
            raise TunegateError("No model is loaded.", 503)
        return {"status": "ok"}

    return router
