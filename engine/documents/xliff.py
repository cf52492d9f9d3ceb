"""XLIFF 1.2 and 2.0: missing targets are filled, and marked as not reviewed."""

import codecs
from collections.abc import Iterator, Sequence
from copy import deepcopy

from lxml import etree

from tunegate.core.errors import TunegateError
from tunegate.engine.documents.declared_language import require_language
from tunegate.engine.documents.document import Document
from tunegate.engine.documents.inline_markup import parse_translation
from tunegate.engine.documents.safe_xml import Element, local_name, parse_xml
from tunegate.engine.documents.xliff_content import write_content
from tunegate.engine.documents.xliff_inline import inline_text, unit_context
from tunegate.engine.text.options import TextOptions

Gap = tuple[Element, Element]
"""An element to translate, and the one that takes its translation."""

_XML = "{http://www.w3.org/XML/1998/namespace}"
_TRADOS_SEGMENTS = "{http://sdl.com/FileTypes/SdlXliff/1.0}seg"
_OPTIONS = TextOptions("xml", split_lines=False, outline_detection=False)


def open_xliff(content: bytes, source: str | None, target: str) -> Document:
    root = parse_xml(content)
    if local_name(root) != "xliff":
        raise TunegateError(f"The file is not XLIFF: its root element is <{local_name(root)}>.")
    namespace = root.tag.removesuffix("xliff")
    gaps: list[Gap] = []
    contexts: list[str] | None = None
    language = target
    if root.get("version", "").startswith("2") or ":2." in namespace:
        language = _label(root, "srcLang", source, "trgLang", target)
        for segment in filter(_is_translatable, list(root.iter(f"{namespace}segment"))):
            gaps += _segment_gaps(segment, namespace, language)
    else:
        contexts = []
        for file in root.iterchildren(f"{namespace}file"):
            language = _label(file, "source-language", source, "target-language", target)
            for unit in filter(_is_translatable, list(file.iter(f"{namespace}trans-unit"))):
                gaps += _unit_gaps(unit, namespace, language)
                contexts += [unit_context(unit)] * (len(gaps) - len(contexts))
    texts = [inline_text(original, escape=True) for original, _ in gaps]

    def assemble(translations: Sequence[str]) -> bytes:
        for (original, place), text, translation in zip(gaps, texts, translations, strict=True):
            write_content(place, original, parse_translation(translation, text))
        mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
        written: bytes = etree.tostring(root.getroottree(), encoding="UTF-8", xml_declaration=True)
        return mark + written + b"\n"

    return Document(texts, assemble, _OPTIONS, contexts, language)


def _label(element: Element, source_name: str, source: str | None, target_name: str, target: str) -> str:
    require_language(element.get(source_name), source, "source")
    require_language(element.get(target_name), target, "target")
    language: str = element.get(target_name) or target
    element.set(target_name, language)
    return language


def _is_translatable(element: Element) -> bool:
    settings = (scope.get("translate") for scope in (element, *element.iterancestors()))
    return next(filter(None, settings), "yes") != "no"


def _is_empty(element: Element | None) -> bool:
    return element is None or not inline_text(element, escape=False).strip()


def _segment_gaps(segment: Element, namespace: str, language: str) -> Iterator[Gap]:
    """XLIFF 2.0, where `initial` also marks a draft, which stays unless it is a copy of the source."""
    source, target = segment.find(f"{namespace}source"), segment.find(f"{namespace}target")
    if _is_empty(source):
        return
    if _is_empty(target) or (
        segment.get("state") == "initial" and inline_text(target, escape=True) == inline_text(source, escape=True)
    ):
        segment.set("state", "initial")
        segment.attrib.pop("subState", None)
        yield source, _add_target(source, namespace, language) if target is None else target


def _unit_gaps(unit: Element, namespace: str, language: str) -> list[Gap]:
    """XLIFF 1.2."""
    source, segmented, target = (unit.find(namespace + name) for name in ("source", "seg-source", "target"))
    if _is_empty(source):
        return []
    is_open = _is_empty(target) or target.get("state") in ("new", "needs-translation")
    segments, places = _segments(segmented), _segments(target)
    trados = {entry.get("id", "").replace(" ", "_x0020_"): entry for entry in unit.iter(_TRADOS_SEGMENTS)}
    locked = {mid for mid, entry in trados.items() if entry.get("locked") == "true"}
    missing = [mid for mid in segments if mid not in locked and (is_open or _is_empty(places.get(mid)))]
    if not (is_open or places) or not (missing if segments else is_open):
        return []

    if target is None:
        target = _add_target(source if segmented is None else segmented, namespace, language)
    target.attrib.update({"state": "needs-review-translation", "state-qualifier": "mt-suggestion"})
    unit.attrib.pop("approved", None)
    if not segments:
        return [(source, target)]
    if not places.keys() >= set(missing):
        places = _mirror_segments(segmented, target, places)
    for mid in trados.keys() & missing:
        trados[mid].attrib.update({"conf": "Draft", "origin": "mt"})
    return [(segments[mid], places[mid]) for mid in missing]


def _segments(element: Element | None) -> dict[str, Element]:
    marks = () if element is None else element.iter("{*}mrk")
    return {mark.get("mid", str(index)): mark for index, mark in enumerate(marks) if mark.get("mtype") == "seg"}


def _mirror_segments(segmented: Element, target: Element, finished: dict[str, Element]) -> dict[str, Element]:
    target.text, target[:] = segmented.text, list(deepcopy(segmented))
    for mid, mark in _segments(target).items():
        if mid in finished:
            mark.text, mark[:] = finished[mid].text, list(finished[mid])
    places = _segments(target)
    if not places.keys() >= _segments(segmented).keys():
        raise TunegateError(f"The XLIFF file has a segment inside a segment, near line {segmented.sourceline}.")
    return places


def _add_target(source: Element, namespace: str, language: str) -> Element:
    target = source.makeelement(f"{namespace}target")
    if space := source.get(f"{_XML}space"):
        target.set(f"{_XML}space", space)
    if source.get(f"{_XML}lang"):
        target.set(f"{_XML}lang", language)
    previous = source.getprevious()
    indent = source.getparent().text if previous is None else previous.tail
    target.tail, source.tail = source.tail, indent
    source.addnext(target)
    return target
