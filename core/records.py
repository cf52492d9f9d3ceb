"""The values that the gateway, the controller and plugins share."""

import operator
import time
import uuid
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BaseModel, Field, JsonValue

BASE = "base"
"""The version that is the model as published, with no adaptation."""

GENERAL = "general"
"""The domain of requests and feedback that name none."""

ROLLBACK = "rollback to release"

MOST_TRAFFIC_CHARACTERS = 500
"""A text in the record of traffic is cut off there."""

MIN_TEST_EXAMPLES = 100
"""The gate does not judge a domain on fewer."""


def checked_domain(name: str) -> str:
    name = name.strip().lower()
    if not name:
        return GENERAL
    if len(name) > 64 or not all(letter.isalnum() or letter in "-_. " for letter in name):
        raise ValueError("a domain has at most 64 letters, digits, spaces, dots, hyphens and underscores")
    return name


Domain = Annotated[str, AfterValidator(checked_domain)]
Context = Annotated[str, Field(max_length=10_000)]
Region = Annotated[str, Field(max_length=16)]


@dataclass(frozen=True, slots=True)
class Example:
    """An input with its right answer: for a translator, a source text and its translation."""

    id: int
    domain: str
    input: Any
    label: Any
    supplied_test: bool = False
    tried: bool = False
    """Whether an adaptation has had it, so that it is no longer new and can never be a test."""
    variant: str = ""
    """Its context and region. Of the examples with one input, domain and variant, the last replaces the others."""


class Forecast(NamedTuple):
    """The 5th, 50th and 95th percentile of a gain."""

    low: float
    median: float
    high: float

    @classmethod
    def certain(cls, value: float) -> "Forecast":
        return cls(value, value, value)


class Spec(BaseModel, frozen=True):
    """Everything needed to load a system's base model."""

    name: str
    kind: str
    base: str
    """Identifies the model's exact weights. Versions belong to one base."""
    options: dict[str, Any] = {}
    languages: tuple[str, str] | None = None
    """Source and target, for a system that answers `/translate`."""
    cannot_learn: str | None = None
    """What is missing, if the system can serve but the controller lacks something that it needs."""
    served_elsewhere: bool = Field(False, exclude_if=operator.not_)
    """Its owner serves and adapts it, and its inputs hold what it answered. The controller only advises."""


class Version(BaseModel):
    name: str
    parent: str
    domain: str
    tactic: str
    decision: int
    recipe: dict[str, Any]
    note: dict[str, Any] = {}
    draws_on: list[str] = []
    """As its `Start` had them."""
    newest: int | None = None
    """The id of the newest example that it was trained on. None if it was made with no training."""
    first_step: int | None = None
    """Of a stream: the first step that it was not trained on."""
    ready_made: bool = False
    """It came with the settings, not from a tactic."""
    withdrawn: bool = False
    """It had learned something that was then forgotten, and its files are gone."""
    time: float = Field(default_factory=time.time)


class Release(BaseModel, frozen=True):
    """Which version serves each domain."""

    number: int
    domains: dict[str, str] = {}
    default: str = BASE
    previous: int | None = None
    """Where a rollback leads."""
    reason: str = ""

    @property
    def is_rollback(self) -> bool:
        return self.reason.startswith(ROLLBACK)

    def version_for(self, domain: str) -> str:
        return self.domains.get(domain, self.default)

    def versions(self) -> set[str]:
        return {self.default, *self.domains.values()}


class Event(BaseModel):
    """An entry of the event log. Its id, not its content, tells a retry from a repeat."""

    id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    time: float = Field(default_factory=time.time)
    system: str
    domain: Domain = GENERAL


class Feedback(Event):
    examples: list[tuple[JsonValue, JsonValue]] = []
    context: Context = ""
    region: Region = ""
    rows: list[tuple[Any, Any, Context, float | None, Context]] = []
    """Examples that each have their own context, position and id."""
    key: str = ""
    """The id of the API key that it came with."""


class Traffic(Event):
    count: int
    inputs: list[Any] = []
    routed: int = 0
    unknown: int = 0
    """Of those that named no domain: how many the router placed here, and how many it could not place."""
    ids: list[str] = []
    """Of the inputs, if labels may come for them."""
