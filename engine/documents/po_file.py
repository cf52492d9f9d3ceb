"""Reading gettext catalogs, for importing and for translating."""

import codecs
import gettext
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

from translate.storage import pypo

from tunegate.core.errors import TunegateError

Catalog: TypeAlias = Any  # translate-toolkit's pofile
Unit: TypeAlias = Any

PLURAL_CONTEXT = "\x04plural"
"""Added to the context of a `msgid_plural` that equals its `msgid`, to keep the two apart in the memory."""

_MOST_FORMS = 10
_CHARSET = re.compile(rb'("Content-Type:[^"\r\n]{0,40}charset= ?)([\w-]{1,40})', re.IGNORECASE)
_MSGID = re.compile(rb'(?:\A|[\r\n])msgid[ \t]*"')
_PLURAL_FORMS = re.compile(r"\s*nplurals\s*=\s*(\d{1,3})\s*;\s*plural\s*=([^;]+)")


@dataclass(frozen=True)
class PluralRule:
    forms: int
    expression: str

    def index(self, number: int) -> int:
        """Which `msgstr[index]` is shown for so many things."""
        return _index(self, number)


def read_po(content: bytes) -> Catalog:
    """The catalog, in UTF-8 whatever charset its header names."""
    content = _as_utf8(content)
    catalog = pypo.pofile()
    try:
        catalog.parse(content)
    except (ValueError, LookupError) as error:
        raise TunegateError(f"The file is not a valid PO file: {str(error)[:200]}.") from None
    _refuse_unfinished(catalog, content)
    return catalog


def plural_rule(catalog: Catalog) -> PluralRule | None:
    """The header's Plural-Forms, unless it is missing or still a template's blank."""
    header = catalog.parseheader().get("Plural-Forms", "")
    if not header or "INTEGER" in header or "EXPRESSION" in header:
        return None
    match = _PLURAL_FORMS.match(header)
    if not match or not 1 <= int(match[1]) <= _MOST_FORMS:
        raise TunegateError(f"The PO file's Plural-Forms is not like nplurals=2; plural=(n != 1): {header[:80]}")
    return PluralRule(int(match[1]), match[2].strip())


def _as_utf8(content: bytes) -> bytes:
    # The parser's own decoding fails on other charsets, and reads some bad UTF-8 as Latin-1.
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise TunegateError("The PO file is in UTF-16, which gettext does not read. Save it as UTF-8.")
    declared = _CHARSET.search(content)
    is_utf8 = not declared or declared[2] == b"CHARSET" or content.startswith(codecs.BOM_UTF8)
    charset = declared[2].decode() if declared and not is_utf8 else "UTF-8"
    try:
        recoded = content.removeprefix(codecs.BOM_UTF8).decode(charset).encode()
    except (UnicodeError, LookupError):
        raise TunegateError(
            f"The PO file cannot be read as {charset}. Save it as UTF-8, with charset=UTF-8."
        ) from None
    return _CHARSET.sub(rb"\1UTF-8", recoded, count=1)


def _refuse_unfinished(catalog: Catalog, content: bytes) -> None:
    # The parser drops a last msgid that has no msgstr, or keeps one elsewhere, without a word.
    finished = sum(1 for unit in catalog.units if unit.msgstr and not unit.isobsolete())
    if len(_MSGID.findall(content)) > finished:
        raise TunegateError("The PO file is cut short or damaged: a msgid has no msgstr.")


@lru_cache(maxsize=4096)
def _index(rule: PluralRule, number: int) -> int:
    try:
        index = int(gettext.c2py(rule.expression)(number))
    except (ValueError, SyntaxError, ZeroDivisionError) as error:
        raise TunegateError(f"The PO file's Plural-Forms rule cannot be evaluated: {error}.") from None
    return index if 0 <= index < rule.forms else 0  # as gettext does
