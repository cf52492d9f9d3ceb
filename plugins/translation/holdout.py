"""Decides which pairs are tested on and which are trained on."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from tunegate.core import Example, Split
from tunegate.core.records import MIN_TEST_EXAMPLES
from tunegate.engine.segmentation import split_sentences

Marks = tuple[float, ...]

HELD_OUT_SHARE = 0.1
MOST_HELD_OUT = 500
MOST_SUPPLIED = 2000
_GROWTH_FOR_A_GENERATION = 1.25
_SHORTEST_TELLING_SENTENCE = 20  # characters; a shared "Thank you." gives nothing away
_NOT_WORDING = re.compile(r"[\W\d_]+")


def family(text: str) -> float:
    """A stable number from 0 to 1, shared by texts that differ only in case, spacing, punctuation or digits."""
    wording = _NOT_WORDING.sub("", unicodedata.normalize("NFKC", text).casefold())
    return int.from_bytes(hashlib.blake2b(wording.encode(), digest_size=6).digest()) / 2**48


def marks_of(text: str, language: str) -> Marks:
    """The text's family, then those of its sentences: a model learns and is scored a sentence at a time."""
    sentences = split_sentences(text, language)
    telling = [each for each in sentences if len(each) >= _SHORTEST_TELLING_SENTENCE] if len(sentences) > 1 else []
    return family(text), *map(family, telling)


def split(examples: Sequence[Example], tests: Mapping[str, Sequence[Example]], marks: Mapping[int, Marks]) -> Split:
    families = {example.id: marks[example.id][0] for example in examples}
    trained = {mark for example in examples if example.tried for mark in marks[example.id]}
    by_domain: dict[str, list[Example]] = defaultdict(list)
    for example in _latest(examples):
        by_domain[example.domain].append(example)

    next_tests, missing = {}, {}
    withheld: set[float] = set()
    for domain, pairs in by_domain.items():
        untrained = [pair for pair in pairs if trained.isdisjoint(marks[pair.id])]
        current = [pair for pair in tests.get(domain, ()) if trained.isdisjoint(marks[pair.id])]
        chosen = _test_set(sorted(untrained, key=lambda pair: families[pair.id]), current, families)
        for pair in (*chosen, *current, *(pair for pair in pairs if pair.supplied_test)):
            withheld.update(marks[pair.id])
        if len(chosen) < MIN_TEST_EXAMPLES:
            missing[domain] = MIN_TEST_EXAMPLES - len(chosen)
        else:
            next_tests[domain] = chosen if _is_a_new_generation(chosen, current) else current
    training = [pair for pairs in by_domain.values() for pair in pairs if withheld.isdisjoint(marks[pair.id])]
    return Split(next_tests, sorted(training, key=lambda pair: pair.id), missing)


def _latest(examples: Iterable[Example]) -> Iterable[Example]:
    """A later correction of a source replaces the earlier one."""
    return {(pair.domain, pair.supplied_test, pair.input, pair.variant): pair for pair in examples}.values()


def _test_set(
    untrained: Sequence[Example], current: Sequence[Example], families: Mapping[int, float]
) -> list[Example]:
    """Supplied pairs, those held out before, and, unless enough were supplied, the lowest hashes of the rest."""
    supplied = list({families[pair.id]: pair for pair in untrained if pair.supplied_test}.values())[:MOST_SUPPLIED]
    held_before = {pair.input for pair in current if not pair.supplied_test}
    taken = {families[pair.id] for pair in supplied}
    chosen = list(supplied)
    feedback = (pair for pair in untrained if not pair.supplied_test)
    for pair in sorted(feedback, key=lambda pair: pair.input not in held_before):
        has_room = len(supplied) < MIN_TEST_EXAMPLES and len(chosen) < MOST_HELD_OUT
        wanted = len(chosen) < MIN_TEST_EXAMPLES or (has_room and families[pair.id] < HELD_OUT_SHARE)
        if families[pair.id] not in taken and (wanted or pair.input in held_before):
            taken.add(families[pair.id])
            chosen.append(pair)
    return sorted(chosen, key=lambda pair: pair.id)


def _is_a_new_generation(chosen: Sequence[Example], current: Sequence[Example]) -> bool:
    """Held-out pairs join in steps, so that scores stay comparable. A corrected reference counts at once."""
    known = {pair.id for pair in current}
    changed = [pair for pair in chosen if pair.id not in known]
    return (
        len(current) < MIN_TEST_EXAMPLES
        or any(pair.supplied_test for pair in changed)
        or not known <= {pair.id for pair in chosen}
        or len(chosen) >= _GROWTH_FOR_A_GENERATION * len(current)
    )
