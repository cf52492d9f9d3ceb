"""Translations that carry inline tags, read back as elements."""

import re

from tunegate.core.errors import TunegateError
from tunegate.engine.documents.safe_xml import Element, parse_xml

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def parse_translation(translation: str, original: str) -> Element:
    """The translation inside one element. With other tags than the original's, it would damage the file."""
    try:
        parsed = _parse(translation)
        if ("<" not in original and len(parsed) == 0) or _outline(parsed) == _outline(_parse(original)):
            return parsed
    except TunegateError:
        pass
    raise TunegateError(f"The translation of {original[:80]!r} came back with other tags.", 500)


def _parse(text: str) -> Element:
    return parse_xml(f"<text>{_NOT_IN_XML.sub('', text)}</text>".replace("\r", "&#13;").encode())


def _outline(element: Element) -> str:
    return f"{element.tag}{element.items()}({''.join(sorted(map(_outline, element)))})"
