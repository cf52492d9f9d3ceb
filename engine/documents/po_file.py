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
_PLURAL_FORMS = re.compile(r"\s*nplurals\s*=\s*(\d{1,3})\s*;\s*plural\s*=([^;]+)")


@dataclass(frozen=True)
class PluralRule:
    forms: int
    expression: str

    def index(self, number: int) -> int:
        """Which `msgstr[index]` is shown for so many things."""
        return _index(self, number)


def read_po(content: bytes) -> Catalog:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise TunegateError("The PO file is in UTF-16, which gettext does not read. Save it as UTF-8.")
    catalog = pypo.pofile()
    try:
        catalog.parse(content.removeprefix(codecs.BOM_UTF8))
    except UnicodeError:
        raise TunegateError(
            "The PO file is not in the charset that its header names. Save it as UTF-8, with charset=UTF-8."
        ) from None
    except (ValueError, LookupError) as error:
        raise TunegateError(f"The file is not a valid PO file: {str(error)[:200]}.") from None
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


@lru_cache(maxsize=4096)
def _index(rule: PluralRule, number: int) -> int:
    try:
        index = int(gettext.c2py(rule.expression)(number))
    except (ValueError, SyntaxError, ZeroDivisionError) as error:
        raise TunegateError(f"The PO file's Plural-Forms rule cannot be evaluated: {error}.") from None
    return index if 0 <= index < rule.forms else 0  # as gettext does
