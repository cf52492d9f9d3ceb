import json
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from types import SimpleNamespace

import numpy as np
import pytest

from tunegate.core import TunegateError
from tunegate.plugins.ranking import neural
from tunegate.plugins.ranking.ranker import Ranker, Segment


def best(ranker, segments):
    return ranker.best([each.source for each in segments], [each.outputs for each in segments])


def right(segments):
    return [int(np.argmax(each.scores)) for each in segments]


@pytest.mark.parametrize("method", ["pairwise", "regression"])
@pytest.mark.parametrize("target", ["human", "chrf"])
def test_it_learns_to_pick_the_right_output(made_up, method, target):
    segments = [replace(each, systems=(), scores=each.scores * (target == "human")) for each in made_up(100, 0)]
    assert best(Ranker.train(segments, method=method), made_up(20, 1)) == right(made_up(20, 1))


def test_it_follows_the_scores_even_against_consensus(made_up):
    def reversed_(segments):
        return [replace(each, scores=[-score for score in each.scores], reference=None) for each in segments]

    assert best(Ranker.train(reversed_(made_up(100, 0))), made_up(20, 1)) == right(reversed_(made_up(20, 1)))


def test_any_number_of_candidates_and_ties_go_to_the_first(trained, made_up):
    (segment,) = made_up(1, 2)
    good, short = segment.reference, segment.reference[:9]
    candidates = [[short], [good, good], [short, good, good], [""] * 3, ["", segment.source] * 20 + [short]]
    assert trained.best([segment.source] * 5, candidates) == [0, 0, 1, 0, 40]
    assert trained.best([], []) == trained.estimate([], []) == []


def test_single_candidates_and_a_corpus_teach_an_estimate(made_up):
    singles = [Segment(each.source, each.outputs[:1], each.scores[:1]) for each in made_up(100, 0)]
    ranker = Ranker.train(singles, corpus=[(each.source, each.reference) for each in made_up(200, 3)])
    (segment,) = made_up(1, 1)
    estimates = ranker.estimate([segment.source] * 4, [*segment.outputs, ""])
    assert np.argsort(estimates[:3]).tolist() == np.argsort(segment.scores).tolist()
    assert estimates == pytest.approx([*segment.scores, 30], abs=20)


def test_equal_scores_leave_consensus(made_up):
    ranker = Ranker.train([replace(each, scores=[5, 5, None]) for each in made_up(10, 0)])
    assert ranker.best(["Hi."], [["Yo.", "Salut.", "Salut."]]) == [1]
    assert ranker.estimate(["Hi."], ["Salut."]) == [5]
    with pytest.raises(TunegateError, match="needs scores or references"):
        Ranker.train([Segment("Hi.", ["Salut."])])


def test_untrained_is_consensus_among_sound_outputs():
    source, good = "Is the door open now?", "La porte est-elle ouverte ?"
    candidates = [["Un chat.", good, good], [source, source, source, good], ["", good], ["La porte ?", good]]
    ranker = Ranker.untrained()
    assert ranker.best([source] * 4, candidates) == [1, 3, 1, 0]
    estimates = ranker.estimate([source] * 4, [good, "la porte", source, "\ud800"])
    assert estimates == pytest.approx([92, 59, 0, 0], abs=2)


def test_names_settle_what_the_text_cannot(made_up):
    segments = [replace(each, outputs=[each.reference] * 3, scores=[1, 2, 1]) for each in made_up(40, 0)]
    ranker = Ranker.train(segments)
    assert (ranker.pick(segments), ranker.pick(segments[:2])) == ([1] * 40, [1, 1])
    assert ranker.pick(segments, names=False) == best(ranker, segments) == [0] * 40


def test_the_rest_of_the_file_exposes_a_careless_system_under_any_name(made_up):
    def careless(segments, place, spoil=lambda text: text[:9]):
        """Its fault shows in every second segment only."""
        for number, each in enumerate(segments):
            outputs, scores = [each.reference] * 3, [1, 1, 1]
            outputs[place], scores[place] = spoil(each.reference) if number % 2 else each.reference, 0
            yield replace(each, outputs=outputs, scores=scores)

    def view(segments):
        return ranker.view_for(segments, ranker.extractor(segments))

    ranker = Ranker.train([*careless(made_up(60, 0), 2)])
    renamed, swapped = [*careless(made_up(40, 1, "xyz"), 0)], [*careless(made_up(40, 1), 0)]
    assert ({*ranker.pick(renamed), *ranker.pick(swapped)}, best(ranker, renamed)[0]) == ({1}, 0)
    unlike = [*careless(made_up(40, 1, "xyz"), 0, str.upper)]
    assert [view(renamed), view(renamed[:29]), view(unlike)] == ["file", "segment", "segment"]


