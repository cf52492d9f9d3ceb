"""What a plugin implements to add a way to adapt, or a way to price outcomes."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

from tunegate.core.errors import TunegateError
from tunegate.core.records import Example, Forecast, Spec
from tunegate.core.shelf import Shelf

Gain = Mapping[str, float]
"""For each metric, the change in served quality: the domains' gains, weighted by traffic."""

Recipe = dict[str, Any]
"""How a version was made, as JSON values. It is kept with the version and its impact rows."""


@dataclass(frozen=True)
class Situation:
    """One domain of one system, as a tactic sees it."""

    spec: Spec
    domain: str
    new: Sequence[Example]
    old: Sequence[Example]
    """The newest of those tried before, less what proved harmful."""
    time_cap_seconds: float
    shelf: Shelf | None = None

    @property
    def versions(self) -> Shelf:
        if not self.shelf:
            raise TunegateError("a study keeps no stored versions for a tactic to use")
        return self.shelf

    def without_data(self) -> "Situation":
        return replace(self, new=[], old=[])


@dataclass(frozen=True)
class Survey:
    """What a tactic may look at to find its `Start`. Outputs are stored, so asking again is cheap."""

    situation: Situation
    tests: Mapping[str, Sequence[Example]]
    """By domain. They may be measured on, and never trained on."""
    traffic: Callable[[], Sequence[Any]]
    """The domain's latest inputs that have no label."""
    outputs: Callable[[str, Sequence[Example]], Sequence[Any]]
    """Of a version."""
    quality: Callable[[str, str], float]
    """Of a version on a domain's test set, in the gate's metric, as `score` is."""
    score: Callable[[Sequence[Any], Sequence[Example]], float]
    insisted: bool
    """It was asked for by name, and should start if it can at all."""


@dataclass(frozen=True)
class Start:
    """What a run would begin from."""

    parent: str
    situation: Situation
    note: Recipe = field(default_factory=dict)
    """Comes back in the `Job`. The planner does not weigh the same parent and note twice."""
    draws_on: Sequence[str] = ()
    """Other versions that go into it."""
    among: int = 1
    """If it was chosen on the test set, from how many. The gate is that much stricter."""


@dataclass(frozen=True)
class Terms:
    seconds: float
    """The most that it takes. The planner allows for that until past runs tell it better."""
    price: float = 1.0
    """In fine-tunes: the utility's cost is multiplied by it."""
    min_new: int = 1
    """The precondition: the planner does not consider fewer new examples."""
    latency: float | None = None
    """Steps until its result serves, if that is not just the time that it runs."""
    fee: float = 0.0
    """Paid to others, in the utility's own unit."""
    seconds_a_segment: float = 0.0
    """How much longer its version takes over each input that it serves."""


@dataclass(frozen=True)
class Job:
    situation: Situation
    parent: Path | None
    """The folder of the version that it continues, by default the one that serves. None for the base model."""
    output: Path
    threads: int
    seed: int
    report: Callable[[float], None]
    """Takes the fraction done."""
    note: Recipe = field(default_factory=dict)


@dataclass(frozen=True)
class Probe:
    situation: Situation
    parent: Path | None
    tests: Mapping[str, Sequence[Example]]
    """By domain. They may be measured on, and never trained on."""
    threads: int


class Tactic(Protocol):
    """The controller also uses any of these that it has:

    - `probe(asked: Probe)`: features for each tested domain, from a small fraction of the work of `execute`.
    - `sketch(situation, threads)`: a cheap `Model` that is like the one it would make, or None if it has nothing
      to offer. On a stream, the sketch's lead on the test set takes the place of the prior.
    - `afresh(situation, threads, seed)`: the `Model` that it would make, if that owes nothing to the served one.
      Such a tactic makes a stream's first version, and is what `backfill` studies.

    And these, on a system with fixed test sets:

    - `start(survey)`: its `Start`, or None if it has nothing to offer now. Its precondition, besides `min_new`.
    - `rehearse(start, survey)`: by domain, the outputs that its version would give on the test set.
    - `learns_like`: the name of a tactic whose FID and predictors it shares.
    - `leaves_data_new = True`: it trains no model, so what it has seen is still new to the other tactics.
    - `needs_all_data = True`: before it runs, `start` is asked again with all that was ever tried.
    - `works_outside = True`: its `Start` has inputs for people to label, and `execute` writes their job's file.
    """

    @property
    def name(self) -> str: ...

    @property
    def kinds(self) -> Collection[str]:
        """The kinds of system that it can adapt."""

    @property
    def prior(self) -> Forecast | Mapping[str, Forecast]:
        """The gain that the planner assumes until outcomes tell it better: for every metric, or for some."""

    def terms(self, situation: Situation) -> Terms: ...

    def execute(self, job: Job) -> Recipe:
        """Writes a candidate version into `job.output`. Runs in a Ray task, at low priority."""


@dataclass(frozen=True)
class Outlook:
    """What one decision about one system can expect."""

    inputs_a_second: float
    horizon: int
    spec: Spec | None = None
    quality: Sequence[Mapping[str, Forecast]] = ()
    """For each step, by metric: the served quality if nothing is done."""


class Utility(Protocol):
    """What outcomes cost the user. No cost is negative. The planner minimises their expected sum.

    The planner also uses any of these that it has:

    - `within(outlook)`: the utility for one decision.
    - `price(terms)`: what `acting` gets in place of `terms.price`. `terms.seconds` is then the expected time.
    - `grid`: changes to a stream's options, each of which `simulate --grid` replays.
    """

    @property
    def name(self) -> str: ...

    def prices(self) -> Mapping[str, float]:
        """The assumptions that `explain` shows."""

    def acting(self, price: float, gain: Gain) -> float:
        """The cost, paid once, of a tactic that turns out to bring `gain`."""

    def missing(self, gain: Gain) -> float:
        """The cost of one step spent without a `gain` that was to be had."""

    def running(self, step: int, gained: Gain) -> float:
        """The cost of serving through one step, `gained` above the quality that waiting gives."""
