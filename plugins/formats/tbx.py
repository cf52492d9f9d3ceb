"""Reads term bases in TBX 2 and 3."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tunegate.core import Unit
from tunegate.engine.documents.safe_xml import Element, local_name
from tunegate.engine.languages import parse_tag
from tunegate.plugins.formats.locales import Languages
from tunegate.plugins.formats.screening import Found, Skip
from tunegate.plugins.formats.xml_stream import language_of, plain_text, records

_STATUS_FIELDS = {"administrativestatus", "normativeauthorization", "usagestatus", "status"}
_DEPRECATED = re.compile("deprecated|superseded|forbidden|obsolete|not ?recommended")


class Term(NamedTuple):
    code: str
    text: str
    status: str


def tbx_units(path: Path, languages: Languages) -> Iterator[Found]:
    held: set[str] = set()
    for entry in records(path, "TBX", ["tbx", "martif"], ["termEntry", "conceptEntry"]):
        terms = list(_terms(entry))
        held.update(term.code for term in terms)
        yield from _pairs(terms, languages)
    if held and not all(any(map(side.takes, held)) for side in languages):
        raise languages.absent(held)


def _terms(entry: Element) -> Iterator[Term]:
    for section in entry.iterchildren("{*}langSet", "{*}langSec"):
        for group in section.iterchildren("{*}tig", "{*}ntig", "{*}termSec"):
            # A status is a typed note, or in TBX 3 an element of that name.
            fields = (each for each in group.iter("{*}*") if _field_name(each) in _STATUS_FIELDS)
            status = " ".join([entry.get("weblate-flags", ""), *map(plain_text, fields)]).lower()
            if text := " ".join(plain_text(group.find(".//{*}term")).split()):
                yield Term(language_of(section), text, status)


def _field_name(element: Element) -> str:
    return str(element.get("type") or local_name(element)).lower()


def _pairs(terms: list[Term], languages: Languages) -> Iterator[Found]:
    """Every synonym of the source leads to one target a region: the preferred, or else the first."""
    ours = [term for term in terms if any(side.takes(term.code) for side in languages)]
    allowed = [term for term in ours if not _DEPRECATED.search(term.status)]
    yield from [Skip.DEPRECATED] * (len(ours) - len(allowed))
    sources = dict.fromkeys(term.text for term in allowed if languages.source.takes(term.code))
    targets: dict[str, str] = {}
    for term in sorted(allowed, key=lambda term: "preferred" not in term.status):
        if languages.target.takes(term.code):
            targets.setdefault(parse_tag(term.code).region, term.text)
    yield from (Unit(source, target, region=region) for source in sources for region, target in targets.items())
    if not (sources and targets) and len(ours) == len(allowed):
        yield Skip.EMPTY
