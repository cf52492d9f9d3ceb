"""Finds what each column of a table, or key of a record, holds."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from babel import Locale

from tunegate.engine.languages import language_name, parse_tag
from tunegate.plugins.formats.locales import Languages

_HEADINGS = {
    "source": {"source", "src", "q", "original", "msgid", "term"},
    "target": {"target", "tgt", "trg", "s", "translation", "translated", "correction", "reference", "msgstr"},
    "domain": {"domain"},
    "context": {"context", "msgctxt"},
    "region": {"region"},
    "date": {"date", "dated", "changedate"},
    "fuzzy": {"fuzzy"},
}
_ROLES = {heading: role for role, headings in _HEADINGS.items() for heading in headings}
_SIDES = {"source": "source", "src": "source", "target": "target", "tgt": "target", "translation": "target"}
_FILLER_WORDS = {"text", "segment", "sentence", "string", "term"}
_LONGEST_HEADING = 80
_CODE = re.compile(r"[a-z]{2,3}( (han[st]|latn|cyrl|arab))?( [a-z]{2}| \d{3})?")


class Columns(NamedTuple):
    places: dict[str, int]
    """By role."""
    region: str = ""
    """The one that the target's heading names."""


def find_columns(headings: Sequence[str], languages: Languages) -> Columns | None:
    """None unless the headings name a source and a target."""
    found: dict[str, list[int]] = {}
    for place, heading in enumerate(headings):
        if role := _role(heading, languages):
            found.setdefault(role, []).append(place)
    if "source" not in found or "target" not in found:
        return None
    for role, places in found.items():
        if len(places) > 1:
            names = " and ".join(repr(headings[place]) for place in places)
            raise ValueError(f"both {names} could be the {role} column; rename one")
    code = _meaning(headings[found["target"][0]], languages)[1]
    return Columns({role: places[0] for role, places in found.items()}, parse_tag(code).region)


def languages_named(headings: Sequence[str], languages: Languages) -> set[str]:
    """The codes of the well-known languages among the headings. `id` and `no` more often number the rows."""
    codes = {_meaning(heading, languages)[1] for heading in headings} - {"id", "no"}
    return {code for code in codes if code.partition("-")[0] in _codes_by_name().values()}


def region_named(text: str) -> str | None:
    """`CA` for `ca`, `fr-CA` and `Canada`."""
    if re.fullmatch(r"[A-Za-z]{2}|\d{3}", text):
        return text.upper()
    return parse_tag(text).region if _CODE.fullmatch(_words(text)) else _subtags_by_name().get(text.casefold())


def _role(heading: str, languages: Languages) -> str | None:
    role, code = _meaning(heading, languages)
    if not code:
        return role
    sides = [side for side, language in zip(languages._fields, languages, strict=True) if language.takes(code)]
    return next((side for side in sides if role in (None, side)), None)


def _meaning(heading: str, languages: Languages) -> tuple[str | None, str]:
    """The role and the language tag that a heading spells, such as both in `Target (fr-CA)`."""
    if len(heading) > _LONGEST_HEADING:
        return None, ""
    name = _words(re.sub(r"\(.*\)", " ", heading))
    remark = heading.partition("(")[2].partition(")")[0].strip()
    if name in _ROLES:
        code = _code(_words(remark), languages) if _ROLES[name] in languages._fields else ""
        return _ROLES[name], code if code.partition("-")[0] in _codes_by_name().values() else ""
    role = next((_SIDES[word] for word in name.split() if word in _SIDES), None)
    code = _code(" ".join(word for word in name.split() if word not in _SIDES), languages)
    if code and (subtag := region_named(remark)) and remark.lower() != code:
        code = f"{code}-{subtag}"
    return role if code else None, code


def _code(name: str, languages: Languages) -> str:
    if _CODE.fullmatch(name):
        language, *subtags = name.split()
        return "-".join([language, *(part.title() if len(part) == 4 else part.upper() for part in subtags)])
    for language in (side.code.partition("-")[0] for side in languages):
        if name in (language_name(language).casefold(), language_name(language, language).casefold()):
            return language
    return _codes_by_name().get(name, "")


def _words(heading: str) -> str:
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", heading).casefold())
    return " ".join([word for word in words if word not in _FILLER_WORDS] or words)


@lru_cache(maxsize=1)
def _codes_by_name() -> dict[str, str]:
    return {name.casefold(): code for code, name in Locale("en").languages.items() if len(code) == 2}


@lru_cache(maxsize=1)
def _subtags_by_name() -> dict[str, str]:
    regions = {name.casefold(): code for code, name in Locale("en").territories.items()}
    return {**regions, "simplified": "Hans", "traditional": "Hant"}
