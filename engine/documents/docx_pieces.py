"""A Word paragraph as a list of pieces, whichever way the editor happened to cut it into runs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from tunegate.core.errors import TunegateError
from tunegate.engine.documents.safe_xml import Element, local_name

_WRAPPERS = frozenset({"hyperlink", "ins", "moveTo", "smartTag", "customXml", "dir", "bdo", "sdt", "fldSimple"})
_PROPERTIES = frozenset({"pPr", "rPr", "smartTagPr", "customXmlPr", "fldData"})
_NOISE = frozenset({"", "proofErr", "lastRenderedPageBreak", "softHyphen"})
_FORMAT_NOISE = frozenset({"", "lang", "noProof"})
_FIELD_WITH_PROSE = re.compile(r"\s*(HYPERLINK|REF|TOC)\b", re.IGNORECASE)
_SPACES = str.maketrans("\r\n", "  ")
_LONGEST_FORMAT = 5000  # it is copied into many runs
_DEEPEST_FIELD = 50


@dataclass(frozen=True, slots=True)
class Format:
    key: str = ""
    properties: Element = field(default=None, compare=False)


@dataclass(slots=True)
class Words:
    text: str
    format: Format


@dataclass(slots=True)
class Kept:
    """An element that is not translated. It has a format if it belongs inside a run."""

    element: Element
    format: Format | None = None


@dataclass(slots=True)
class Span:
    """Pieces that move together: those in an element such as a link, or a field from its begin to its end."""

    pieces: list["Piece"]
    wrapper: Element = None
    before: list["Piece"] = field(default_factory=list)
    after: list["Piece"] = field(default_factory=list)


Piece = Words | Kept | Span


def read_pieces(parent: Element) -> list[Piece]:
    pieces: list[Piece] = []
    open_fields: list[list[int]] = []  # where each begins, and then where its result does
    for piece in _flatten(parent):
        pieces.append(piece)
        step = _field_step(piece)
        if step == "begin":
            open_fields.append([len(pieces) - 1])
            if len(open_fields) > _DEEPEST_FIELD:
                raise TunegateError(f"The document nests fields more than {_DEEPEST_FIELD} deep.")
        elif step == "separate" and open_fields:
            open_fields[-1].append(len(pieces))
        elif step == "end" and open_fields:
            begin, *result = open_fields.pop()
            pieces[begin:] = [_field(pieces[begin:], result[0] - begin if result else None)]
    for begin, *result in reversed(open_fields):  # such as a table of contents, which ends in a later paragraph
        code = slice(begin, result[0] if result else None)
        pieces[code] = [Span([], before=pieces[code])]
    return pieces


def content_of(wrapper: Element) -> Element:
    return wrapper.find("{*}sdtContent") if local_name(wrapper) == "sdt" else wrapper


def is_property(element: Element) -> bool:
    return local_name(element) in _PROPERTIES


def _flatten(parent: Element) -> Iterator[Piece]:
    for child in parent:
        name = local_name(child)
        if name == "r" and child.tag[:-1] == parent.tag.removesuffix(local_name(parent)):
            yield from _run(child)
        elif name in _WRAPPERS and _holds_prose(child):
            yield Span(read_pieces(content_of(child)), child)
        elif name not in _NOISE and name not in _PROPERTIES:
            yield Kept(child)


def _holds_prose(wrapper: Element) -> bool:
    if local_name(wrapper) == "fldSimple":
        return bool(_FIELD_WITH_PROSE.match(_attribute(wrapper, "instr")))
    return content_of(wrapper) is not None


def _run(run: Element) -> Iterator[Piece]:
    properties = next(run.iterchildren("{*}rPr"), None)
    format = Format("" if properties is None else _format_key(properties), properties)
    if len(format.key) > _LONGEST_FORMAT:
        raise TunegateError("The document is damaged: one run has more formatting than Word can write.")
    for child in run:
        name = local_name(child)
        if name == "t":
            if child.text:
                yield Words(child.text.translate(_SPACES), format)
        elif name not in _NOISE and name != "rPr":
            yield Kept(child, format)


def _format_key(properties: Element) -> str:
    keys = []
    for child in properties:
        name = local_name(child)
        values = sorted(
            (key.rpartition("}")[2], value) for key, value in child.items() if not key.endswith("}hint")
        )
        if name not in _FORMAT_NOISE and (values or name != "rFonts"):
            keys.append(f"{name}{values}({_format_key(child)})")
    return "".join(sorted(keys))


def _field_step(piece: Piece) -> str:
    return _attribute(piece.element, "fldCharType") if isinstance(piece, Kept) else ""


def _field(pieces: list[Piece], result: int | None) -> Span:
    """Page numbers, dates, citations and merge fields are Word's to write, so their results are kept too."""
    code = "".join(piece.element.text or "" for piece in pieces[:result] if isinstance(piece, Kept))
    if result is None or not _FIELD_WITH_PROSE.match(code):
        return Span([], before=pieces)
    return Span(pieces[result:-1], before=pieces[:result], after=pieces[-1:])


def _attribute(element: Element, name: str) -> str:
    return str(element.get(element.tag.removesuffix(local_name(element)) + name, ""))
