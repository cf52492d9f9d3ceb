import random
import zlib

import pytest

from tests.support import toy_language
from tunegate.engine import routing_table, routing_training
from tunegate.engine.routing import Router

COMMON = "the a of to and is in for".split()
TOPICS = {
    "kitchen": "onion garlic simmer butter flour whisk oven salt pepper dough roast sauce".split(),
    "sailing": "mast keel anchor harbour tide rudder sail knot deck breeze hull buoy".split(),
    "court": "judge appeal statute witness verdict plaintiff clause jury oath ruling counsel writ".split(),
}
SPACE = "comet orbit galaxy nebula quasar planet eclipse telescope meteor lunar".split()


def sentences(words, count, seed=0, length=(6, 16), space=" "):
    chance = random.Random(seed)
    return [space.join(chance.choices(words, k=chance.randint(*length))) + "." for _ in range(count)]


def about(topic, count, seed=0, **options):
    return sentences(TOPICS[topic] + COMMON, count, seed, **options)


def share(router, texts, domain):
    return [router.route(text) for text in texts].count(domain) / len(texts)


@pytest.fixture(scope="module")
def router():
    return Router.train({topic: about(topic, 200) for topic in TOPICS})


@pytest.mark.parametrize("topic", TOPICS)
def test_new_texts_go_to_their_domain(router, topic):
    assert share(router, about(topic, 200, seed=1), topic) > 0.88


def test_another_topic_is_unknown(router):
    assert share(router, sentences(SPACE + COMMON, 200), None) > 0.95


@pytest.mark.parametrize("text", ["", " \n", "\ud800", "\x00", "Ganz andere Wörter stehen hier", "你好" * 9000])
def test_odd_text_is_unknown(router, text):
    assert router.route(text) is None


def test_the_usual_share_of_unknown_texts_is_what_new_ones_show(router):
    texts = [text for topic in TOPICS for text in about(topic, 500, seed=2)]
    assert 0.05 < router.usual_unknown < 0.07
    assert share(router, texts, None) == pytest.approx(router.usual_unknown, abs=0.03)


def test_one_domain_tells_known_from_unknown():
    router = Router.train({"kitchen": about("kitchen", 100)})
    assert share(router, about("kitchen", 100, seed=1), "kitchen") > 0.9
    assert share(router, about("court", 100), None) > 0.9


def test_a_small_domain_holds_its_own_beside_a_large_one():
    router = Router.train({"kitchen": about("kitchen", 3000), "court": about("court", 20)})
    assert share(router, about("court", 200, seed=1), "court") > 0.8
    assert share(router, about("kitchen", 200, seed=1), "kitchen") > 0.95


def test_many_domains_within_the_limits_on_texts_and_weights(monkeypatch):
    monkeypatch.setattr(routing_table, "_MOST_WEIGHTS", 200 * 5000)
    monkeypatch.setattr(routing_training, "_MOST_TEXTS", 4000)
    words = {f"d{number}": [f"{letter}{number}x" for letter in "abcde"] for number in range(200)}
    router = Router.train({name: sentences(own, 30) for name, own in words.items()})
    assert len(zlib.decompress(router.to_bytes().partition(b"\n")[2])) < 1_050_000
    assert sum(router.route(sentences(own, 1, seed=1)[0]) == name for name, own in words.items()) > 190


@pytest.mark.parametrize(
    "letters", [("锅盐油菜汤炒煮蒸", "船帆海港锚风浪舵"), ("กขคงจฉชซ", "ญฎฐณดตถท"), ("កខគឃងចឆជ", "ញដឋឌណតថទ")]
)
def test_scripts_without_spaces(letters):
    router = Router.train({own: sentences(own, 100, space="") for own in letters})
    assert all(share(router, sentences(own, 50, seed=1, space=""), own) > 0.85 for own in letters)


def test_tags_and_placeholders_are_evidence():
    forms = {"help": "<ui>{}</ui>", "strings": "%s {} %d", "prose": "{}"}
    router = Router.train({name: [*map(form.format, about("court", 100))] for name, form in forms.items()})
    text = "the judge of the appeal is in."
    assert [router.route(form.format(text)) for form in forms.values()] == list(forms)
    assert router.route(f'<ui class="x y z" href="https://example.org/a/b/c/d">{text}</ui>') == "help"


def test_only_the_start_of_a_long_text_counts(router):
    assert router.route(" ".join(about("court", 8, seed=1) + about("kitchen", 900))) == "court"


def test_short_doubtful_texts_follow_their_document(router):
    body, foreign = about("sailing", 4, seed=1, length=(14, 20)), " ".join(SPACE * 2)
    assert router.route("Chapter 2") is None
    routes = router.route_all(["Chapter 2", *body, "", "onion garlic simmer butter."])
    assert routes == [*["sailing"] * 6, "kitchen"]
    assert router.route_all([*body, foreign]) == [*["sailing"] * 4, None]


def test_unrelated_texts_are_routed_one_by_one(router):
    texts = ["Chapter 2", *(text for topic in TOPICS for text in about(topic, 2, seed=1, length=(14, 20)))]
    assert router.route_all(texts) == [None, "kitchen", "kitchen", "sailing", "sailing", "court", "court"]
    assert router.route_all(texts[:2]) == [None, "kitchen"]
    assert router.route_all([]) == []


def test_bytes_give_the_same_router(router):
    again, texts = Router.from_bytes(router.to_bytes()), sentences(SPACE + TOPICS["court"] * 3 + COMMON, 200)
    assert (again.domains, again.usual_unknown) == (("court", "kitchen", "sailing"), router.usual_unknown)
    assert {*map(again.route, texts)} == {"court", None}
    assert [*map(again.route, texts)] == [*map(router.route, texts)]


def test_neither_repeats_nor_the_order_of_domains_matter(router):
    assert (
        Router.train({topic: about(topic, 200) * 2 for topic in reversed(TOPICS)}).to_bytes() == router.to_bytes()
    )


def test_the_bytes_hold_no_text(router):
    stored = zlib.decompress(router.to_bytes().partition(b"\n")[2])
    assert not [word for word in TOPICS["kitchen"] if word.encode() in stored]


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"1", b"0", 1)]
)
def test_damaged_bytes_are_refused(router, damage):
    with pytest.raises(ValueError, match="router"):
        Router.from_bytes(damage(router.to_bytes()))


def test_domains_with_next_to_no_text():
    router = Router.train({"one": ["A lone text."], "none": [], "blank": [" "]})
    assert (router.domains, router.route("A lone text."), router.route("Other")) == (("one",), "one", None)
    with pytest.raises(ValueError, match="at least one domain"):
        Router.train({"none": []})


@pytest.mark.parametrize("sizes", [(400, 400), (650, 150)])
def test_domains_with_the_same_sort_of_text_get_none_of_it(sizes):
    texts = toy_language.sentences(900, seed=0)
    unlike = [f"Invoice {number} is overdue by {number % 9} days." for number in range(200)]
    router = Router.train({"a": texts[: sizes[0]], "b": texts[sizes[0] : sum(sizes)], "bills": unlike})
    assert {*map(router.route, texts[800:])} == {None}
    assert router.route("Invoice 7 is overdue by 3 days.") == "bills"
