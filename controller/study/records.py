"""What a study keeps."""

from typing import Any, Literal

from pydantic import BaseModel

from tunegate.core import Features, Recipe, Spec


class Link(BaseModel, frozen=True):
    """One step's adaptation. A domain's links form a chain, each continuing the one before."""

    step: int
    domain: str
    examples: list[int]

    @property
    def name(self) -> str:
        return f"step-{self.step}"


class Design(BaseModel):
    """Everything that decides a study's results, apart from the examples themselves."""

    format: Literal[1] = 1
    spec: Spec
    tactic: str
    tactic_settings: dict[str, Any]
    time_cap_seconds: float
    metrics: list[str]
    digest: str
    """Of the examples."""
    arrivals: list[dict[str, int]]
    """For each step, the rows of each domain."""
    links: list[Link]
    tests: dict[str, list[int]]
    untested: dict[str, int]
    """Domains that are left out, and the examples that each lacks for a test set."""

    def chain(self, domain: str) -> list[Link]:
        return [link for link in self.links if link.domain == domain]

    def between(self, after: int, last: Link) -> list[Link]:
        """The links of the last one's domain that come after a step, up to that one."""
        return [link for link in self.chain(last.domain) if after < link.step <= last.step]

    def starts(self, last: Link) -> list[int]:
        """The steps after which a span that ends in this link can start. 0 is the start of the history."""
        return [0, *(link.step for link in self.between(0, last)[:-1])]


class Result(BaseModel):
    """One version on one test set."""

    scores: dict[str, float]
    statistics: list[list[float]]
    objection: str | None


class Trial(BaseModel):
    """A version that was really made and scored."""

    name: str
    parent: str
    recipe: Recipe = {}
    seconds: float = 0
    harmful: bool = False
    """The next link continues from its parent, and without its data."""
    results: dict[str, Result]


class Span(BaseModel):
    """What could be known before adapting once on all of a domain's data between two steps."""

    after: int
    step: int
    features: dict[str, Features]


class Check(BaseModel, frozen=True):
    """A span that is really made in one go. For a single link, that shows what another seed changes."""

    after: int
    step: int

    @property
    def name(self) -> str:
        return f"check-{self.after}-{self.step}"
