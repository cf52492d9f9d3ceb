"""What DeepL's routes share."""

from typing import Annotated, Any, Literal

from fastapi import Request
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from tunegate.core.access import Key, Scope
from tunegate.gateway.parameters import Parameters
from tunegate.gateway.service import Service
from tunegate.gateway.translating import Order

Names = Annotated[
    list[str],
    Field(max_length=1000, fail_fast=True),
    BeforeValidator(lambda names: [names] if isinstance(names, str) else names),
    AfterValidator(lambda names: [part.strip() for name in names for part in name.split(",") if part.strip()]),
]
_MOST_GLOSSARIES = 5


class KeyedRequest(Parameters):
    auth_key: str | None = None


def admit(service: Service, request: Request, given: KeyedRequest, scope: Scope = "translate") -> Key:
    # Its Python client takes only 403 for a missing key.
    secret = given.auth_key or request.query_params.get("auth_key")
    return service.callers.admit(request, secret, scope, status_if_absent=403)


class OrderRequest(KeyedRequest):
    target_lang: str = Field(examples=["FR"])
    source_lang: str | None = Field(None, examples=["EN"])
    formality: Literal["default", "more", "less", "prefer_more", "prefer_less"] = "default"
    glossary_id: str | None = None
    glossary_ids: Names = []

    @model_validator(mode="after")
    def _can_be_done(self) -> "OrderRequest":
        if self.formality in ("more", "less"):
            raise ValueError("formality is not supported; prefer_more and prefer_less fall back to the default")
        if (self.glossary_id and self.glossary_ids) or len(self.glossary_ids) > _MOST_GLOSSARIES:
            raise ValueError(f"give glossary_id, or else up to {_MOST_GLOSSARIES} glossary_ids")
        if (self.glossary_id or self.glossary_ids) and not self.source_lang:
            raise ValueError("a glossary needs source_lang")
        return self

    def order(self, key: Key, **details: Any) -> Order:
        glossaries = [self.glossary_id] if self.glossary_id else self.glossary_ids
        return Order(
            key, source=self.source_lang or None, target=self.target_lang, glossaries=glossaries, **details
        )
