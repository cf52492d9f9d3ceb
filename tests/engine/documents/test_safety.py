from io import BytesIO
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import pytest

from tunegate.core.errors import TunegateError
from tunegate.engine.documents.archives import open_archive, read_member
from tunegate.engine.documents.safe_xml import parse_xml, stream_xml


def streamed(content):
    return list(stream_xml(BytesIO(content)))[-1][1]


@pytest.mark.parametrize("parse", [parse_xml, streamed])
def test_a_dtd_is_allowed_but_never_loaded(parse, tmp_path):
    (tmp_path / "a.dtd").write_text("not a DTD")
    assert parse(f'<!DOCTYPE a SYSTEM "{tmp_path}/a.dtd"><a>&lt;&#233;</a>'.encode()).text == "<é"


@pytest.mark.parametrize("parse", [parse_xml, streamed])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'<!DOCTYPE a [<!ENTITY e "text">]><a>&e;</a>', "declares XML entities"),
        (b'<!DOCTYPE a SYSTEM "a.dtd"><a>&e;</a>', "entity &e;"),
        (b"<a>\n&nbsp;</a>", "line 2: Entity 'nbsp'"),
        (b"<a>\n\n<b></a>", "line 3"),
        (b"<a>" * 300 + b"</a>" * 300, "depth"),
    ],
)
def test_bad_xml_is_refused(parse, content, cause):
    with pytest.raises(TunegateError, match=cause):
        parse(content)


def archive(method=ZIP_DEFLATED):
    file = BytesIO()
    with ZipFile(file, "w", method) as written:
        for name in "ab":
            written.writestr(name, "x" * 1000)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "limits", "cause"),
    [
        (archive(), {"most_bytes": 1999}, "expands"),
        (archive(), {"most_members": 1}, "holds 2 files"),
        (archive(ZIP_BZIP2), {}, "other than deflate"),
        (archive()[:-30], {}, "damaged"),
        (archive()[:33] + b"??" + archive()[35:], {}, "damaged"),
    ],
    ids=["size", "members", "method", "cut", "garbled"],
)
def test_bad_archives_are_refused(content, limits, cause):
    with pytest.raises(TunegateError, match=cause), open_archive(BytesIO(content), **limits) as opened:
        read_member(opened, "a")
