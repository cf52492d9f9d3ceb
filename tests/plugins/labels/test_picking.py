import random
from collections import Counter

import pytest

from tunegate.plugins.labels.picking import pick, words_in
from tunegate.plugins.translation.holdout import family

LONG = "Please send us the number of your order so that we can find it"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", 0),
        (" — … 😀 ", 0),
        ("Don't re-enter  it,\nplease !", 4),
        ("Pay\xa012.50 € at https://example.org/a", 4),
        ("Open <b>Settings</b>", 2),
        ("保存文件。", 2),
        ("PDFを保存する", 4),
        ("ขอบคุณมากครับ", 3),
        ("파일을 저장합니다", 2),
        ("फ़ाइल सहेजें", 2),
    ],
)
def test_words_are_counted_as_billed(text, words):
    assert words_in(text) == words


def test_what_the_traffic_repeats_comes_first():
    assert pick(["green frog", "brown bear", "brown bear"], [], 4, "en") == ["brown bear", "green frog"]


def test_a_phrase_that_different_texts_share_comes_first():
    traffic = ["green frog", "brown bear", "see the brown bear go by", "a brown bear is at it"]
    assert pick(traffic, [], 2, "en") == ["brown bear"]


def test_a_pick_makes_its_phrases_worth_less():
    traffic = [*["password a"] * 5, *["password b"] * 5, *["shipping c"] * 7]
    assert pick(traffic, [], 6, "en") == ["password a", "shipping c", "password b"]


def test_labels_make_their_phrases_worth_less():
    traffic = ["brown bear", "brown bear", "green frog"]
    known = [f"{word} brown bear sleeps" for word in "a the my our no one".split()]
    assert pick(traffic, known, 2, "en") == ["green frog"]


def test_what_is_left_of_the_budget_goes_to_a_text_that_fits():
    assert pick([LONG, LONG, "Bye"], [], 13, "en") == ["Bye"]
    assert pick([LONG, LONG, "Bye"], [], 14, "en") == [LONG]


@pytest.mark.parametrize(
    ("text", "known"),
    [
        ("Hi", "Hi"),
        ("order 12 is LATE!", " Order 7  is late."),
        ("Ｃafe\u0301", "café"),
        ("Sign in to your e-mail", "Sign in to your email"),
        (LONG.replace("order", "ticket"), LONG),
        (LONG, f"Hello.\n{LONG}. Thanks."),
        ("请把您的订单号码发送给我们", "请把您的订单号码发送给他们。"),
    ],
)
def test_no_near_duplicate_is_asked_for(text, known):
    assert pick([text], [known], 100, "en") == []
    assert pick([known, known, known, text], [], 100, "en") == [known.strip()]


def test_texts_that_only_share_words_are_no_duplicates():
    assert pick(["Open the file"], ["Close the file", "Open the door", "file the Open"], 9, "en") == [
        "Open the file"
    ]


@pytest.mark.parametrize(("traffic", "words"), [([], 9), (["", " \n", "12.5", "?!", "😀"], 9), (["Hi"], 0)])
def test_there_may_be_nothing_to_ask_for(traffic, words):
    assert pick(traffic, ["", "Bye"], words, "en") == []


def test_only_a_long_text_is_split():
    assert pick(["It broke. Send help."], [], 9, "en") == ["It broke. Send help."]
    assert pick(["It broke. " * 70 + "Send help."], [], 9, "en") == ["It broke.", "Send help."]


@pytest.mark.parametrize("seed", range(20))
def test_any_traffic_gives_distinct_new_texts_within_the_budget(seed):
    chance = random.Random(seed)
    pieces = [*"a b ab Ab cat dog the 7 . ! 保 存 ก ั ͺ ﾞ ² 😀".split(), " ", " ", " ", "\n", "\0", "\ud83d"]
    texts = ["".join(chance.choices(pieces, k=chance.randrange(9))) for _ in range(chance.choice([2, 150]))]
    traffic, known, words = chance.choices(texts, k=100), texts[: len(texts) // 3], chance.randrange(300)
    picked = pick(traffic, known, words, "en")
    assert picked == pick(traffic, known[::-1], words, "en")
    assert set(picked) <= {text.strip() for text in traffic}
    assert all(map(words_in, picked))
    assert sum(map(words_in, picked)) <= words
    assert set(Counter(map(family, picked)).values()) <= {1}
    assert set(map(family, picked)).isdisjoint(map(family, known))
