import asyncio
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import toy_language as toy
from tests.support.processes import eventually
from tunegate.engine import Translator
from tunegate.engine.checkpoints import fetch
from tunegate.engine.codec import Codec
from tunegate.engine.segmentation import split_sentences

T5 = "google-t5/t5-small"


@pytest.mark.parametrize(("target", "beam_size"), [("fr", 1), ("fr", 4), ("de", 1)])
def test_marian_writes_the_language_that_is_asked_for(marian, target, beam_size):
    texts = toy.sentences(50, seed=5)
    outputs = Translator.load(marian, "en", target).translate(texts, beam_size=beam_size)
    assert sum(output == toy.translate(text, target) for text, output in zip(texts, outputs, strict=True)) >= 47


def test_threads_get_their_own_answers(marian):
    translator, texts = Translator.load(marian, "en", "fr"), toy.sentences(24, seed=6)
    with ThreadPoolExecutor(8) as pool:
        apart = [output for [output] in pool.map(lambda text: translator.translate([text]), texts)]
    assert apart == translator.translate(texts)


def test_awaiting_gives_the_same_for_short_and_long_requests(marian):
    translator = Translator.load(marian, "en", "fr")
    for texts in ([], toy.sentences(2, seed=8), toy.sentences(200, seed=8)):
        assert asyncio.run(translator.translate_async(texts, 2)) == translator.translate(texts, 2)


@pytest.mark.parametrize("pause", [0, 2])
def test_cancelling_a_long_request_stops_it_even_while_it_is_prepared(marian, pause, monkeypatch):
    translator, jobs = Translator.load(marian, "en", "fr"), []
    kind, submit = type(translator._generator), type(translator._generator).submit
    monkeypatch.setattr(kind, "submit", lambda *arguments: jobs.append(submit(*arguments)) or jobs[0])

    async def give_up():
        task = asyncio.create_task(translator.translate_async(toy.sentences(10_000, seed=9), 16))
        await asyncio.sleep(pause)
        task.cancel()
        await asyncio.to_thread(eventually, lambda: jobs and jobs[0].done())

    asyncio.run(give_up())
    assert jobs[0].cancelled()


def test_pairs_of_one_model_share_its_weights_until_the_last_lets_go(marian):
    french, german = (Translator.load(marian, "en", target, threads=3) for target in ("fr", "de"))
    assert german.translate(["cat dog tree."]) == ["mauz wauz baumi."]
    assert french._generator is german._generator
    weights = weakref.ref(french._generator.model)
    del french, german
    eventually(lambda: weights() is None, 10)


def test_t5_translates_each_sentence_and_leaves_the_rest():
    translator = Translator.load(T5, "en", "de")
    assert translator.translate(["Thank you.\n\nThe house is small. ", "", " 42 "]) == [
        "Vielen Dank.\n\nDas Haus ist klein. ",
        "",
        " 42 ",
    ]


def test_the_unknown_token_is_never_taught_and_special_tokens_are_text():
    codec = Codec(fetch(T5), "en", "fr")
    assert codec.lessons("An egg.", "Un œuf.") == []
    assert len(codec.lessons("An egg. A hen.", "Un œuf. Une poule.")) == 1
    assert len(codec.lessons("A cock. A hen.", "Un coq et une poule.")) == 1
    assert codec.encode("Close it with </s> here.").count(codec.encode("")[-1]) == 1


def test_a_sentence_longer_than_the_window_is_split(marian):
    codec = Codec(fetch(str(marian)), "en", "fr")
    sentences = split_sentences("cat dog " * 500, "en", codec.fits)
    assert " ".join(sentences).split() == ["cat", "dog"] * 500
    assert max(len(codec.encode(sentence)) for sentence in sentences) <= 64


def test_the_engine_imports_without_any_service():
    code = (
        "import sys; from tunegate.engine import Translator; print({'ray', 'redis', 'stormpy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
