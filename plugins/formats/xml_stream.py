"""Goes through an XML file of any size in constant memory."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tunegate.engine.documents.safe_xml import Element, local_name, stream_xml
from tunegate.plugins.formats.files import MOST_XML_BYTES, opened

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def records(path: Path, format_name: str, roots: Sequence[str], names: Sequence[str]) -> Iterator[Element]:
    """The elements of these names, in any namespace. Each is emptied when the next is asked for."""
    has_root = False
    with opened(path, MOST_XML_BYTES) as file:
        for _, element in stream_xml(file, tag=[f"{{*}}{name}" for name in (*roots, *names)]):
            if element.getparent() is None:
                has_root = local_name(element) in roots
            else:
                yield element
                _forget(element)
    if not has_root:
        raise ValueError(f"it is XML but not {format_name}, which starts with <{roots[0]}>")


def language_of(element: Element) -> str:
    return str(element.get(_XML_LANG) or element.get("lang") or "")  # `lang` is TMX 1.1


def child(element: Element, name: str) -> Element | None:
    return next(element.iterchildren(f"{{*}}{name}"), None)


def plain_text(element: Element | None) -> str:
    if element is None:
        return ""
    return "".join(element.itertext()) if len(element) else element.text or ""


def _forget(element: Element) -> None:
    element.clear(keep_tail=True)
    while (parent := element.getparent()) is not None:
        while element.getprevious() is not None:
            del parent[0]
        element = parent
