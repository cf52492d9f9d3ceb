import random

import pytest

from tunegate.plugins.ranking.ranker import Ranker, Segment

_SYLLABLES = [consonant + vowel for consonant in "bdklmnprst" for vowel in "aeiou"]
_WORDS = {syllable + "n": syllable[::-1] + "ra" for syllable in _SYLLABLES}


def _made_up(count, seed, systems=("a", "b", "c")):
    """Each segment has a right output, one with a wrong word and one cut short, dealt to the systems at random."""
    chance, segments = random.Random(seed), []
    for _ in range(count):
        source = chance.sample(sorted(_WORDS), 6)
        right = [_WORDS[word] for word in source]
        wrong = [*right[:2], _WORDS[chance.choice(sorted(_WORDS.keys() - source))], *right[3:]]
        scored = chance.sample([(" ".join(right), 90.0), (" ".join(wrong), 60.0), (" ".join(right[:3]), 30.0)], 3)
        outputs, scores = zip(*scored, strict=True)
        segments.append(Segment(" ".join(source), outputs, scores, " ".join(right), systems))
    return segments


@pytest.fixture(scope="session")
def made_up():
    return _made_up


@pytest.fixture(scope="session")
def trained():
    return Ranker.train(_made_up(100, 0))
