"""Writing pieces back into a Word paragraph."""

from copy import deepcopy

from lxml import etree

from tunegate.engine.documents.docx_pieces import Format, Kept, Piece, Span, content_of, is_property
from tunegate.engine.documents.safe_xml import Element, local_name

_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_AFTER_LANGUAGE = frozenset({"eastAsianLayout", "specVanish", "oMath", "rPrChange"})  # by the schema's order


def write_pieces(parent: Element, pieces: list[Piece], language: str) -> None:
    """Replaces all that `parent` holds but its properties."""
    # What is kept moves before the rest goes: lxml takes quadratic time to take a large element out of its tree.
    boundary = etree.Comment()
    parent.append(boundary)
    _append(parent, pieces, language)
    for child in [*boundary.itersiblings(preceding=True), boundary]:
        if not is_property(child):
            parent.remove(child)


def _append(parent: Element, pieces: list[Piece], language: str) -> None:
    namespace = parent.tag.removesuffix(local_name(parent))
    run, run_format = None, None
    for piece in pieces:
        if isinstance(piece, Span):
            if piece.wrapper is None:
                _append(parent, [*piece.before, *piece.pieces, *piece.after], language)
            else:
                parent.append(piece.wrapper)
                write_pieces(content_of(piece.wrapper), piece.pieces, language)
            run = None
        elif isinstance(piece, Kept) and piece.format is None:
            parent.append(piece.element)
            run = None
        elif piece.format is not None:
            if run is None or piece.format is not run_format:  # the same object: they shared a run before
                run, run_format = _add_run(parent, namespace, piece.format, language), piece.format
            if isinstance(piece, Kept):
                run.append(piece.element)
            else:
                etree.SubElement(run, f"{namespace}t", {_XML_SPACE: "preserve"}).text = piece.text


def _add_run(parent: Element, namespace: str, format: Format, language: str) -> Element:
    run = etree.SubElement(parent, f"{namespace}r")
    properties = etree.SubElement(run, f"{namespace}rPr")
    children = () if format.properties is None else format.properties
    properties.extend(deepcopy(child) for child in children if local_name(child) not in ("", "lang"))
    # Without it, Word would check the translation's spelling against the source language.
    mark = etree.SubElement(properties, f"{namespace}lang", {f"{namespace}val": language})
    for child in properties:
        if local_name(child) in _AFTER_LANGUAGE or not child.tag.startswith(namespace):
            child.addprevious(mark)
            break
    return run
