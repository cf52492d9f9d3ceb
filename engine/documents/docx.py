"""Word documents: the parts that hold text are rewritten, and all others copied."""

from collections.abc import Sequence
from io import BytesIO
from zipfile import ZipFile, ZipInfo

from lxml import etree

from tunegate.core.errors import TunegateError
from tunegate.engine.documents.archives import open_archive, read_member
from tunegate.engine.documents.document import Document
from tunegate.engine.documents.docx_paragraph import Paragraph
from tunegate.engine.documents.docx_pieces import read_pieces
from tunegate.engine.documents.safe_xml import parse_xml
from tunegate.engine.text.options import TextOptions

MOST_MARKUP_BYTES = 40 << 20
"""Parsed XML takes many times its size in memory, so it has a lower limit than pictures have."""

_CONTENT_TYPES = "[Content_Types].xml"
_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.{}+xml"
_BODY_TYPE = _TYPE.format("document.main")
_TEXT_TYPES = {_BODY_TYPE, *map(_TYPE.format, ("header", "footer", "footnotes", "endnotes", "comments"))}


def open_docx(content: bytes, target: str) -> Document:
    with open_archive(BytesIO(content)) as archive:
        names = _text_parts(archive)
        _require_small(archive, names)
        # Reading every member now finds damage before any time is spent on translating.
        members = {member.filename: read_member(archive, member.filename) for member in archive.infolist()}
        entries = {member.filename: member for member in archive.infolist()}
    parts = {name: parse_xml(members.pop(name)) for name in names}
    paragraphs = []
    for root in parts.values():
        for element in root.iter(etree.QName(etree.QName(root).namespace, "p").text):
            if len(element) and (paragraph := Paragraph(element, read_pieces(element), target)).text:
                paragraphs.append(paragraph)

    def assemble(translations: Sequence[str]) -> bytes:
        for paragraph, translation in zip(paragraphs, translations, strict=True):
            paragraph.write(translation)
        for name, root in parts.items():
            members[name] = etree.tostring(root.getroottree(), encoding="UTF-8", standalone=True)
        output = BytesIO()
        with ZipFile(output, "w") as written:
            for name, entry in entries.items():
                written.writestr(ZipInfo(name, entry.date_time), members[name], entry.compress_type)
        return output.getvalue()

    options = TextOptions("xml", split_lines=True, outline_detection=False)
    return Document([paragraph.text for paragraph in paragraphs], assemble, options)


def _text_parts(archive: ZipFile) -> list[str]:
    """The names of the parts that hold paragraphs, the body first."""
    names = list(dict.fromkeys(archive.namelist()))
    declared: dict[str, str] = {}
    if _CONTENT_TYPES in names:
        _require_small(archive, [_CONTENT_TYPES])
        for entry in parse_xml(read_member(archive, _CONTENT_TYPES)).iter("{*}Override", "{*}Default"):
            declared[entry.get("PartName", entry.get("Extension", "")).lower()] = entry.get("ContentType")
    types = {
        name: declared.get(f"/{name.lower()}") or declared.get(name.lower().rpartition(".")[2])
        for name in names
        if name not in (_CONTENT_TYPES, "")
    }
    if _BODY_TYPE not in types.values() or "" in names:
        raise TunegateError("The file is a zip archive, but not a Word document. Save it as .docx.")
    return sorted(
        (name for name in types if types[name] in _TEXT_TYPES), key=lambda name: types[name] != _BODY_TYPE
    )


def _require_small(archive: ZipFile, names: Sequence[str]) -> None:
    if sum(archive.getinfo(name).file_size for name in names) > MOST_MARKUP_BYTES:
        raise TunegateError(
            f"The document's XML is over the limit of {MOST_MARKUP_BYTES >> 20} MiB. Split it.", 413
        )
