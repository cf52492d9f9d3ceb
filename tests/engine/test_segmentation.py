from hypothesis import given
from hypothesis import strategies as st

from tunegate.engine.segmentation import split_sentences

texts = st.text() | st.text("aB .!?\n\r\t,“”1é。")


def test_sentences_are_found():
    assert split_sentences("  Dr. Lee is in.  Is she?\r\n\r\n42\n- Yes", "en") == [
        "Dr. Lee is in.",
        "Is she?",
        "- Yes",
    ]


@given(texts, st.integers(1, 40))
def test_no_letter_is_lost_and_every_piece_fits(text, most):
    pieces = split_sentences(text, "en", lambda sentence: len(sentence) <= most)
    assert [*filter(str.isalpha, "".join(pieces))] == [*filter(str.isalpha, text)]
    assert all(0 < len(sentence) <= most for sentence in pieces)
