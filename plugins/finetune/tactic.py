"""The `finetune` tactic: a LoRA adapter, continued from the version that serves the domain."""

from tunegate.core import Features, Forecast, Job, Probe, Recipe, Situation, Terms
from tunegate.plugins.finetune.options import FinetuneOptions


class Finetune:
    name = "finetune"
    kinds = ("translation",)
    prior = Forecast(0.0, 3.0, 8.0)

    def __init__(self, options: FinetuneOptions) -> None:
        self._options = options

    def terms(self, situation: Situation) -> Terms:
        return Terms(seconds=situation.time_cap_seconds, min_new=self._options.min_new_pairs)

    def probe(self, asked: Probe) -> dict[str, Features]:
        from tunegate.plugins.finetune.probes import probe

        return probe(asked, self._options)

    def execute(self, job: Job) -> Recipe:
        from tunegate.plugins.finetune.training import finetune

        return finetune(job, self._options)
