import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engine.documents.fakes import same, translated
from tunegate.core.errors import TunegateError
from tunegate.engine.documents import open_document

TIMES = "00:00:01,000 --> 00:00:02,500"
FILM = (
    f"\ufeff1\n{TIMES} x1:10\n{{\\an8}}The ferry leaves\nat <i>noon</i>.\n\n"
    f"2\n{TIMES}\n- How many?\n- Forty\nor so.\n"
    f"3\n{TIMES}\n42\n\n\n4\n{TIMES}\n\n5\n{TIMES}\n<i>- Go.</i>\n<i>- No.</i>"
)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_only_speech_changes(end):
    content = FILM.replace("\n", end).encode()
    document = open_document("a.srt", content, None, "fr")
    assert document.options.split_lines is False
    assert document.texts == [
        *("The ferry leaves\nat <i>noon</i>.", "How many?", "Forty\nor so.", "42", "<i>- Go.</i>", "<i>- No.</i>")
    ]
    expected = FILM.replace("Forty\nor so", "Quarante\nenviron").replace("\n", end)
    assert (
        document.assemble([*document.texts[:2], "Quarante\n\nenviron.", *document.texts[3:]]) == expected.encode()
    )


@given(st.lists(st.sampled_from([TIMES, "1", "word", "- ", " ", "<i>", "{\\an8}", "\n", "\r\n", "\r", "\u2028"])))
def test_unchanged_speech_gives_the_same_bytes(pieces):
    content = "".join([f"1\n{TIMES}\n", *pieces]).encode()
    assert translated("a.srt", content, same) == content


def test_a_file_without_times_is_refused():
    with pytest.raises(TunegateError, match="no subtitles"):
        open_document("a.srt", b"Just prose.", None, "fr")
