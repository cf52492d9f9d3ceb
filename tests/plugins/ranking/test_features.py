from math import exp

import numpy as np
import pytest
from sacrebleu import sentence_chrf

from tunegate.plugins.ranking.features import Extractor
from tunegate.plugins.ranking.language_model import LanguageModel
from tunegate.plugins.ranking.lexicon import Lexicon
from tunegate.plugins.ranking.overlap import chrf
from tunegate.plugins.ranking.segments import Segment, folds_of
from tunegate.plugins.ranking.surface import broken, surface
from tunegate.plugins.ranking.text import Text
from tunegate.plugins.ranking.training import Lessons


def test_chrf_is_sacrebleus():
    texts = ["Le chat dort.", "Le chat dort sur le chat", "le", "", "猫が寝ている 😀", "aaaaaaaa", "aaa a"]
    expected = [[sentence_chrf(output, [reference]).score for reference in texts] for output in texts]
    assert chrf(texts) == pytest.approx(np.array(expected))


def test_the_language_model_smooths_as_witten_and_bell_do():
    seen = LanguageModel.fit([[10, 20], [10, 30]]).describe([10, 20])
    first = (2 + (2 + 2 / 10) / 3) / 3
    second = (1 + 2 * (1 + 2 * 1 / 10) / 4) / 4
    end = (1 + (1 + 2 / 10) / 2) / 2
    assert exp(3 * seen["log probability"]) == pytest.approx(first * second * end, rel=1e-4)
    assert LanguageModel.fit([[10, 20]]).describe([10, 20, 99])["unknown words"] == 1 / 4


def test_the_lexicon_finds_which_word_translates_which():
    lexicon = Lexicon.fit([([1, 2], [11, 12]), ([1, 3], [11, 13]), ([2, 3], [12, 13])] * 10)
    assert lexicon.support([1], [11]) > 0.8 > 0.3 > lexicon.support([1], [12])
    assert lexicon.support([1], [99]) == 0


def test_surface_features_see_what_was_lost():
    found = surface(Text("Is order 12 for #NAME#?"), Text("la commande 13 est pour #NAME#"))
    names = ("lost question", "lower-case start", "numbers changed", "placeholders changed")
    assert [found[name] for name in names] == [1, 1, 1, 0]


@pytest.mark.parametrize(
    ("source", "output", "expected"),
    [
        ("Thank you.", " ", True),
        ("Thank you.", "...", True),
        ("Please open the door.", "please open the door", True),
        ("Thank you.", "merci bien merci bien merci bien merci bien", True),
        ("Thanks.", "Merciiiiiiiiiiiiiiiiiii", True),
        ("New York Times", "New York Times", False),
        ("no no no no no no no", "non non non non non non non", False),
        ("Thank you very much.", "非常感谢。", False),
    ],
)
def test_broken_outputs(source, output, expected):
    assert broken(Text(source), Text(output)) == expected


def test_copies_of_a_source_share_a_fold():
    folds = folds_of(["Hello, world!", "hello  world", *"abcdefghi"], 5)
    assert folds[0] == folds[1]
    assert np.bincount(folds[1:]).tolist() == [2] * 5


def test_no_reference_of_a_source_reaches_its_training_features():
    segments = [Segment(f"source {number}", [f"word{number}"], (), f"word{number}") for number in range(20)]
    copies = [(f"Source {number}!", f"word{number}") for number in range(20)]
    lessons = Lessons.of(segments, copies, Extractor())
    assert {each.alone["unknown words"][0] for each in lessons.features} == {0.5}
    assert {each.alone["unknown words"][0] for each in lessons.extractor(segments)} == {0}
