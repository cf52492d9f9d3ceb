"""What the study of a stream keeps. Each model leaves one document, so a study that was stopped goes on."""

from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from tunegate.controller.tally import Tally
from tunegate.core import Features, Spec, TunegateError
from tunegate.core.artifacts import ArtifactStore
from tunegate.core.errors import describe

_DESIGN = "stream.json"


class Design(BaseModel):
    format: Literal[1] = 1
    spec: Spec
    tactic: str
    metrics: list[str]
    digest: str
    """Of the examples."""
    steps: list[int]
    """Those at whose start a model is made."""
    delay: int
    """Steps that pass before a step's labels come."""


class Root(BaseModel):
    """A later decision, if the model still serves then."""

    features: Features
    gains: dict[str, float]
    """Of the model that adapting would make, on the test set of that moment."""
    candidate: Tally
    sketch: Tally | None


class Made(BaseModel):
    """A model on the test set that its gate uses."""

    scores: dict[str, float]
    statistics: list[list[float]]
    seconds: float


class Run(BaseModel):
    step: int
    objection: str | None
    model: Made
    sketch: Made | None
    track: dict[int, dict[str, float]]
    roots: dict[int, Root]


class StreamStudy:
    def __init__(self, path: Path) -> None:
        self.path, self.store = path, ArtifactStore(str(path.resolve()))
        try:
            self.design = Design.model_validate_json(self.store.read_bytes(_DESIGN))
        except ValidationError as error:
            raise TunegateError(f"{path} is not a study that this version can read: {describe(error)}") from None
        self.run = cache(lambda step: Run.model_validate_json(self.store.read_bytes(f"runs/{step}.json")))

    @staticmethod
    def is_in(path: Path) -> bool:
        return (path / _DESIGN).is_file()

    @classmethod
    def begin(cls, path: Path, design: Design) -> "StreamStudy":
        """Or takes up the same study again."""
        if not cls.is_in(path):
            ArtifactStore(str(path.resolve())).write(_DESIGN, design)
        if (study := cls(path)).design != design:
            raise TunegateError(f"{path} holds a study of other data, steps or settings. Give another --out.")
        return study

    def remaining(self) -> list[int]:
        """The last first, since a model is compared with all that come after it."""
        done = self.store.names("runs")
        return [step for step in reversed(self.design.steps) if f"{step}.json" not in done]

    def add(self, run: Run) -> None:
        self.store.write(f"runs/{run.step}.json", run)
