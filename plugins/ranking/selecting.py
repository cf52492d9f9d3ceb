"""The `select` tactic: several versions translate each text of a domain, and a ranker picks one."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pydantic import Field, NonNegativeFloat

from tunegate.core import Example, Forecast, Job, Recipe, Section, Situation, Start, Survey, Terms
from tunegate.plugins.translation.parts import SELECTION, Parts

if TYPE_CHECKING:
    from tunegate.plugins.ranking.ranker import Ranker

_LEAST_PAIRS, _MOST_PAIRS = 64, 256
_SECONDS = 30


class SelectOptions(Section):
    rivals: int = Field(2, ge=1, le=5)
    within: NonNegativeFloat = 3
    """A version that is more points than this behind the served one is no rival."""
    price: NonNegativeFloat = 2
    """Of serving with one more version, in fine-tunes."""
    seconds_a_segment: NonNegativeFloat = 0.01


class Select:
    name = "select"
    kinds = ("translation",)
    prior = Forecast(-0.2, 0.3, 1)
    leaves_data_new = True

    def __init__(self, options: SelectOptions) -> None:
        self._options = options

    def terms(self, situation: Situation) -> Terms:
        extra = self._options.rivals * self._options.seconds_a_segment
        return Terms(_SECONDS, self._options.price, min_new=0, seconds_a_segment=extra)

    def start(self, survey: Survey) -> Start | None:
        """The ranker learns from new pairs only: on those that a version was trained on, it looks too good."""
        situation, shelf = survey.situation, survey.situation.versions
        selecting = {
            it.name for it in shelf.records if any(each.tactic == self.name for each in shelf.lineage(it.name))
        }
        if len(situation.new) < _LEAST_PAIRS or (shelf.serving in selecting and not survey.insisted):
            return None
        own = survey.quality(shelf.serving, situation.domain)
        others = {survey.quality(it, situation.domain): it for it in shelf.contenders() if it not in selecting}
        near = [it for it in others if it != own and (survey.insisted or it >= own - self._options.within)]
        if not (rivals := [others[it] for it in sorted(near, reverse=True)[: self._options.rivals]]):
            return None
        # Doubling steps, so that each few pairs do not bring another rehearsal.
        pairs = situation.new[: min(_MOST_PAIRS, 1 << len(situation.new).bit_length() - 1)]
        note = {"rivals": rivals, "pairs": len(pairs), "first": pairs[0].id}
        return Start(shelf.serving, replace(situation, new=pairs, old=[]), note, draws_on=rivals)

    def rehearse(self, start: Start, survey: Survey) -> Mapping[str, Sequence[Any]]:
        names, tests = [start.parent, *start.draws_on], survey.tests[start.situation.domain]
        ranker = _trained(start.situation.new, names, survey.outputs)
        candidates = [*zip(*(survey.outputs(name, tests) for name in names), strict=True)]
        picks = zip(candidates, ranker.best([each.input for each in tests], candidates), strict=True)
        return {start.situation.domain: [each[place] for each, place in picks]}

    def execute(self, job: Job) -> Recipe:
        shelf, pairs = job.situation.versions, job.situation.new
        names, selection = [shelf.serving, *job.note["rivals"]], job.output / SELECTION
        ranker = _trained(pairs, names, lambda name, _: shelf.load(name).predict([each.input for each in pairs]))
        Parts(job.parent).copy_to(job.output, leaving=(SELECTION,))
        (selection / "ranker").mkdir(parents=True)
        ranker.save(selection / "ranker")
        for number, name in enumerate(names[1:]):
            (place := selection / f"rival-{number}").mkdir()
            with shelf.folder(name) as folder:
                Parts(folder).copy_to(place)
        return {"among": names, "pairs": len(pairs)}


def _trained(
    pairs: Sequence[Example], names: Sequence[str], outputs: Callable[[str, Sequence[Example]], Sequence[Any]]
) -> Ranker:
    from tunegate.plugins.ranking.ranker import Ranker, Segment

    candidates = zip(*(outputs(name, pairs) for name in names), strict=True)
    return Ranker.train(
        [Segment(it.input, each, reference=it.label) for it, each in zip(pairs, candidates, strict=True)]
    )
