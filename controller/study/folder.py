"""A study's folder. Each piece of work leaves one document, so a study that was stopped goes on from there."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from tunegate.controller.knowledge.examples import MOST_OLD_A_DOMAIN
from tunegate.controller.study.records import Design, Link, Span, Trial
from tunegate.core import BASE, Example, TunegateError
from tunegate.core.artifacts import ArtifactStore
from tunegate.core.errors import describe

CACHE = "cache"
_DESIGN, _EXAMPLES = "study.json", "examples.json"
_Examples = TypeAdapter(list[Example])


class Study:
    def __init__(self, path: Path) -> None:
        self.path, self.store = path, ArtifactStore(str(path.resolve()))
        self._trials: dict[str, Trial] = {}
        if not self.is_in(path):
            raise TunegateError(f"{path} is not a study. 'tunegate backfill' makes one.")
        try:
            self.design = Design.model_validate_json(self.store.read_bytes(_DESIGN))
        except ValidationError as error:
            raise TunegateError(f"{path} is not a study that this version can read: {describe(error)}") from None
        self.links = {link.step: link for link in self.design.links}

    @staticmethod
    def is_in(path: Path) -> bool:
        return (path / _DESIGN).is_file()

    @staticmethod
    def is_free(path: Path) -> bool:
        """Empty, but for what a study leaves that is stopped as it begins."""
        return all(each.name in (_EXAMPLES, CACHE, "scratch") for each in path.iterdir())

    @classmethod
    def begin(cls, path: Path, design: Design, examples: list[Example]) -> "Study":
        """Or takes up the same study again."""
        if not cls.is_in(path):
            store = ArtifactStore(str(path.resolve()))
            store.write_bytes(_EXAMPLES, _Examples.dump_json(examples))
            store.write(_DESIGN, design)
        if (study := cls(path)).design != design:
            raise TunegateError(f"{path} holds a study of other data, steps or settings. Give another --out.")
        return study

    @cached_property
    def examples(self) -> dict[int, Example]:
        return {each.id: each for each in _Examples.validate_json(self.store.read_bytes(_EXAMPLES))}

    @cached_property
    def tests(self) -> dict[str, list[Example]]:
        return {domain: [self.examples[id] for id in ids] for domain, ids in self.design.tests.items()}

    def finished(self, sort: str) -> set[str]:
        """The names of its `trials` or its `spans`."""
        return {name.removesuffix(".json") for name in self.store.names(sort)}

    def trial(self, name: str) -> Trial:
        if name not in self._trials:
            self._trials[name] = Trial.model_validate_json(self.store.read_bytes(f"trials/{name}.json"))
        return self._trials[name]

    def outputs(self, name: str) -> dict[str, list[Any]]:
        return dict(json.loads(self.store.read_bytes(f"outputs/{name}.json")))

    def add_trial(self, trial: Trial, outputs: Mapping[str, Sequence[Any]]) -> None:
        self.store.write_bytes(f"outputs/{trial.name}.json", json.dumps(outputs).encode())
        self.store.write(f"trials/{trial.name}.json", trial)

    def span(self, after: int, step: int) -> Span:
        return Span.model_validate_json(self.store.read_bytes(f"spans/{span_name(after, step)}.json"))

    def add_span(self, span: Span) -> None:
        self.store.write(f"spans/{span_name(span.after, span.step)}.json", span)

    def parent(self, after: int) -> str:
        """The version that a span continues if it starts after this step."""
        trial = self.trial(self.links[after].name if after else BASE)
        return trial.parent if trial.harmful else trial.name

    def data(self, after: int, last: Link) -> tuple[list[Example], list[Example]]:
        """A span's new examples, and the old ones. Of those with one input, the last counts."""
        earlier = [link for link in self.design.between(0, last) if link.step <= after]
        sound = [link for link in earlier if not self.trial(link.name).harmful]
        found = (self.examples[id] for link in (*sound, *self.design.between(after, last)) for id in link.examples)
        latest = {json.dumps(each.input): each for each in found}.values()
        newest_old = earlier[-1].examples[-1] if earlier else -1
        return [it for it in latest if it.id > newest_old], [it for it in latest if it.id <= newest_old][
            -MOST_OLD_A_DOMAIN:
        ]


def span_name(after: int, step: int) -> str:
    return f"{after}-{step}"
