"""The content of an XLIFF source or target as one string, spelled alike for importing and for translating."""

from html import escape as escape_markup

from tunegate.engine.documents.safe_xml import Element, local_name

_NATIVE_CODE = frozenset({"bpt", "ept", "ph", "it", "ut"})
_CONTEXT_TYPES = frozenset({"x-context", "x-gettext-msgctxt", "x-po-msgctxt"})
_IDENTIFIERS = ("id", "mid", "startRef", "hex")


def inline_text(element: Element, escape: bool) -> str:
    """For example `Press <g id="1">Save</g><x id="2"/>`. `escape` says whether the text is XML-escaped."""
    pieces = [_text(element.text, escape)]
    for child in element:
        if name := local_name(child):
            content = "" if is_opaque(child) else inline_text(child, escape)
            pieces.append(f"<{short_tag(child)}>{content}</{name}>" if content else f"<{short_tag(child)}/>")
        pieces.append(_text(child.tail, escape))
    return "".join(pieces)


def unit_context(unit: Element) -> str:
    """What a 1.2 unit has in place of a `msgctxt`."""
    fields = unit.iterfind("{*}context-group/{*}context")
    return next(
        ("".join(each.itertext()).strip() for each in fields if each.get("context-type") in _CONTEXT_TYPES), ""
    )


def short_tag(element: Element) -> str:
    """The name, and the one attribute that tells the element from its like: `g id="1"`."""
    for attribute in _IDENTIFIERS:
        if (value := element.get(attribute)) is not None:
            return f'{local_name(element)} {attribute}="{escape_markup(value)}"'
    return local_name(element)


def is_opaque(element: Element) -> bool:
    """Whether the content is native code, or marked as not to be translated."""
    protected = element.get("translate") == "no" or element.get("mtype") == "protected"
    return protected or local_name(element) in _NATIVE_CODE


def _text(text: str | None, escape: bool) -> str:
    return escape_markup(text or "", quote=False) if escape else text or ""
