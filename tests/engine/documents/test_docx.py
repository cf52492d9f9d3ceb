from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from tests.engine.documents.fakes import same, shout, swap, translated
from tunegate.core.errors import TunegateError
from tunegate.engine.documents import docx, open_document

W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"
BOLD = "<w:b/>"
TAB, NOTE = "<w:r><w:tab/></w:r>", '<w:r><w:footnoteReference w:id="2"/></w:r>'
START, END = '<w:bookmarkStart w:id="1" w:name="a"/>', '<w:bookmarkEnd w:id="1"/>'
BEGIN, SEPARATE, FINISH = (
    f'<w:r><w:fldChar w:fldCharType="{step}"/></w:r>' for step in ("begin", "separate", "end")
)


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def code(instruction):
    return f"{BEGIN}<w:r><w:instrText>{instruction}</w:instrText></w:r>{SEPARATE}"


def link(content):
    return f'<w:hyperlink w:anchor="a">{content}</w:hyperlink>'


def word_file(paragraph, **others):
    parts = {"document.main": paragraph, **others}
    types = "".join(f'<Override PartName="/word/{name}.xml" ContentType="{TYPE}.{name}+xml"/>' for name in parts)
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", f"<Types>{types}</Types>")
        for name, content in parts.items():
            archive.writestr(f"word/{name}.xml", f'<w:part xmlns:w="{W}"><w:p><w:pPr/>{content}</w:p></w:part>')
    return file.getvalue()


def reading(content, part="document.main"):
    """The part in short: bold letters carry a star, and other things of note show in brackets."""
    root = etree.fromstring(ZipFile(BytesIO(content)).read(f"word/{part}.xml"))
    shown = []
    for event, element in etree.iterwalk(root, ("start", "end")):
        name = etree.QName(element).localname
        if name == "t" and event == "start":
            is_bold = element.getparent().find("{*}rPr/{*}b") is not None
            shown += [f"*{letter}" if is_bold else letter for letter in element.text or ""]
        elif name in ("hyperlink", "ins", "sdtContent", "txbxContent"):
            shown.append("{" if event == "start" else "}")
        elif event == "start" and name not in ("part", "p", "pPr", "r", "rPr", "b", "lang", "proofErr", "sdt"):
            shown.append(f"[{element.text or element.get(f'{{{W}}}fldCharType', name)}]")
    return "".join(shown)


def texts(paragraph):
    return open_document("a.docx", word_file(paragraph), None, "fr").texts


def test_equal_runs_merge_and_the_rarer_format_is_tagged():
    noisy = run("Th", BOLD) + '<w:proofErr w:type="spellStart"/>' + run("e old ", f'{BOLD}<w:lang w:val="en"/>')
    assert texts(noisy + run("R&amp;D") + run(" lab", BOLD)) == ['The old <g id="1">R&amp;D</g> lab']


def test_formats_and_links_move_with_their_words():
    paragraph = run("see the ") + run("red", BOLD) + run(" ") + link(run("car", BOLD))
    assert texts(paragraph) == ['see the <g id="1">red</g> <g id="2">car</g>']
    result = translated("a.docx", word_file(paragraph), lambda text: shout(swap(text)))
    assert reading(result) == "SEE THE {*C*A*R} *R*E*D"
    assert b'<w:b/><w:lang w:val="fr"/>' in ZipFile(BytesIO(result)).read("word/document.main.xml")


def test_tabs_part_sentences_and_outer_marks_need_no_tag():
    assert texts(START + run("Name") + TAB + run("Age") + NOTE + END) == ['Name<x id="1"/>\nAge']


def test_the_mark_of_the_last_edit_splits_no_word():
    assert texts(run("fer") + START.replace('"a"', '"_GoBack"') + END + run("ry")) == ["ferry"]


def test_fields_move_whole_and_only_their_prose_is_translated():
    page, site = code("PAGE") + run("iv") + FINISH, code("HYPERLINK x") + run("site") + FINISH
    result = translated("a.docx", word_file(run("a") + page + run("b") + site), lambda text: shout(swap(text)))
    assert reading(result) == "A[begin][HYPERLINK x][separate]SITE[end]B[begin][PAGE][separate]iv[end]"


def test_the_ends_of_ranges_never_pass_each_other():
    paragraph = run("a") + FINISH + run("b") + START + run("c") + link(run("d") + END) + code("TOC") + run("e")
    content = word_file(paragraph)
    assert reading(translated("a.docx", content, swap)) == reading(content)


def test_tracked_changes_and_text_boxes():
    deleted = "<w:del><w:r><w:delText>old</w:delText></w:r></w:del>"
    box = f"<w:r><w:drawing><w:txbxContent><w:p>{run('boxed')}</w:p></w:txbxContent></w:drawing></w:r>"
    result = translated("a.docx", word_file(f"{run('a')}{deleted}<w:ins>{run('new')}</w:ins>{box}{run('z')}"))
    assert reading(result) == "A[del][old]{NEW}[drawing]{BOXED}Z"


def test_all_text_parts_are_translated_and_the_others_copied():
    names = ["header", "footer", "footnotes", "endnotes", "comments"]
    content = word_file(run("body"), styles=run("kept"), **{name: run(name) for name in names})
    result = translated("a.docx", content)
    assert [reading(result, name) for name in names] == [name.upper() for name in names]
    assert ZipFile(BytesIO(result)).read("word/styles.xml") == ZipFile(BytesIO(content)).read("word/styles.xml")


PARAGRAPHS = st.recursive(
    st.builds(run, st.sampled_from(["a", " ", "b &lt; c", ""]), st.sampled_from(["", BOLD]))
    | st.sampled_from([TAB, NOTE, START, END, BEGIN, SEPARATE, FINISH, code("REF a"), code("PAGE")]),
    lambda inner: (
        st.lists(inner, min_size=2, max_size=6).map("".join)
        | inner.map(link)
        | inner.map("<w:sdt><w:sdtContent>{}</w:sdtContent></w:sdt>".format)
    ),
    max_leaves=14,
)


@given(PARAGRAPHS)
def test_nothing_is_lost(paragraph):
    content = word_file(run("a") + paragraph + run("z"))
    assert reading(translated("a.docx", content, same)) == reading(content)
    assert sorted(reading(translated("a.docx", content, swap))) == sorted(reading(content))


def test_refusals_name_the_cause(monkeypatch):
    with pytest.raises(TunegateError, match="not the zip archive"):
        open_document("a.docx", b"prose", None, "fr")
    with pytest.raises(TunegateError, match="not a Word document"):
        open_document("a.docx", word_file("").replace(b"[Content", b"[Nothing"), None, "fr")
    monkeypatch.setattr(docx, "MOST_MARKUP_BYTES", 1000)
    with pytest.raises(TunegateError, match="over the limit"):
        texts(run("a" * 1000))
