"""`POST /v2/translate`."""

import asyncio
from collections import defaultdict
from dataclasses import replace
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Request
from pydantic import BeforeValidator, Field

from tunegate.engine import TextOptions
from tunegate.engine.languages import language
from tunegate.gateway.deepl.requests import Names, OrderRequest, admit
from tunegate.gateway.parameters import MOST_TEXTS, described, parameters
from tunegate.gateway.service import Service
from tunegate.gateway.translating import source_of, translate


class TranslateRequest(OrderRequest):
    text: list[str] = Field(min_length=1, max_length=MOST_TEXTS, fail_fast=True)
    split_sentences: Annotated[Literal["0", "1", "nonewlines"], BeforeValidator(str)] | None = None
    tag_handling: Literal["xml", "html"] | None = None
    tag_handling_version: Literal["v1", "v2"] = "v1"
    ignore_tags: Names = []
    splitting_tags: Names = []
    non_splitting_tags: Names = []
    outline_detection: bool = True
    model_type: Literal["latency_optimized", "quality_optimized", "prefer_quality_optimized"] | None = None

    def options(self) -> TextOptions:
        return TextOptions(
            format=self.tag_handling or "text",
            split_lines=self.split_sentences == "1" if self.split_sentences else None,
            split_sentences=self.split_sentences != "0",
            ignore_tags=frozenset(map(str.lower, self.ignore_tags)),
            splitting_tags=frozenset(map(str.lower, self.splitting_tags)),
            non_splitting_tags=frozenset(map(str.lower, self.non_splitting_tags)),
            outline_detection=self.outline_detection,
        )


def routes(service: Service) -> APIRouter:
    router = APIRouter()

    @router.post("/v2/translate", openapi_extra=described(TranslateRequest))
    async def translate_texts(request: Request) -> dict[str, Any]:
        asked = await parameters(request, TranslateRequest)
        order = asked.order(admit(service, request, asked), texts=asked.text, options=asked.options())
        by_source: dict[str, list[str]] = defaultdict(list)
        for text in dict.fromkeys(asked.text):
            by_source[order.source or (await source_of(service, replace(order, texts=[text]))).language].append(
                text
            )
        orders = [replace(order, source=source, texts=texts) for source, texts in by_source.items()]
        results = await asyncio.gather(*(translate(service, each) for each in orders))
        extras = {"model_type_used": "latency_optimized"} if asked.model_type else {}
        extras |= {"tag_handling_version": asked.tag_handling_version} if asked.tag_handling else {}
        done = {
            text: {
                "text": output,
                "detected_source_language": language(result.source.language).code.upper(),
                "billed_characters": len(text),
                **extras,
            }
            for each, result in zip(orders, results, strict=True)
            for text, output in zip(each.texts, result.texts, strict=True)
        }
        return {"translations": [done[text] for text in asked.text]}

    return router
