"""Reads gettext catalogs."""

from collections.abc import Iterator
from pathlib import Path

from tunegate.core import Unit
from tunegate.engine.documents.po_file import PLURAL_CONTEXT, plural_rule, read_po
from tunegate.engine.languages import parse_tag
from tunegate.plugins.formats.dates import date_if_clear
from tunegate.plugins.formats.files import content_of
from tunegate.plugins.formats.locales import Languages
from tunegate.plugins.formats.screening import Found, Skip, unless_fuzzy

_MOST_BYTES = 50 * 2**20  # a catalog is parsed whole


def po_units(path: Path, languages: Languages) -> Iterator[Found]:
    catalog = read_po(content_of(path, _MOST_BYTES).replace(b"\r\n", b"\n"))  # a merge may mix line ends
    if not catalog.units:
        raise ValueError("it holds no msgid")
    header = catalog.parseheader()
    source, target = header.get("X-Source-Language", "").strip(), header.get("Language", "").strip()
    source = "" if source == "C" else source
    if not all(side.takes(code) for side, code in zip(languages, (source, target), strict=True) if code):
        raise languages.absent([f"{source} to {target or '?'}" if source else target])
    region, dated = parse_tag(target).region, date_if_clear(header.get("PO-Revision-Date"))
    for entry in catalog.units:
        if entry.isobsolete():
            yield Skip.OBSOLETE
        elif not entry.isheader():
            pair = Unit(str(entry.source), str(entry.target), None, entry.getcontext(), region, dated, False)
            yield unless_fuzzy(pair, entry.isfuzzy())
            if entry.hasplural():
                rule = plural_rule(catalog)
                forms, form = entry.target.strings, rule.index(2) if rule else 1
                plural = str(entry.source.strings[-1])
                context = pair.context + (PLURAL_CONTEXT if plural == pair.input else "")
                label = str(forms[form]) if form < len(forms) else ""
                yield unless_fuzzy(pair._replace(input=plural, label=label, context=context), entry.isfuzzy())
