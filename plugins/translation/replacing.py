"""The `replace` tactic: a stored version, or another configured model, takes over a domain."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import NonNegativeFloat

from tunegate.core import Forecast, Job, Recipe, Section, Situation, Start, Survey, Terms
from tunegate.plugins.translation.parts import Parts

_SECONDS = 5


class ReplaceOptions(Section):
    price: NonNegativeFloat = 0.1


class Replace:
    name = "replace"
    kinds = ("translation",)
    prior = Forecast(0, 0, 0)
    leaves_data_new = True

    def __init__(self, options: ReplaceOptions) -> None:
        self._options = options

    def terms(self, situation: Situation) -> Terms:
        return Terms(_SECONDS, self._options.price, min_new=0)

    def start(self, survey: Survey) -> Start | None:
        """The best of many on the test set may be so by luck, so the gate is told how many there were."""
        situation, shelf = survey.situation, survey.situation.versions
        quality = {name: survey.quality(name, situation.domain) for name in shelf.contenders()}
        best = max(quality, key=quality.__getitem__, default=None)
        if not best or not (survey.insisted or quality[best] > survey.quality(shelf.serving, situation.domain)):
            return None
        return Start(best, situation.without_data(), {"in_place_of": shelf.serving}, among=len(quality))

    def rehearse(self, start: Start, survey: Survey) -> Mapping[str, Sequence[Any]]:
        domain = start.situation.domain
        return {domain: survey.outputs(start.parent, survey.tests[domain])}

    def execute(self, job: Job) -> Recipe:
        Parts(job.parent).copy_to(job.output)
        return {}
