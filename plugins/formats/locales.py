"""Decides which of a file's language tags are a system's languages."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from babel.core import get_global

from tunegate.core import OtherLanguages, Spec
from tunegate.engine.languages import primary_language

_SAME_LANGUAGE = {"no": "nb", "iw": "he", "in": "id"}
_SCRIPT_SPELLINGS = {"chs": "hans", "cht": "hant", "latin": "latn", "cyrillic": "cyrl"}
_MOST_LANGUAGES_NAMED = 12


class Tag(NamedTuple):
    language: str
    script: str
    """The usual one where the tag names none, so that `zh-TW` and `zh-Hant` agree."""
    region: str


@lru_cache(maxsize=1024)
def parse_tag(code: str) -> Tag:
    first, *rest = re.split(r"[-_@.\s]", re.split("-x-", code.strip().lower())[0])
    language = primary_language(first)
    language = _SAME_LANGUAGE.get(language, language)
    parts = [_SCRIPT_SPELLINGS.get(part, part) for part in rest]
    region = next((part.upper() for part in parts if re.fullmatch(r"[a-z]{2}|\d{3}", part)), "")
    likely = get_global("likely_subtags")
    usual = likely.get(f"{language}_{region}") or likely.get(language, "")
    scripts = (part for part in (*parts, *usual.lower().split("_")) if len(part) == 4 and part.isalpha())
    return Tag(language, next(scripts, ""), region)


class Language:
    """One side of a system."""

    def __init__(self, code: str) -> None:
        self.code = code
        self.tag = parse_tag(code)

    def takes(self, code: str) -> bool:
        tag = parse_tag(code)
        return tag[:2] == self.tag[:2] and self.takes_region(tag.region)

    def takes_region(self, region: str) -> bool:
        return not region or self.tag.region in ("", region)


class Languages(NamedTuple):
    source: Language
    target: Language

    @classmethod
    def of(cls, spec: Spec) -> "Languages":
        assert spec.languages
        return cls(*map(Language, spec.languages))

    def absent(self, held: Iterable[str]) -> OtherLanguages:
        names = sorted(set(held))
        listing = ", ".join(names[:_MOST_LANGUAGES_NAMED]) + (", …" if names[_MOST_LANGUAGES_NAMED:] else "")
        return OtherLanguages(
            f"has nothing from {self.source.code} to {self.target.code}; it holds other languages: {listing}"
        )
