"""Text, Markdown and HTML files, which the text engine takes whole."""

import codecs
import re
from collections.abc import Sequence
from html import escape

from tunegate.core.errors import TunegateError
from tunegate.engine.documents.document import Document
from tunegate.engine.text.options import Format, TextOptions

# Every branch matches even if it is never closed, so that a damaged page is still scanned only once.
_MARKUP = re.compile(
    r"""<!--.*?(?:-->|\Z)
    | <(?P<raw>script|style|textarea)\b.*?(?:</(?P=raw)|\Z)
    | <(?P<name>\??[a-z][^\s<>/]*+)(?P<attributes>(?:"[^"]*+"|'[^']*+'|[^'"<>]++)*+)""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_ATTRIBUTE = re.compile(r"""([^\s=/]++)(?:\s*+=\s*+("[^"]*"|'[^']*'|\S*))?""")
_CHARSET = re.compile(r"""\b((?:charset|encoding)\s*+=\s*+["']?+)(?!utf-8)[\w-]+""", re.IGNORECASE)
_DECLARES_CHARSET = frozenset({"charset", "http-equiv", "encoding"})


def decode(content: bytes) -> tuple[bytes, str]:
    """The byte-order mark, if there is one, and the text."""
    mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise TunegateError(f"The file is not UTF-8 text, from line {line}. Save it as UTF-8.") from None
    if "\0" in text:
        raise TunegateError("The file is not UTF-8 text: it holds NUL bytes. Save it as UTF-8.")
    return mark, text


def open_plain(content: bytes, format: Format) -> Document:
    mark, text = decode(content)
    return Document([text], lambda translations: mark + translations[0].encode(), TextOptions(format))


def open_html(content: bytes, target: str) -> Document:
    mark, text = decode(content)

    def assemble(translations: Sequence[str]) -> bytes:
        return mark + _MARKUP.sub(lambda tag: _relabel(tag, target), translations[0]).encode()

    return Document([text], assemble, TextOptions("html"))


def _relabel(tag: re.Match[str], language: str) -> str:
    name = (tag["name"] or "").lower()
    if name not in ("html", "meta", "?xml"):
        return tag[0]
    present = {attribute[1].lower() for attribute in _ATTRIBUTE.finditer(tag["attributes"])}
    if name != "html":
        # A page of pure ASCII may declare any charset, but its translation is UTF-8.
        return _CHARSET.sub(r"\1utf-8", tag[0]) if present & _DECLARES_CHARSET else tag[0]
    value = f'"{escape(language)}"'
    attributes = _ATTRIBUTE.sub(
        lambda old: f"{old[1]}={value}" if old[1].lower() in ("lang", "xml:lang") else old[0], tag["attributes"]
    )
    return f"<{tag['name']}{'' if 'lang' in present else f' lang={value}'}{attributes}"