def test_a_saved_ranker_answers_the_same_in_any_thread_and_holds_no_text(trained, made_up, tmp_path):
    trained.save(tmp_path)
    loaded, segments = Ranker.load(tmp_path), made_up(20, 1)
    with ThreadPoolExecutor(4) as pool:
        assert [*pool.map(lambda each: best(loaded, [each])[0], segments)] == right(segments)
    texts = [each.source for each in segments], [each.outputs[0] for each in segments]
    assert loaded.estimate(*texts) == trained.estimate(*texts)
    with np.load(tmp_path / "arrays.npz") as arrays:
        assert {array.dtype.kind for array in arrays.values()} == {"u", "f"}
    assert not any(f'"{word}"' in (tmp_path / "ranker.json").read_text() for word in segments[0].reference.split())


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("ranker.json", "[]", "damaged"),
        ("arrays.npz", "PK\3\4", "damaged"),
        ("ranker.json", '{"format": 0}', "version"),
    ],
)
def test_a_bad_folder_is_named(tmp_path, name, content, message):
    with pytest.raises(TunegateError, match="holds no ranker"):
        Ranker.load(tmp_path)
    Ranker.untrained().save(tmp_path)
    (tmp_path / name).write_text(content)
    with pytest.raises(TunegateError, match=message):
        Ranker.load(tmp_path)


@dataclass
class FakeComet:
    truth: dict
    signature: str = "comet-qe|model:fake|revision:1"

    def statistics(self, outputs, examples):
        return np.array([[self.truth[each.input, output]] for output, each in zip(outputs, examples, strict=True)])

    def score(self, totals):
        return totals[0]


@pytest.fixture
def shuffled(made_up):
    """Scores that nothing in the text explains, and the score of each source and output."""
    chance = random.Random(0)
    segments = [replace(each, scores=chance.sample([0, 1, 0], 3), systems=()) for each in made_up(220, 0)]
    rows = [(each.source, *pair) for each in segments for pair in zip(each.outputs, each.scores, strict=True)]
    return segments, {(source, output): score for source, output, score in rows}


def test_comet_is_a_feature_and_must_be_the_same_model_later(shuffled, tmp_path):
    segments, truth = shuffled
    Ranker.train(segments[:200], comet=FakeComet(truth)).save(tmp_path)
    assert best(Ranker.load(tmp_path, lambda: FakeComet(truth)), segments[200:]) == right(segments[200:])
    for comet in None, lambda: FakeComet(truth, "comet-qe|model:fake|revision:2"):
        with pytest.raises(TunegateError, match=r"needs comet-qe\|model:fake\|revision:1"):
            Ranker.load(tmp_path, comet)


def test_the_embedder_is_a_feature_and_its_revision_is_recorded(shuffled, tmp_path, monkeypatch):
    segments, truth = shuffled
    bad = {output for (_, output), score in truth.items() if not score}
    model = SimpleNamespace(encode=lambda texts, **_: np.eye(2)[[int(text in bad) for text in texts]])
    monkeypatch.setattr(neural, "_model", lambda embedder: model)
    monkeypatch.setattr(neural.Embedder, "named", lambda name: neural.Embedder(name, "abc"))
    Ranker.train(segments[:200], embedder="fake").save(tmp_path)
    assert json.loads((tmp_path / "ranker.json").read_text())["embedder"] == {"name": "fake", "revision": "abc"}
    assert best(Ranker.load(tmp_path), segments[200:]) == right(segments[200:])


def test_serving_imports_nothing_heavy(trained, tmp_path):
    trained.save(tmp_path)
    code = f"""
import sys
from tunegate.plugins.ranking import commands
commands()
assert "numpy" not in sys.modules
from tunegate.plugins.ranking.ranker import Ranker
Ranker.load({str(tmp_path)!r}).best(["a"], [["b", "c"]])
assert not {{"pandas", "torch", "scipy", "pyarrow"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", code], check=True)
