"""What the controller learns about a pair's text."""

from collections.abc import Mapping, Sequence
from typing import Any

from sacrebleu import corpus_chrf

from tunegate.core import Answers, Example, Features, Split
from tunegate.engine.routing import Router
from tunegate.fip.mistakes import Cures
from tunegate.fip.text import Profile, compare
from tunegate.plugins.translation import holdout
from tunegate.plugins.translation.sketches import Sketcher

_LEAST_LEAD_OVER_CHANCE = 1.2


class TranslationMonitor:
    def __init__(self, sketcher: Sketcher, source: str) -> None:
        self._sketcher, self._source = sketcher, source
        self._marks: dict[int, holdout.Marks] = {}

    def split(self, examples: Sequence[Example], tests: Mapping[str, Sequence[Example]]) -> Split:
        for example in examples:
            if example.id not in self._marks:
                self._marks[example.id] = holdout.marks_of(example.input, self._source)
        return holdout.split(examples, tests, self._marks)

    def features(
        self, old: Sequence[Example], new: Sequence[Example], tests: Mapping[str, Sequence[Example]]
    ) -> dict[str, Features]:
        old_text, new_text = self._profile(old), self._profile(new)
        shared = {
            "count.new_words": new_text.mean_words * len(new),
            "count.old_words": old_text.mean_words * len(old),
            "length.new": new_text.mean_words,
            **_under("new_vs_old", compare(new_text, old_text)),
        }
        features = {}
        for domain, pairs in tests.items():
            test_text = self._profile(pairs)
            features[domain] = {
                **shared,
                "length.test": test_text.mean_words,
                **_under("test_vs_new", compare(test_text, new_text)),
                **_under("test_vs_old", compare(test_text, old_text)),
            }
        return features

    def mistakes(
        self, old: Sequence[Example], new: Sequence[Example], on_new: Answers, on_tests: Mapping[str, Answers]
    ) -> dict[str, Features]:
        cures = Cures(old, new, on_new)
        return {domain: _under("mistakes", cures.of(answers)) for domain, answers in on_tests.items()}

    def drift(self, traffic: Sequence[Any], known: Sequence[Example]) -> Features:
        return compare(self._sketcher.profile(traffic, traffic=True), self._profile(known))

    def router(self, sources: Mapping[str, Sequence[str]]) -> tuple[bytes, float]:
        router = Router.train(sources)
        return router.to_bytes(), router.usual_unknown

    def forget(self) -> None:
        self._sketcher.forget()

    def objection(self, outputs: Sequence[Any], tests: Sequence[Example]) -> str | None:
        # On a test set held out of misaligned feedback, a model that ignores its input can beat a good one.
        references = [pair.label for pair in tests]
        half = len(references) // 2
        by_chance = corpus_chrf(outputs, [references[half:] + references[:half]]).score
        if corpus_chrf(outputs, [references]).score <= _LEAST_LEAD_OVER_CHANCE * by_chance:
            return "its translations match their references hardly better than they match unrelated ones"
        return None

    def _profile(self, pairs: Sequence[Example]) -> Profile:
        return self._sketcher.profile((pair.input for pair in pairs), traffic=any(it.label is None for it in pairs))


def _under(group: str, features: Features) -> Features:
    return {f"{group}.{name}": value for name, value in features.items()}
