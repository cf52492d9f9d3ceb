"""Splits and describes a classifier's rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from tunegate.core import Answers, Example, Features, Split, Timeline
from tunegate.core.records import GENERAL, MIN_TEST_EXAMPLES
from tunegate.plugins.classifier import steps
from tunegate.plugins.classifier.confusion import rates
from tunegate.plugins.classifier.delay import Verdicts, estimated_confusion, negative_entropy
from tunegate.plugins.classifier.options import Estimate, Setup
from tunegate.plugins.classifier.shifts import column_shifts, score_shift, thinned

_TESTS_A_STEP = 1 / 3
_TESTS_OF_A_CLASS = 30
_LEAST_UNLABELLED = 1 / 4  # of a step


class ClassifierMonitor:
    def __init__(self, setup: Setup) -> None:
        self._setup, self.window = setup, setup.window

    def split(self, examples: Sequence[Example], tests: Mapping[str, Sequence[Example]]) -> Split:
        """The test set is the newest rows, all later than any that a version has had."""
        examples = steps.without_strays(self._setup, examples)
        labels, size = [0, 0], max(MIN_TEST_EXAMPLES, self._setup.rows_a_step * _TESTS_A_STEP)
        for count, example in enumerate(reversed(examples), 1):
            if example.tried:
                break
            labels[int(example.label)] += 1
            if count >= size and min(labels) >= _TESTS_OF_A_CLASS:
                return Split({GENERAL: examples[-count:]}, examples[:-count], {})
        # A correction, or a label that came out of turn, does not take away the test set that is in force.
        if in_force := {each.id for each in tests.get(GENERAL, ())}:
            kept = [replace(each, tried=False) for each in examples if each.id in in_force and not each.tried]
            if len(kept) >= MIN_TEST_EXAMPLES:
                return Split({GENERAL: kept}, [each for each in examples if each.id not in in_force], {})
        return Split({}, examples, {GENERAL: round(max(size - sum(labels), _TESTS_OF_A_CLASS - min(labels), 1))})

    def timeline(self, examples: Sequence[Example], earlier: int, traffic: Sequence[Any]) -> Timeline:
        return steps.timeline(self._setup, examples, earlier, traffic)

    def climate(self, step: Sequence[Example]) -> Features:
        return {"volume": len(step), "positive_rate": 100 * sum(each.label for each in step) / len(step)}

    def features(
        self, old: Sequence[Example], new: Sequence[Example], tests: Mapping[str, Sequence[Example]]
    ) -> dict[str, Features]:
        shifts = column_shifts(self._setup.columns, *([each.input for each in thinned(it)] for it in (old, new)))
        return {domain: {f"input.{name}": value for name, value in shifts.items()} for domain in tests}

    def present(self, unseen: Answers, seen: Sequence[Any], unlabelled: Sequence[Any]) -> Features:
        enough = len(unlabelled) >= self._setup.rows_a_step * _LEAST_UNLABELLED
        known, asked, trained = _verdicts(unseen.outputs, unlabelled if enough else unseen.outputs, seen)
        labels = np.array([each.label for each in unseen.examples], bool)
        found = {
            "output.flagged": float(asked.flagged.mean()),
            "output.uncertainty": -float(negative_entropy(asked).mean()),
        }
        if seen:
            found["output.scores_js"] = score_shift(trained.probabilities, asked.probabilities)
            found["output.uncertainty_js"] = score_shift(-negative_entropy(trained), -negative_entropy(asked))
        for method in get_args(Estimate) if enough else ():
            for metric, rate in rates(estimated_confusion(method, known, labels, asked)).items():
                found[f"estimate.{method}.{metric}"] = float(rate)
                if method == self._setup.estimate:
                    found[f"now.{metric}"] = float(rate)
        return found

    def drift(self, traffic: Sequence[Any], known: Sequence[Example]) -> Features:
        shifts = column_shifts(self._setup.columns, [each.input for each in known], thinned(traffic))
        return {name: value for name, value in shifts.items() if name.startswith("js_")}

    def objection(self, outputs: Sequence[Any], tests: Sequence[Example]) -> str | None:
        """Either way it would keep one half of the SLA for nothing."""
        flagged = sum(output[0] for output in outputs)
        return None if 0 < flagged < len(outputs) else f"it flags {'every' if flagged else 'no'} row"


def _verdicts(*outputs: Sequence[Any]) -> list[Verdicts]:
    """Logged scores need not be probabilities, and are then scaled as if they were."""
    tables: list[NDArray[np.float64]] = [np.array(each, float).reshape(-1, 2) for each in outputs]
    scores = np.concatenate([[0, 1], *(table[:, 1] for table in tables)])
    return [Verdicts(table[:, 0] > 0, (table[:, 1] - scores.min()) / np.ptp(scores)) for table in tables]
