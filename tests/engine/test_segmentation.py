from hypothesis import given
from hypothesis import strategies as st

from tunegate.engine.segmentation import segment

texts = st.text() | st.text("aB .!?\n\r\t,“”1é。")


def test_sentences_are_found_and_layout_is_kept():
    text = segment("  Dr. Lee is in.  Is she?\r\n\r\n42\n- Yes", "en", lambda _: True)
    assert text.sentences == ["Dr. Lee is in.", "Is she?", "- Yes"]
    shouted = {sentence: sentence.upper() for sentence in text.sentences}
    assert text.join(shouted, "fr") == "  DR. LEE IS IN.  IS SHE?\r\n\r\n42\n- YES"


def test_spaces_are_added_between_sentences_from_a_language_without_them():
    text = segment("你好。再见。", "zh", lambda _: True)
    assert text.join({"你好。": "Hello.", "再见。": "Bye."}, "en") == "Hello. Bye."


@given(texts, st.integers(1, 40))
def test_nothing_is_lost_and_every_piece_fits(text, most):
    pieces = segment(text, "en", lambda sentence: len(sentence) <= most)
    assert pieces.join({sentence: sentence for sentence in pieces.sentences}, "zh") == text
    assert all(0 < len(sentence) <= most for sentence in pieces.sentences)
