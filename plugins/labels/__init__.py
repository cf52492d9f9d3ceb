"""The `request-labels` tactic: an XLIFF job of the traffic that would teach most, for translators."""

from dataclasses import replace

from pydantic import Field, NonNegativeFloat, PositiveInt

from tunegate.core import (
    Example,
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
from tunegate.core.records import MIN_TEST_EXAMPLES, MOST_TRAFFIC_CHARACTERS


class RequestOptions(Section):
    price_a_word: NonNegativeFloat | None = None
    """In the utility's money. Without one, translators are asked only by 'adapt --tactic'."""
    words: PositiveInt = 4000
    min_pairs: PositiveInt = 100
    latency: float = Field(1, ge=0, le=24)


class RequestLabels:
    name = "request-labels"
    kinds = ("translation",)
    prior = Forecast(0, 3, 8)
    learns_like = "finetune"
    works_outside = True

    def __init__(self, options: RequestOptions) -> None:
        self._options = options

    def terms(self, situation: Situation) -> Terms:
        """With the fine-tune that is to follow."""
        from tunegate.plugins.labels.picking import words_in

        fee = (self._options.price_a_word or 0) * sum(
            words_in(it.input) for it in situation.new if it.label is None
        )
        return Terms(situation.time_cap_seconds, min_new=0, latency=self._options.latency, fee=fee)

    def start(self, survey: Survey) -> Start | None:
        """Not while the domain has enough labels that nothing has learned from, nor for too few to learn from."""
        situation, least = survey.situation, self._options.min_pairs
        tests = survey.tests.get(situation.domain, ())
        if not survey.insisted and (self._options.price_a_word is None or len(situation.new) >= least):
            return None
        from tunegate.plugins.labels.picking import pick

        assert situation.spec.languages
        whole = [text for text in survey.traffic() if len(text) < MOST_TRAFFIC_CHARACTERS]
        known = [each.input for each in (*situation.old, *situation.new, *tests)]
        picked = pick(whole, known, self._options.words, situation.spec.languages[0])
        needed = 1 if survey.insisted else least - len(situation.new) + MIN_TEST_EXAMPLES * (not tests)
        wanted = [Example(0, situation.domain, text, None) for text in picked]
        return Start(situation.versions.serving, replace(situation, new=wanted)) if len(picked) >= needed else None

    def execute(self, job: Job) -> Recipe:
        from tunegate.plugins.labels.xliff_job import write_job

        spec, domain, sources = job.situation.spec, job.situation.domain, [it.input for it in job.situation.new]
        assert spec.languages
        (job.output / "job.xlf").write_bytes(write_job(sources, spec.languages, domain, f"job-{job.seed}"))
        return {}


@hookimpl
def tactics(settings: Settings) -> list[Tactic]:
    return [RequestLabels(settings.section(RequestLabels.name, RequestOptions))]
