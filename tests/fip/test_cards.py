import gzip
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.impacts import SPEC, deck, impact
from tunegate.core import Settings, TunegateError
from tunegate.core.registry import Registry
from tunegate.fip.background import Library
from tunegate.fip.cards import Pack, deal, read_pack
from tunegate.fip.predictors import Predictors


def predictors(rows=(), spec=SPEC, without=None):
    library = Library([deck(seed) for seed in range(4)], spec, "finetune", without)
    return Predictors(rows, "chrf", library.background("chrf", ("",)))


def forecast(size, **options):
    return predictors(**options).predict("chat", "chat", [impact(0, 0, size).features])[0]


@given(st.text("abcdefghijklmnopqrstuvwxyzé", min_size=8).map("secret-{}".format))
def test_a_card_holds_none_of_a_users_words(word):
    row = impact(1, 2, domain=word, trained=f"{word}!").model_copy(update={"recipe": {"error": word, "rank": 16}})
    dealt = deal(SPEC.model_copy(update={"name": word, "options": {"model": word}}), [row], keep_domains=False)
    assert word not in dealt.model_dump_json()
    assert (dealt.cards[0].recipe, dealt.cards[0].gains) == ({"rank": 16}, {"chrf": 2})


def test_cards_inform_the_first_forecast_and_its_interval_is_calibrated():
    assert predictors().basis("chat", "chat") == "cards"
    later = [card for seed in (8, 9, 10, 11) for card in deck(seed).cards]
    forecasts = predictors().predict("chat", "chat", [card.features for card in later])
    covered = [each.low < card.gains["chrf"] < each.high for each, card in zip(forecasts, later, strict=True)]
    assert 0.82 < sum(covered) / len(covered) < 0.97
    small, large = forecast(300), forecast(1800)
    assert (small.median, large.median) == pytest.approx((1, 6), abs=0.7)
    assert large.high - large.low > 1.5 * (small.high - small.low)


@pytest.mark.parametrize("change", [{"base": "another"}, {"languages": ("en", "ro")}])
def test_intervals_are_wider_for_a_model_that_the_cards_do_not_cover(change):
    covered, other = forecast(900), forecast(900, spec=SPEC.model_copy(update=change))
    assert other.median == covered.median
    assert other.high - other.low == pytest.approx(2 * (covered.high - covered.low))


def test_a_systems_own_runs_overrule_the_cards():
    chance = random.Random(0)
    rows = [impact(run, chance.gauss(0, 0.1), chance.uniform(300, 2000)) for run in range(12)]
    assert abs(forecast(1500, rows=rows).median) < 1 < forecast(1500).median - 3


def test_cards_of_another_model_are_not_trusted_on_a_case_unlike_any_of_them():
    other = SPEC.model_copy(update={"base": "another"})
    usual, strange = (impact(0, 0, size).features for size in (900, 900_000))
    assert predictors(spec=other).is_blind_to(strange)
    assert not predictors(spec=other).is_blind_to(usual)
    assert not predictors([impact(run, 1) for run in range(3)], other).is_blind_to(strange)


def test_three_ruined_runs_outweigh_cards_of_another_model():
    rows = [impact(run, gain, 300) for run, gain in enumerate((-3, -40, -12))]
    assert forecast(300, rows=rows, spec=SPEC.model_copy(update={"base": "another"})).high < 0


def test_cards_of_another_kind_or_of_a_domain_left_out_say_nothing():
    assert not predictors(without="chat").ready
    assert not predictors(spec=SPEC.model_copy(update={"kind": "thermometer"})).ready


def test_the_shipped_cards_are_enough_for_a_first_decision():
    decks = [each for path in Registry(Settings()).cards for each in read_pack(path).decks]
    assert all(map(Library(decks, SPEC, "finetune").knows, ("chrf", "bleu")))


GOOD = Pack(decks=[deck(0)]).model_dump_json()


def test_cards_that_an_editor_saved_again_are_the_same_deck(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(json.loads(GOOD), sort_keys=True, indent=2), encoding="utf-8-sig")
    edited = GOOD.replace('"count.new"', '"z"').replace('"own_domain"', '"count.new"')
    (tmp_path / "b.json").write_text(edited)
    assert read_pack(tmp_path / "a.json").decks[0].id == deck(0).id != read_pack(tmp_path / "b.json").decks[0].id


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", b"source\ttarget", "Invalid JSON"),
        ("a.json", GOOD.replace('"format":1', '"format":2').encode(), "format"),
        ("a.json", GOOD.replace('"margin":1.0', '"margin":NaN').encode(), "finite"),
        ("a.json", GOOD.replace('"margin":1.0', '"margin":1e4').encode(), "at most 100 points"),
        ("a.json", json.dumps({"decks": []}).encode(), "at least 1"),
        ("a.json.gz", GOOD.encode(), "Not a gzipped file"),
        ("a.json.gz", gzip.compress(GOOD.encode())[:-30], "ended before"),
        ("a.json.gz", gzip.compress(b" " * 2**20) * 65, "over 64 MB"),
    ],
    ids=range(8),
)
def test_a_bad_file_says_what_is_wrong(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(TunegateError, match=cause):
        read_pack(tmp_path / name)
