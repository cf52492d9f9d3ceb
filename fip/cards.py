"""Adaptation cards: FID rows that can be passed on, since they hold numbers and no text."""

import gzip
import hashlib
import json
import zlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from tunegate.core import Impact, Spec, TunegateError
from tunegate.core.errors import describe

MOST_CARDS = 20_000
_MOST_BYTES = 64 * 2**20
_DIGITS = 4


def _is_sound(card: Impact) -> bool:
    return "count.new" in card.features and all(abs(each) <= 100 for each in (card.margin, *card.gains.values()))


def _checked(card: Impact) -> Impact:
    if not _is_sound(card):
        raise ValueError("a card has the feature count.new, and gains and a margin of at most 100 points")
    return card


class Deck(BaseModel, frozen=True):
    """The rows of one system."""

    kind: str
    base: str
    """The revision of the model that they were measured on."""
    languages: tuple[str, str] | None = None
    study: str | None = None
    """The digest of the study that they come from, which must not be judged by its own cards."""
    cards: list[Annotated[Impact, AfterValidator(_checked)]] = Field(min_length=1, max_length=MOST_CARDS)

    def is_of(self, spec: Spec) -> bool:
        return (self.kind, self.base, self.languages) == (spec.kind, spec.base, spec.languages)

    @cached_property
    def id(self) -> str:
        return hashlib.sha256(json.dumps(self.model_dump(), sort_keys=True).encode()).hexdigest()[:12]

    def __hash__(self) -> int:
        return hash(self.id)


class Pack(BaseModel):
    """A file of cards."""

    format: Literal[1] = 1
    decks: list[Deck] = Field(min_length=1)


def deal(spec: Spec, impacts: Sequence[Impact], *, keep_domains: bool, study: str | None = None) -> Deck:
    """A domain's name may be a customer's, and a recipe's words may be anything, so both are left out."""
    if not (impacts := [*filter(_is_sound, impacts)]):
        raise TunegateError(f"{spec.name} has no adaptations to make cards of yet.", 404)
    domains = sorted({name for each in impacts for name in (each.domain, each.trained_domain)})
    alias = {name: name if keep_domains else f"domain-{number}" for number, name in enumerate(domains, 1)}

    def rounded(values: dict[str, float]) -> dict[str, float]:
        return {name: float(f"{value:.{_DIGITS}g}") for name, value in values.items()}

    def card(impact: Impact) -> Impact:
        changes = {
            "domain": alias[impact.domain],
            "trained_domain": alias[impact.trained_domain],
            "recipe": {name: value for name, value in impact.recipe.items() if isinstance(value, int | float)},
            "features": rounded(impact.features),
            "gains": rounded(impact.gains),
        }
        return impact.model_copy(update=changes)

    shortest = sorted(impacts, key=lambda each: each.runs)[:MOST_CARDS]
    return Deck(kind=spec.kind, base=spec.base, languages=spec.languages, study=study, cards=[*map(card, shortest)])


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def read_pack(path: Path) -> Pack:
    try:
        with (gzip.open if is_compressed(path) else open)(path, "rb") as file:
            content = file.read(_MOST_BYTES + 1)
        if len(content) > _MOST_BYTES:
            raise TunegateError(f"{path} is over {_MOST_BYTES >> 20} MB, the most for a file of cards.")
        return Pack.model_validate_json(content.decode("utf-8-sig"))
    except (ValidationError, UnicodeError, gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise TunegateError(f"{path} is not a file of cards: {describe(error)}") from None
