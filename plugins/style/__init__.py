"""The `house-style` tactic: a domain's typography, learned from its corrections and applied with no training."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic import NonNegativeFloat, PositiveInt

from tunegate.core import (
    Forecast,
    Job,
    Recipe,
    Section,
    Settings,
    Situation,
    Start,
    Survey,
    Tactic,
    Terms,
    hookimpl,
)
from tunegate.plugins.translation.parts import SELECTION, STYLE, Parts

_SECONDS = 5
_MOST_PAIRS = 1000


class StyleOptions(Section):
    price: NonNegativeFloat = 0.05
    min_pairs: PositiveInt = 20


class HouseStyle:
    name = "house-style"
    kinds = ("translation",)
    prior = Forecast(0, 0.5, 1.5)
    leaves_data_new = True

    def __init__(self, options: StyleOptions) -> None:
        self._options = options

    def terms(self, situation: Situation) -> Terms:
        return Terms(_SECONDS, self._options.price, min_new=0)

    def start(self, survey: Survey) -> Start | None:
        from tunegate.engine.text.typography_learning import learn

        situation, serving = survey.situation, survey.situation.versions.serving
        pairs = [*situation.old, *situation.new][-_MOST_PAIRS:]
        if len(pairs) < self._options.min_pairs or not (style := learn([each.label for each in pairs])):
            return None
        outputs = survey.outputs(serving, survey.tests[situation.domain])
        if not survey.insisted and all(style.apply(each) == each for each in outputs):
            return None
        return Start(serving, replace(situation, new=pairs, old=[]), style.model_dump(mode="json"))

    def rehearse(self, start: Start, survey: Survey) -> Mapping[str, Sequence[Any]]:
        """Other domains that the same version serves may share the style."""
        from tunegate.engine.text.typography import Typography

        style, shelf = Typography.model_validate(start.note), start.situation.versions
        alike = {it: tests for it, tests in survey.tests.items() if shelf.release.version_for(it) == start.parent}
        return {it: [*map(style.apply, survey.outputs(start.parent, tests))] for it, tests in alike.items()}

    def execute(self, job: Job) -> Recipe:
        from tunegate.engine.text.typography import Typography

        style = Typography.model_validate(job.note)
        Parts(job.parent).copy_to(job.output)
        for folder in (job.output, *job.output.glob(f"{SELECTION}/rival-*")):
            (folder / STYLE).write_text(style.model_dump_json(), encoding="utf-8")
        return {"pairs": len(job.situation.new), "style": style.describe()}


@hookimpl
def tactics(settings: Settings) -> list[Tactic]:
    return [HouseStyle(settings.section(HouseStyle.name, StyleOptions))]
