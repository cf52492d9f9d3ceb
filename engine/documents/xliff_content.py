"""Writing a translation into an XLIFF target, with the source's inline elements in full."""

from collections import defaultdict, deque
from copy import deepcopy

from lxml import etree

from tunegate.engine.documents.safe_xml import Element, local_name
from tunegate.engine.documents.xliff_inline import is_opaque, short_tag

_OPENERS = frozenset({"bpt", "bx", "sc", "sm"})
_CLOSERS = frozenset({"ept", "ex", "ec", "em"})


def write_content(target: Element, source: Element, translation: Element) -> None:
    """`translation` holds the source's inline elements in their short form, perhaps in another order."""
    del target[:]
    target.text = translation.text
    for original, translated in zip(_originals(source, translation), translation, strict=True):
        if is_opaque(original):
            element = deepcopy(original)
            target.append(element)
        else:
            element = etree.SubElement(target, original.tag, original.attrib)
            write_content(element, original, translated)
        element.tail = translated.tail


def _originals(source: Element, translation: Element) -> list[Element]:
    children = [child for child in source if local_name(child)]
    by_tag: dict[str, deque[Element]] = defaultdict(deque)
    for child in children:
        by_tag[short_tag(child)].append(child)
    originals = [by_tag[short_tag(child)].popleft() for child in translation]
    if _is_well_paired(originals):
        return originals
    # Codes such as <b> and </b> came back crossed or reversed, so they take their places in the source's order.
    in_order = filter(_is_half, children)
    return [next(in_order) if _is_half(original) else original for original in originals]


def _is_half(element: Element) -> bool:
    return local_name(element) in _OPENERS | _CLOSERS


def _is_well_paired(elements: list[Element]) -> bool:
    unclosed: list[str | None] = []
    for element in filter(_is_half, elements):
        pair = element.get("rid") or element.get("startRef") or element.get("id")
        if local_name(element) in _OPENERS:
            unclosed.append(pair)
        elif not unclosed or unclosed.pop() != pair:
            return False
    return not unclosed
