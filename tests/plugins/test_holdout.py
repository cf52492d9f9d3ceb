import random
from dataclasses import replace

import pytest

from tests.support.toy_language import sentences
from tunegate.core import Example
from tunegate.plugins.translation import holdout
from tunegate.plugins.translation.holdout import family

TEXTS = sentences(6000, seed=0)


def split(examples, tests):
    return holdout.split(examples, tests, {pair.id: holdout.marks_of(pair.input, "en") for pair in examples})


def examples(numbers, domain="chat", **flags):
    return [Example(number, domain, TEXTS[number], "target", **flags) for number in numbers]


def inputs(pairs):
    return {pair.input for pair in pairs}


def families(pairs):
    return {family(pair.input) for pair in pairs}


def test_a_small_domain_says_what_it_lacks():
    found = split(examples(range(60)), {})
    assert (found.tests, found.training, found.missing_tests) == ({}, [], {"chat": 40})


def test_the_same_pairs_are_held_out_in_any_order():
    pairs = examples(range(3000))
    held_out = split(pairs, {}).tests["chat"]
    assert 250 < len(held_out) < 350
    assert split(random.Random(0).sample(pairs, len(pairs)), {}).tests["chat"] == held_out


def test_with_a_supplied_set_only_its_near_duplicates_are_withheld():
    twin = Example(9000, "another", f"  {TEXTS[0].upper()} 42!", "target")
    found = split([*examples(range(100), supplied_test=True), *examples(range(100, 400)), twin], {})
    assert inputs(found.tests["chat"]) == set(TEXTS[:100])
    assert inputs(found.training) == set(TEXTS[100:400])


def test_a_supplied_set_drops_what_was_trained_on():
    supplied = [replace(pair, id=pair.id + 9000) for pair in examples(range(150), supplied_test=True)]
    found = split([*examples(range(30), tried=True), *supplied], {})
    assert inputs(found.tests["chat"]) == set(TEXTS[30:150])


def test_the_latest_correction_is_the_one_trained_on():
    pairs = [*examples(range(100), supplied_test=True), *examples([500], tried=True)]
    correction = Example(9000, "chat", TEXTS[500], "better")
    assert split([*pairs, correction], {}).training == [correction]


def test_a_test_sentence_inside_a_paragraph_is_withheld_too():
    told = "Your parcel left our warehouse today."
    tests = [*examples(range(100), supplied_test=True), Example(8000, "chat", f"Hello. {told}", "target", True)]
    leaking, harmless = (
        Example(9000, "chat", f"{told} Bye.", "target"),
        Example(9001, "chat", "Hello. Bye.", "target"),
    )
    assert split([*tests, leaking, harmless], {}).training == [harmless]
    assert len(split([*tests, replace(leaking, tried=True)], {}).tests["chat"]) == 100


def test_near_duplicates_count_as_one_test():
    orders = [Example(number, "chat", f"Order {number} shipped.", "target", True) for number in range(150)]
    assert split(orders, {}).missing_tests == {"chat": 99}


def test_a_corrected_reference_replaces_the_old_one():
    pairs = examples(range(300))
    tests = split(pairs, {}).tests
    correction = replace(tests["chat"][0], id=9000, label="better")
    assert split([*pairs, correction], tests).tests["chat"] == [*tests["chat"][1:], correction]


@pytest.mark.parametrize("seed", range(8))
def test_test_sets_only_grow_and_never_meet_training(seed):
    chance, pairs, tests, generations = random.Random(seed), [], {}, 0
    for _ in range(25):
        domain, supplied = chance.choice(["chat", "law"]), chance.random() < 0.05
        for text in chance.sample(TEXTS, chance.randint(1, 200)):
            pairs.append(Example(len(pairs), domain, chance.choice([text, text.upper()]), "target", supplied))
        found = split(pairs, tests)
        tested = {family(pair.input) for domain in found.tests.values() for pair in domain}
        assert not tested & {family(pair.input) for pair in [*found.training, *(p for p in pairs if p.tried)]}
        assert all(families(tests[domain]) <= families(found.tests[domain]) for domain in tests)
        assert split(pairs, found.tests).tests == found.tests
        generations, tests = generations + (found.tests != tests), found.tests
        if chance.random() < 0.5:
            for pair in found.training:
                pairs[pair.id] = replace(pair, tried=True)
    assert 2 <= generations < 25
