"""Reads TMX 1.1 to 1.4."""

import re
from collections.abc import Iterator
from pathlib import Path

from tunegate.core import Unit
from tunegate.engine.documents.safe_xml import Element
from tunegate.engine.languages import parse_tag
from tunegate.plugins.formats.dates import date_if_clear
from tunegate.plugins.formats.locales import Languages
from tunegate.plugins.formats.screening import Found, Skip
from tunegate.plugins.formats.tmx_writer import TOOL, restored
from tunegate.plugins.formats.xml_stream import child, language_of, plain_text, records

_HASHES_OF_NEIGHBOURS = re.compile(r"-?\d+, ?-?\d+")  # what Trados keeps under `x-Context`


def tmx_units(path: Path, languages: Languages) -> Iterator[Found]:
    header: dict[str, str] = {}
    held: set[str] = set()
    for element in records(path, "TMX", ["tmx"], ["header", "tu"]):
        if element.tag.endswith("header"):
            header = dict(element.attrib)
            continue
        variants = [(language_of(variant), variant) for variant in element.iterchildren("{*}tuv")]
        held.update(code for code, _ in variants)
        yield from _pairs(element, variants, header, languages)
    if held == {""}:
        raise ValueError("its <tuv> elements have no xml:lang")
    if held and not all(any(map(side.takes, held)) for side in languages):
        raise languages.absent(held - {""})


def _pairs(
    unit: Element, variants: list[tuple[str, Element]], header: dict[str, str], languages: Languages
) -> Iterator[Found]:
    sources = [(code, variant) for code, variant in variants if languages.source.takes(code)]
    if len(sources) > 1:
        original = parse_tag(unit.get("srclang") or header.get("srclang", ""))
        sources.sort(key=lambda source: (not _text(source[1]).strip(), parse_tag(source[0]) != original))
    source = sources[0][1] if sources else None
    targets = [(code, each) for code, each in variants if languages.target.takes(code) and each is not source]
    if source is None or not targets:
        yield Skip.OTHER_LANGUAGES if len(variants) > 1 else Skip.EMPTY
        return
    tool = header.get("creationtool", "")
    for code, target in targets:
        properties = _properties(unit, source, target)
        texts = [_text(source), _text(target), properties.get("x-domain", ""), _context(properties, tool)]
        source_text, target_text, domain, context = map(restored, texts) if tool == TOOL else texts
        dates = (each.get(name) for each in (target, unit) for name in ("changedate", "creationdate"))
        dated = date_if_clear(next(filter(None, dates), None))
        yield Unit(source_text, target_text, domain or None, context, parse_tag(code).region, dated)


def _text(variant: Element) -> str:
    # An inline code holds its native markup as text, so all the text in order is the original.
    return plain_text(child(variant, "seg"))


def _properties(*elements: Element) -> dict[str, str]:
    found = (each for element in elements for each in element.iterchildren("{*}prop"))
    return {each.get("type", "").lower(): plain_text(each).strip() for each in found}


def _context(properties: dict[str, str], tool: str) -> str:
    if context := properties.get("x-context") or properties.get("context"):
        return "" if tool != TOOL and _HASHES_OF_NEIGHBOURS.fullmatch(context) else context
    return properties.get("id", "") if tool.lower().startswith("omegat") else ""
