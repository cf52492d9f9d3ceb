from html import escape
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from tests.engine.documents.fakes import same, shout, swap, translated
from tunegate.core.errors import TunegateError
from tunegate.engine.documents import open_document
from tunegate.engine.documents.xliff_inline import inline_text

SAMPLES = Path(__file__).parents[4] / "shared/data/mt/formats"
DRAFT = 'state="needs-review-translation" state-qualifier="mt-suggestion"'


def old(units, language=""):
    return (
        '<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0" '
        f'version="1.2"><file source-language="en-US"{language}><body>{units}</body></file></xliff>'
    ).encode()


def new(units, language=""):
    root = f'<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en"{language}>'
    return f"{root}{units}</xliff>".encode()


def unit(content):
    return f"<trans-unit>{content}</trans-unit>"


def segment(mid, text=""):
    return f'<mrk mtype="seg" mid="{mid}">{text}</mrk>'


def canonical(content):
    return etree.tostring(etree.fromstring(content), method="c14n").decode()


SEGMENTED = f"<source>a b</source><seg-source>{segment(1, 'a')} {segment(2, 'b')}</seg-source>"


@pytest.mark.parametrize(
    ("source", "before", "after"),
    [
        ("<source>a &amp; b</source>", "", "A &amp; B"),
        ("<source>a</source>", "<target> </target>", "A"),
        ("<source>a</source>", '<target state="new">a</target>', "A"),
        ("<source>a</source>", "<target>done</target>", None),
        ("<source/>", "", None),
        (SEGMENTED, "", f"{segment(1, 'A')} {segment(2, 'B')}"),
        (SEGMENTED, f"<target>{segment(1, 'done')}{segment(2)}</target>", segment(1, "done") + segment(2, "B")),
        (SEGMENTED, f"<target>{segment(1, 'done')}</target>", f"{segment(1, 'done')} {segment(2, 'B')}"),
        (SEGMENTED, "<target>done whole</target>", None),
    ],
)
def test_which_targets_are_filled(source, before, after):
    target = before if after is None else f"<target {DRAFT}>{after}</target>"
    result = translated("a.xlf", old(unit(f"{source}{before}<note>n</note>")))
    assert canonical(result) == canonical(old(unit(f"{source}{target}<note>n</note>"), ' target-language="fr"'))


def test_translate_no_is_inherited_and_can_be_overridden():
    inner = '<trans-unit translate="yes"><source>yes</source></trans-unit>'
    content = old(f'<group translate="no"><group>{unit("<source>no</source>")}{inner}</group></group>')
    assert open_document("a.xlf", content, None, "fr").texts == ["yes"]


def test_each_segment_has_its_units_context():
    context = '<context-group><context context-type="x-gettext-msgctxt">menu</context></context-group>'
    content = old(unit("<source>a</source>") + unit(SEGMENTED + context))
    assert open_document("a.xlf", content, None, "fr").contexts == ["", "menu", "menu"]


def test_trados_segments_become_drafts_unless_locked():
    states = '<sdl:seg-defs><sdl:seg id="1" locked="true"/><sdl:seg id="2"/></sdl:seg-defs>'
    result = translated("a.sdlxliff", old(unit(f"{SEGMENTED}<target>{segment(1)}{segment(2)}</target>{states}")))
    assert b'mid="1"/><mrk mtype="seg" mid="2">B</mrk></target>' in result
    assert b'<sdl:seg id="1" locked="true"/><sdl:seg id="2" conf="Draft" origin="mt"/>' in result


def test_inline_elements_move_with_their_attributes_and_native_code():
    bold, code = '<g id="1" ctype="bold">{}</g>', '<ph id="2">&lt;img alt="<sub>x</sub>"&gt;</ph>'
    content = old(unit(f"<source>{bold.format('red')} &lt; {code}</source>"))
    assert open_document("a.xlf", content, None, "fr").texts == ['<g id="1">red</g> &lt; <ph id="2"/>']
    result = translated("a.xlf", content, lambda text: shout(swap(text)))
    assert f">{code} &lt; {bold.format('RED')}</target>" in result.decode()


def test_paired_codes_may_move_but_never_reverse():
    b, end_b, i, end_i = (f'<{name} id="{number}"/>' for number in (1, 2) for name in ("bx", "ex"))
    source = f"{b}a{end_b} {i}c{end_i}"
    document = open_document("a.xlf", old(unit(f"<source>{source}</source>")), None, "fr")
    moved = f"{i}c{end_i} {b}a{end_b}"
    assert f">{moved}</target>" in document.assemble([moved]).decode()
    assert f">{source}</target>" in document.assemble([swap(source)]).decode()
    with pytest.raises(TunegateError, match="other tags"):
        document.assemble([b])


def test_version_2():
    source = '<source><pc id="1" dataRefStart="d">{}</pc><mrk id="m" translate="no">Acme</mrk></source>'
    rest = (
        '<segment state="initial"><source>b</source><target>draft</target></segment></unit></file>'
        '<file translate="no"><unit><segment><source>c</source></segment></unit></file>'
    )
    result = translated("a.xliff", new(f"<file><unit><segment>{source.format('a')}</segment>{rest}"))
    filled = source.format("a") + source.format("A").replace("source", "target")
    expected = new(f'<file><unit><segment state="initial">{filled}</segment>{rest}', ' trgLang="fr"')
    assert canonical(result) == canonical(expected)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (old("", ' target-language="de"'), "target language is de, not fr"),
        (new("", ' trgLang="de"'), "target language is de, not fr"),
        (old("").replace(b"en-US", b"it"), "source language is it, not en"),
        (b"<tmx/>", "not XLIFF"),
    ],
)
def test_refusals_name_the_cause(content, cause):
    with pytest.raises(TunegateError, match=cause):
        open_document("a.xlf", content, "en", "fr")


@given(
    st.recursive(
        st.text("a é<&\n'", min_size=1).map(escape)
        | st.sampled_from(['<x id="1" a="b"/>', "<ph>%s</ph>", "&#13;"]),
        lambda inner: st.lists(inner, max_size=4).map("".join) | inner.map('<g id="2" c="d">{}</g>'.format),
        max_leaves=8,
    )
)
def test_an_unchanged_text_gives_a_copy_of_the_source(content):
    result = translated("a.xlf", old(unit(f"<source>a{content}</source>")), same)
    expected = unit(f"<source>a{content}</source><target {DRAFT}>a{content}</target>")
    assert canonical(result) == canonical(old(expected, ' target-language="fr"'))


@pytest.mark.skipif(not SAMPLES.exists(), reason="needs the shared samples")
def test_real_files_are_filled_again_after_their_targets_are_removed():
    for path in SAMPLES.glob("*.*xl*f"):
        root = etree.fromstring(path.read_bytes())
        etree.strip_elements(root, "{*}target")
        filled = translated(path.name, etree.tostring(root), same, "es" if "openxliff" in path.name else "fr")
        targets = list(etree.fromstring(filled).iter("{*}target"))
        assert len(targets) >= 4
        assert [inline_text(each, True) for each in targets] == [
            inline_text(each.getprevious(), True) for each in targets
        ]
