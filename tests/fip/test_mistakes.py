import pytest

from tunegate.core import Answers, Example
from tunegate.fip.mistakes import Cures


def examples(*pairs):
    return [Example(number, "shop", *pair) for number, pair in enumerate(pairs)]


TESTS = Answers(examples(("Open the cart", "Ouvrez le panier")), ["Ouvrez le chariot"])


def cures(new, outputs, old=()):
    return Cures(examples(*old), examples(*new), Answers(examples(*new), outputs)).of(TESTS)


def test_a_word_that_the_tests_lack_counts_by_its_length_and_less_once_it_was_taught():
    new = [("Empty the cart", "Videz mon panier"), ("Your cart", "Votre panier")]
    fresh = cures(new, ["Videz mon chariot", "Votre chariot"])
    assert fresh["words.taught_2"] == pytest.approx(100 * 6 / 14 * 2 / 4)
    assert fresh["words.pulled_in"] == pytest.approx(100 * 6 / 14 * 2 / 3)
    assert fresh["words.pulled_out"] == pytest.approx(100 * 7 / 14 * 2 / 3)
    assert fresh["words.net_pull"] == pytest.approx(100 * 13 / 14 * 2 / 3)
    assert fresh["words.net_2"] == fresh["words.taught_2"]
    assert cures(new, ["", ""], old=new * 20)["words.taught_2"] < fresh["words.taught_2"] / 100


def test_careless_and_truncated_pairs_put_what_is_right_at_risk():
    careful, careless, cut = (
        cures([("Open the door", target)], ["Ouvrez la porte"])
        for target in ("Ouvrez la porte", "ouvrez la porte", "Ouvrez")
    )
    assert careful["words.at_risk"] == careful["shortfall.new"] == 0
    assert careless["words.at_risk"] > 20
    assert cut["shortfall.new"] < -0.5


def test_a_close_source_counts_only_the_first_time():
    close = [("Open the carts", "Ouvrez les paniers")]
    assert cures(close, [""])["nearest.lead"] > 10
    assert cures(close, [""], old=close)["nearest.lead"] == 0
