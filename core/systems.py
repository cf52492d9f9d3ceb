"""What a plugin implements to add a kind of system or a metric."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from tunegate.core.readers import Unit
from tunegate.core.records import Example, Spec

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Features = dict[str, float]
"""Names that start with `count.new` are taken to grow in step with the new data."""


class Model(Protocol):
    """One version, ready to answer. The gateway and the scorer both go through it, from several threads.

    The gateway also uses any of these that it has:

    - `memory`: the bytes of each of its parts, a shared part having one key. Without it, none is evicted.
    - `async translate_async(texts, options)` and `alternatives_async(texts, count, options)`, which take the
      engine's `TextOptions`: in place of `predict` on a thread. They are cancelled if their caller goes away.
    - `use_threads(count)`: on the base, as the cores are shared with a running tactic and taken back.
    - `quick = True`: `predict` takes a few inputs in well under a millisecond, so they need no thread.
    - `estimate(inputs, outputs)` and `best(inputs, outputs_by_model)`: for requests that ask for either. A
      version that has `rivals` picks among those already.
    """

    def predict(self, inputs: Sequence[Any]) -> list[Any]: ...

    def with_version(self, folder: Path) -> Model:
        """The version that a tactic wrote to `folder`. Called on the base model, which must not change."""


@dataclass(frozen=True)
class Split:
    tests: Mapping[str, Sequence[Example]]
    """By domain, each large enough for the gate. Any change starts a new generation."""
    training: Sequence[Example]
    missing_tests: Mapping[str, int]
    """For a domain with no test set yet, the examples that it lacks for one."""


class Answers(NamedTuple):
    """What a version gave for some examples."""

    examples: Sequence[Example]
    outputs: Sequence[Any]


class Monitor(Protocol):
    """What the controller needs to know about one system's data. `split` is called from several threads.

    The controller also uses any of these that it has:

    - `mistakes(old, new, on_new, on_tests)`: more features for each tested domain, given the `Answers` of the
      version that would be adapted, on a sample of the new examples and on each test set.
    - `router(inputs_by_domain)`: a router as the engine stores one, and the share of them that it cannot place.
    - `forget()`: empties its caches of what it has derived from examples.
    """

    def split(self, examples: Sequence[Example], tests: Mapping[str, Sequence[Example]]) -> Split:
        """Divides the examples, oldest first, given the test sets in force. A tried one is never a test.

        Of many tried ones it gets only the newest. If it then changes a test set, it is asked again with all.
        """

    def features(
        self, old: Sequence[Example], new: Sequence[Example], tests: Mapping[str, Sequence[Example]]
    ) -> dict[str, Features]:
        """For each tested domain, how the new data stands to the old and to that test set."""

    def drift(self, traffic: Sequence[Any], known: Sequence[Example]) -> Features:
        """How far recent inputs lie from the labelled data."""

    def objection(self, outputs: Sequence[Any], tests: Sequence[Example]) -> str | None:
        """A reason never to promote the version that gave these outputs, whatever it scores."""


class Rows(Protocol):
    """A system's side of `/systems/{name}/predict` and `/labels`. A `TunegateError` refuses the whole request."""

    def inputs(self, rows: Sequence[Any]) -> Sequence[Any]:
        """What the model gets."""

    def answers(self, inputs: Sequence[Any], outputs: Sequence[Any]) -> Sequence[Any]:
        """What the caller gets, as JSON values."""

    def ids(self, inputs: Sequence[Any]) -> Sequence[str]:
        """Those by which labels may come later, or none."""

    def units(self, rows: Sequence[Any]) -> Sequence[Unit]:
        """The examples in rows that have labels, and in those that wait for one by their `id`."""


class SystemKind(Protocol):
    """The controller and the gateway also use any of these that it has:

    - `utility`: the name of its systems' utility, in place of the setting `loop.utility`.
    - `rows(spec)`: its `Rows`. Without, inputs and outputs are passed as they are.
    - `ready_made(spec)`: versions that come with the settings: by name, the texts of their files by name.
    - `sample()`: options and examples, on which `tunegate plugins check` tries it.
    """

    @property
    def name(self) -> str: ...

    def prepare(self, name: str, options: Mapping[str, Any], recorded: Spec | None) -> Spec:
        """Validates the options and fetches what is needed to start offline.

        `recorded` is the spec of the last start: keep its base unless the options ask for another.
        A `TunegateError` with status 503 sets this system aside; any other stops the start.
        """

    def load(self, spec: Spec, threads: int) -> Model: ...

    def metrics(self, spec: Spec) -> Sequence[str]:
        """The rows of the quality matrix. The gate judges by the first."""

    def monitor(self, spec: Spec, cache: Path) -> Monitor: ...

    def fault(self, input: Any, label: Any) -> str | None:
        """Why this example cannot be stored, if it cannot."""


class Metric(Protocol):
    """A score from 0 to 100, higher being better, in two steps so that resampling is cheap.

    The controller also uses any of these that it has:

    - `reference_free = True`, if it never reads the labels.
    - `for_system(spec)`: the metric for one system, if it depends on the system's options.
    - `score_many(totals)`: `score` for each row at once. It suits statistics that take few distinct values.
    """

    @property
    def name(self) -> str: ...

    @property
    def signature(self) -> str:
        """Tells apart scores that are not comparable."""

    def statistics(self, outputs: Sequence[Any], examples: Sequence[Example]) -> NDArray[np.float64]:
        """One row an example. Rows add up."""

    def score(self, totals: NDArray[np.float64]) -> float: ...
