import gzip

import pytest

from tunegate.core import OtherLanguages, TunegateError, Unit

JANUARY_31 = 1706659200


def tmx(*units, header='srclang="en-US"'):
    return f"<tmx><header {header}/><body>{''.join(units)}</body></tmx>"


def tu(inside="", **texts):
    variants = "".join(f'<tuv xml:lang="{code}"><seg>{text}</seg></tuv>' for code, text in texts.items())
    return f"<tu>{inside}{variants}</tu>"


@pytest.mark.parametrize(
    ("target", "taken"),
    [
        ("fr", [("1", "FR"), ("2", "CA"), ("3", "")]),
        ("fr-CA", [("2", "CA"), ("3", "")]),
        ("zh", [("4", "CN")]),
        ("zh-Hans", [("4", "CN")]),
        ("zh-Hant", [("5", "TW"), ("6", "")]),
        ("zh-TW", [("5", "TW"), ("6", "")]),
    ],
)
def test_a_system_takes_its_regions_and_its_script(read, target, taken):
    content = tmx(tu(en_GB="colour", en_US="color", fr_FR=1, FR_ca=2, fr=3, zh_CN=4, zh_TW=5, zh_Hant=6))
    expected = [Unit("color", label, region=region) for label, region in taken]
    assert read(content, "a.tmx", ("en", target)).examples == expected


def test_tmx_gives_native_codes_properties_and_the_targets_date(read):
    dated = """<tu changedate="20200101T000000Z"><prop type="id">open</prop><prop type="x-domain">ui</prop>
        <tuv lang="en"><seg> A <ph>&lt;a title="<sub>b</sub>"></ph><!-- note --><hi>c</hi> </seg></tuv>
        <tuv lang="fr" creationdate="20240131T000000Z"><seg>d</seg></tuv></tu>"""
    hashed = tu('<prop type="x-Context">-12, 34</prop>', en="e", fr="f")
    content = tmx(dated, hashed, tu(en="g", de="h"), tu(en="i", fr=""), header='creationtool="OmegaT"')
    reading = read(gzip.compress(content.encode()), "a.tmx.gz")
    assert reading.examples == [Unit('A <a title="b">c', "d", "ui", "open", "", JANUARY_31), Unit("e", "f")]
    assert reading.skipped == {"other languages": 1, "no source or no target": 1}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('<!DOCTYPE tmx [<!ENTITY e "text">]>' + tmx(tu(en="&e;", fr="b")), "entities"),
        ('<!DOCTYPE tmx SYSTEM "tmx14.dtd">' + tmx(tu(en="&nbsp;", fr="b")), "nbsp"),
        ("<tmx>\n<body><tu>", "line 2"),
        ("<html/>", "not TMX"),
        ("", "not well-formed"),
    ],
)
def test_faulty_xml_is_refused_with_the_cause(read, content, words):
    with pytest.raises(TunegateError, match=rf"a\.tmx.*{words}"):
        read(content, "a.tmx")


def xliff(units, target="fr-CA"):
    file = f'<file source-language="en" target-language="{target}" date="2024-01-31T00:00:00Z">'
    return f'<xliff xmlns:sdl="sdl" version="1.2">{file}<body>{units}</body></file></xliff>'


def trans_unit(unit="", target="", inside=""):
    return f'<trans-unit id="1" {unit}><source>a</source><target {target}>b</target>{inside}</trans-unit>'


def test_files_of_other_languages_name_them(read):
    with pytest.raises(OtherLanguages, match=r"a\.tmx .*: de, en"):
        read(tmx(tu(en="a", de="b")), "a.tmx")
    with pytest.raises(OtherLanguages, match="en to de"):
        read(xliff(trans_unit(), "de"), "a.xlf")


@pytest.mark.parametrize(
    ("unit", "target", "reason"),
    [
        ("", "", None),
        ('approved="no"', 'state="translated"', None),
        ('approved="no"', "", "fuzzy"),
        ("", 'state="new"', "fuzzy"),
        ("", 'state="needs-review-translation"', "fuzzy"),
        ('translate="no"', "", "marked as not to translate"),
    ],
)
def test_xliff_takes_finished_units_only(read, unit, target, reason):
    inside = """<alt-trans><source>c</source><target>d</target></alt-trans>
        <context-group><context context-type="x-gettext-msgctxt">menu</context></context-group>"""
    reading = read(xliff(trans_unit(unit, target, inside)), "a.xlf")
    assert reading.examples == ([] if reason else [Unit("a", "b", None, "menu", "CA", JANUARY_31, False)])
    assert reading.skipped == ({reason: 1} if reason else {})


def test_trados_segments_have_their_own_state_and_date(read):
    marks = "".join(f'<mrk mtype="seg" mid="{number}">{number}</mrk>' for number in (1, 2, 3))
    facts = "".join(
        f'<sdl:seg id="{number}" conf="{state}"><sdl:value key="modified_on">{day} 00:00:00</sdl:value></sdl:seg>'
        for number, state, day in [
            (1, "Translated", "01/31/2024"),
            (2, "Translated", "01/02/2024"),
            (3, "Draft", ""),
        ]
    )
    unit = f"<seg-source>{marks}</seg-source><target>{marks}</target><sdl:seg-defs>{facts}</sdl:seg-defs>"
    reading = read(xliff(f"<trans-unit><source>123</source>{unit}</trans-unit>"), "a.sdlxliff")
    assert [(unit.input, unit.own_date) for unit in reading.examples] == [("1", True), ("2", False)]
    assert reading.skipped == {"fuzzy": 1}


def test_xliff_2_gives_segments_and_no_matches(read):
    pair = "<source>a &amp; b</source><target>c</target>"
    unit = f"<matches><match>{pair}</match></matches>"
    unit += f'<segment>{pair}</segment><segment state="initial">{pair}</segment>'
    reading = read(f'<xliff srcLang="en" trgLang="fr"><file><unit id="1">{unit}</unit></file></xliff>', "a.xliff")
    assert (reading.examples, reading.skipped) == ([Unit("a & b", "c")], {"fuzzy": 1})


@pytest.mark.parametrize(
    "names", [("martif", "termEntry", "langSet", "tig"), ("tbx", "conceptEntry", "langSec", "termSec")]
)
def test_tbx_leads_every_synonym_to_the_preferred_term(read, names):
    root, entry, section, group = names

    def terms(code, **statuses):
        note = '<termNote type="administrativeStatus">{}Term-admn-sts</termNote>'.format
        groups = "".join(
            f"<{group}><term>{term}</term>{note(status)}</{group}>" for term, status in statuses.items()
        )
        return f'<{section} xml:lang="{code}">{groups}</{section}>'

    english = terms("en", email="", mail="")
    french = terms("fr", mél="deprecated", message="admitted", courriel="preferred")
    content = f"<{root}><text><body><{entry}>{english}{french}</{entry}></body></text></{root}>"
    reading = read(content, "a.tbx", kind="glossary")
    assert reading.examples == [Unit("email", "courriel"), Unit("mail", "courriel")]
    assert reading.skipped == {"deprecated term": 1}
