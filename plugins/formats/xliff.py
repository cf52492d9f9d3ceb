"""Reads XLIFF 1.2 and 2.0, with what Trados and memoQ add."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tunegate.core import Unit
from tunegate.engine.documents.safe_xml import Element, local_name
from tunegate.engine.documents.xliff_inline import inline_text, unit_context
from tunegate.engine.languages import parse_tag
from tunegate.plugins.formats.dates import date_if_clear
from tunegate.plugins.formats.locales import Languages
from tunegate.plugins.formats.screening import Found, Skip, unless_fuzzy
from tunegate.plugins.formats.tmx_writer import restored
from tunegate.plugins.formats.xml_stream import child, language_of, plain_text, records

JOB_FOLDER = "tunegate-job"
"""A job that we wrote has `original="tunegate-job/DOMAIN/NAME"`."""
_FINISHED = {"translated", "signed-off", "final"}
_TRADOS_UNFINISHED = {"Draft", "RejectedTranslation", "RejectedSignOff"}
_MEMOQ_UNFINISHED = {"NotStarted", "PreTranslated", "PartiallyEdited", "MachineTranslated", "Rejected"}


class Segment(NamedTuple):
    source: Element | None
    target: Element | None
    fuzzy: bool
    dated: float | None = None


def xliff_units(path: Path, languages: Languages) -> Iterator[Found]:
    others: set[str] = set()
    holds_ours = False
    for unit in records(path, "XLIFF", ["xliff"], ["trans-unit", "unit"]):
        source = _inherited(unit, "source-language") or _inherited(unit, "srcLang") or _own_language(unit, "source")
        target = _inherited(unit, "target-language") or _inherited(unit, "trgLang") or _own_language(unit, "target")
        if all(side.takes(code) for side, code in zip(languages, (source, target), strict=True) if code):
            holds_ours = True
            yield from _pairs(unit, parse_tag(target).region)
        else:
            others.add(f"{source or '?'} to {target or '?'}")
            yield Skip.OTHER_LANGUAGES
    if others and not holds_ours:
        raise languages.absent(others)


def _pairs(unit: Element, region: str) -> Iterator[Found]:
    context, file_date = unit_context(unit), date_if_clear(_inherited(unit, "date"))
    folder, _, rest = _inherited(unit, "original").partition("/")
    ours = folder == JOB_FOLDER
    segments = _segments_2(unit) if local_name(unit) == "unit" else _segments_1(unit, ours)
    for source, target, fuzzy, dated in segments:
        if _inherited(unit, "translate") == "no":
            yield Skip.NOT_TO_TRANSLATE
        elif source is None or target is None:
            yield Skip.EMPTY
        else:
            # Beside inline tags, a `<` of the text must be told from theirs.
            escape = bool(source.findall("*") or target.findall("*"))
            pair = Unit(inline_text(source, escape), inline_text(target, escape), None, context, region, dated)
            if ours:
                pair = Unit(restored(pair.input), restored(pair.label), rest.partition("/")[0], *pair[3:])
            if dated is None and file_date is not None:
                pair = pair._replace(dated=file_date, own_date=False)
            yield unless_fuzzy(pair, fuzzy)


def _segments_2(unit: Element) -> Iterator[Segment]:
    for segment in unit.iterchildren("{*}segment"):
        yield Segment(child(segment, "source"), child(segment, "target"), segment.get("state") == "initial")


def _segments_1(unit: Element, ours: bool) -> Iterator[Segment]:
    target = child(unit, "target")
    state = "" if target is None else target.get("state", "")
    # Our jobs leave empty and in this state, which not every tool updates. A suggestion or a copy is no answer.
    if ours and target is not None and state == "needs-translation" and not target.get("state-qualifier"):
        state = state if plain_text(target) == plain_text(child(unit, "source")) else ""
    fuzzy = (
        state == "new"
        or state.startswith("needs-")
        # To Weblate, approval is a review that finished units may never get.
        or (unit.get("approved") == "no" and state not in _FINISHED)
        or unit.get("{MQXliff}status") in _MEMOQ_UNFINISHED
    )
    sources, targets = _marked_segments(child(unit, "seg-source")), _marked_segments(target)
    if not sources or (not targets and plain_text(target).strip()):
        yield Segment(
            child(unit, "source"), target, fuzzy, date_if_clear(unit.get("{MQXliff}lastchangedtimestamp"))
        )
        return
    trados = {each.get("id"): each for each in unit.iterfind("{*}seg-defs/{*}seg")}
    for number, source in sources.items():
        if (facts := trados.get(number.replace("_x0020_", " "))) is None:
            yield Segment(source, targets.get(number), fuzzy)
        else:
            dated = date_if_clear(facts.findtext("{*}value[@key='modified_on']"))
            yield Segment(source, targets.get(number), fuzzy or facts.get("conf") in _TRADOS_UNFINISHED, dated)


def _marked_segments(element: Element | None) -> dict[str, Element]:
    marks = [] if element is None else element.iterfind(".//{*}mrk[@mtype='seg']")
    return {mark.get("mid", str(place)): mark for place, mark in enumerate(marks)}


def _inherited(element: Element, attribute: str) -> str:
    while element is not None:
        if value := element.get(attribute):
            return str(value)
        element = element.getparent()
    return ""


def _own_language(unit: Element, side: str) -> str:
    element = child(unit, side)
    return "" if element is None else language_of(element)
