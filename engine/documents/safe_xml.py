"""XML from strangers: no entity is resolved, no DTD is loaded, and nothing is fetched."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any, TypeAlias

from lxml import etree

from tunegate.core.errors import TunegateError

Element: TypeAlias = Any  # lxml ships no types

PARSER_OPTIONS = {"resolve_entities": False, "load_dtd": False, "no_network": True, "huge_tree": False}
_NO_ENTITIES = "The file declares XML entities, which are never resolved. Save it without them."


def parse_xml(content: bytes) -> Element:
    """The root element."""
    with xml_errors():
        root = etree.fromstring(content, etree.XMLParser(**PARSER_OPTIONS))
    refuse_declared_entities(root)
    _refuse_references(root)
    return root


def stream_xml(
    file: IO[bytes], events: Sequence[str] = ("end",), tag: str | Sequence[str] | None = None
) -> Iterator[tuple[str, Element]]:
    """`iterparse` with the checks of `parse_xml`. The caller clears the elements that it is done with."""
    parser = etree.iterparse(file, events=events, tag=tag, **PARSER_OPTIONS)
    with xml_errors(parser):
        for count, (event, element) in enumerate(parser):
            if count == 0:
                refuse_declared_entities(element)
            if event == "end":
                _refuse_references(element)
            yield event, element
        refuse_declared_entities(parser.root)


@contextmanager
def xml_errors(parser: Any = None) -> Iterator[None]:
    try:
        yield
    except etree.XMLSyntaxError as error:
        message, line = error.msg.partition(", line ")[0], error.lineno
        if parser is not None and (logged := parser.error_log.filter_from_fatals()):
            message, line = logged[0].message, logged[0].line  # `iterparse` may raise a later, vaguer error
        if "amplification" in message or error.code == etree.ErrorTypes.ERR_ENTITY_LOOP:
            raise TunegateError(_NO_ENTITIES) from None
        cause = " ".join(message.split()).rstrip(".")
        raise TunegateError(f"The file is not well-formed XML, at line {line or 1}: {cause}.") from None


def refuse_declared_entities(element: Element) -> None:
    declarations = element.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise TunegateError(_NO_ENTITIES)


def local_name(element: Element) -> str:
    """The tag without its namespace; empty for a comment or a processing instruction."""
    tag = element.tag
    return tag.rpartition("}")[2] if isinstance(tag, str) else ""


def _refuse_references(element: Element) -> None:
    # Under a DOCTYPE with a SYSTEM id, the parser lets undeclared entities pass, and their text would be lost.
    for reference in element.iter(etree.Entity):
        line = reference.getparent().sourceline
        raise TunegateError(f"Line {line} uses the XML entity {reference.text}. Write the character itself.")
