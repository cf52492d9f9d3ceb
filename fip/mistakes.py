"""Whether new pairs hold the cure for what a translator gets wrong on a test set.

Words count by their length, as they do in chrF, and every sum is in percent of the test set's references.
"""

import itertools
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from rapidfuzz import fuzz, process

from tunegate.core.records import Example
from tunegate.core.systems import Answers, Features

_TOKEN = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+|[^\w\s]")
_MOST_PAIRS = 2000
_MOST_TESTS = 400
_MOST_CHARACTERS = 300
_SIGHTINGS_TO_LEARN = (2, 16)
_COUNTED = ("words", "pairs")
_TRIFLE = 0.1
_CLOSE = 70  # percent of two sources' characters


def _words(text: str) -> Counter[str]:
    return Counter(_TOKEN.findall(text))


def _word_pairs(text: str) -> Counter[str]:
    words = _TOKEN.findall(text)
    return Counter(map(" ".join, itertools.pairwise(words)))


def _letters(text: str) -> Counter[str]:
    return Counter("".join(text.split()))


_UNITS: dict[str, Callable[[str], Counter[str]]] = {"words": _words, "pairs": _word_pairs, "letters": _letters}


def _total(counts: Iterable[Counter[str]]) -> Counter[str]:
    total = Counter[str]()
    for each in counts:
        total.update(each)
    return total


class _Tally:
    """The units that some outputs have right, lack, and have too many of."""

    def __init__(self, answers: Answers, units: Callable[[str], Counter[str]]) -> None:
        sides = [(units(each.label), units(output)) for each, output in zip(*answers, strict=True)]
        self.right = _total(wanted & given for wanted, given in sides)
        self.lacking = _total(wanted - given for wanted, given in sides)
        self.extra = _total(given - wanted for wanted, given in sides)
        self._size = max(1, sum(len(unit) * count for unit, count in (self.right + self.lacking).items()))

    def share(self, counts: Counter[str], weight: Callable[[str], float]) -> float:
        return 100 * sum(len(unit) * count * weight(unit) for unit, count in counts.items()) / self._size

    def pull(self, unit: str) -> float:
        """From -1 to 1: how training on these pairs would change the unit's use."""
        lacking, extra = self.lacking[unit], self.extra[unit]
        return (lacking - extra) / (lacking + extra + self.right[unit] + 1)


class _Body:
    """Training pairs, through an even sample."""

    def __init__(self, pairs: Sequence[Example]) -> None:
        self.pairs = pairs[:: math.ceil(len(pairs) / _MOST_PAIRS) or 1]
        self._scale = len(pairs) / max(1, len(self.pairs))
        self._counts = {name: _total(_UNITS[name](each.label) for each in self.pairs) for name in _COUNTED}

    def sightings(self, name: str, unit: str) -> float:
        return self._scale * self._counts[name][unit]

    def nearest(self, tests: Answers) -> tuple[np.ndarray, np.ndarray]:
        """For each test: how close the closest source is, and by how much its target beats the output."""
        if not self.pairs:
            return np.zeros(len(tests.examples)), np.zeros(len(tests.examples))
        sources = ([each.input[:_MOST_CHARACTERS] for each in side] for side in (tests.examples, self.pairs))
        likeness = process.cdist(*sources, scorer=fuzz.ratio, score_cutoff=_CLOSE)
        leads = [
            fuzz.ratio(self.pairs[best].label, test.label) - fuzz.ratio(output, test.label) if row[best] else 0
            for test, output, row, best in zip(*tests, likeness, likeness.argmax(1), strict=True)
        ]
        return likeness.max(1), np.array(leads)


class Cures:
    def __init__(self, old: Sequence[Example], new: Sequence[Example], on_new: Answers) -> None:
        self._old, self._new = _Body(old), _Body(new)
        self._on_new = {name: _Tally(on_new, units) for name, units in _UNITS.items()}
        self._shortfall = _shortfall(on_new)

    def of(self, tests: Answers) -> Features:
        stride = math.ceil(len(tests.examples) / _MOST_TESTS)
        tests = Answers(tests.examples[::stride], tests.outputs[::stride])
        features = {"shortfall.new": self._shortfall, "shortfall.test": _shortfall(tests)}
        for name, units in _UNITS.items():
            tally = _Tally(tests, units)
            found = self._pulls(tally, self._on_new[name]) | (self._taught(tally, name) if name in _COUNTED else {})
            features |= {f"{name}.{key}": value for key, value in found.items()}
        features |= balances(features)
        (new_likeness, leads), (old_likeness, _) = self._new.nearest(tests), self._old.nearest(tests)
        sizes, closer = [len(each.label) for each in tests.examples], new_likeness > old_likeness
        features["nearest.closer"] = float(np.average(closer, weights=sizes)) * 100
        features["nearest.lead"] = float(np.average(leads * closer, weights=sizes))
        features["nearest.repeated_lead"] = float(np.average(np.maximum(leads, 0) * ~closer, weights=sizes))
        return features

    def _pulls(self, test: _Tally, new: _Tally) -> Features:
        return {
            "pulled_in": test.share(test.lacking, new.pull),
            "pulled_out": -test.share(test.extra, new.pull),
            "at_risk": test.share(test.right, lambda unit: max(0.0, -new.pull(unit))),
        }

    def _taught(self, test: _Tally, name: str) -> Features:
        def learned(half: int) -> Callable[[str], float]:
            def progress(unit: str) -> float:
                before = self._old.sightings(name, unit)
                after = before + self._new.sightings(name, unit)
                return after / (after + half) - before / (before + half)

            return progress

        return {
            f"{sort}_{half}": test.share(counts, learned(half))
            for sort, counts in (("taught", test.lacking), ("mistaught", test.extra))
            for half in _SIGHTINGS_TO_LEARN
        }


def balances(found: Features) -> Features:
    """Long or free translations hold many of the wrong words as well as the right ones, and teach little."""
    net = {
        f"{unit}.net_pull": found[f"{unit}.pulled_in"] + found[f"{unit}.pulled_out"] - found[f"{unit}.at_risk"]
        for unit in _UNITS
    }
    for unit, half in itertools.product(_COUNTED, _SIGHTINGS_TO_LEARN):
        good, bad = found[f"{unit}.taught_{half}"], found[f"{unit}.mistaught_{half}"]
        net[f"{unit}.net_{half}"] = good - bad
        net[f"{unit}.odds_{half}"] = math.log((good + _TRIFLE) / (bad + _TRIFLE))
    return net


def _shortfall(answers: Answers) -> float:
    """By how much the references are longer than the outputs, as a logarithm."""
    wanted, given = sum(len(each.label) for each in answers.examples), sum(map(len, answers.outputs))
    return math.log((1 + wanted) / (1 + given))
