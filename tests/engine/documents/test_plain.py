import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engine.documents.fakes import same, translated
from tunegate.core.errors import TunegateError
from tunegate.engine.documents import open_document


@pytest.mark.parametrize(("name", "format"), [("a.txt", "text"), ("A.MD", "markdown"), ("a.b.htm", "html")])
def test_a_file_is_one_text_and_keeps_its_byte_order_mark(name, format):
    document = open_document(name, b"\xef\xbb\xbfTea\r\n", None, "fr")
    assert (document.texts, document.options.format) == (["Tea\r\n"], format)
    assert document.assemble(["Thé\r\n"]) == "\ufeffThé\r\n".encode()


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")))
def test_an_unchanged_text_gives_the_same_bytes(text):
    assert translated("a.txt", text.encode(), same) == text.encode()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "Tea\ncafé".encode("cp1252"), "not UTF-8 text, from line 2"),
        ("a.md", "Tea".encode("utf-16"), "not UTF-8"),
        ("a.html", "Tea".encode("utf-16-le"), "NUL"),
        ("a.pdf", b"", r"must end in \.txt"),
    ],
)
def test_refusals_name_the_cause(name, content, cause):
    with pytest.raises(TunegateError, match=cause):
        open_document(name, content, None, "fr")


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<html>", '<html lang="fr">'),
        ("<HTML LANG=en title='lang=x >'>", "<HTML LANG=\"fr\" title='lang=x >'>"),
        ("<html xml:lang='en'>", '<html lang="fr" xml:lang="fr">'),
        ("<!-- <html> --><script>'<html>'</script><p lang=en title='<html>'>", None),
        ('<meta charset="ISO-8859-1">', '<meta charset="utf-8">'),
        ('<meta charset="UTF-8"><meta name="a" content="charset=x">', None),
    ],
)
def test_a_page_declares_its_new_language_and_charset(page, expected):
    assert translated("a.html", page.encode(), same).decode() == (expected or page)


def test_importing_the_package_loads_no_heavy_library():
    check = "import sys, tunegate.engine.documents; assert not {'torch', 'lxml', 'translate'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
