"""Language codes and their names."""

import re
from functools import lru_cache
from typing import NamedTuple

from babel import Locale, localedata
from babel.core import get_global

from tunegate.core.errors import TunegateError

_TAG = r"[a-z]{2,3}(?:-[A-Z][a-z]{3}|-[A-Z]{2})?"
_PAIR = re.compile(f"({_TAG})-({_TAG})")
_SAME_LANGUAGE = {"no": "nb", "iw": "he", "in": "id"}
_SCRIPT_SPELLINGS = {"chs": "hans", "cht": "hant", "latin": "latn", "cyrillic": "cyrl"}
_LIBRETRANSLATE_CODES = {"zt": "zh-Hant", "pb": "pt-BR"}
_A_TAG = re.compile(r"[A-Za-z]{2,3}(?:[-_@][A-Za-z\d]{2,8}){0,3}")


class Language(NamedTuple):
    code: str
    script: str
    """The usual one where the tag names none, so that `zh-TW` and `zh-Hant` agree."""
    region: str

    def suits(self, other: "Language") -> bool:
        return self[:2] == other[:2]

    def nearness(self, wanted: "Language") -> tuple[bool, bool]:
        return self.region == wanted.region, not self.region

    def __str__(self) -> str:
        unusual = self.script != parse_tag(f"{self.code}-{self.region}").script
        return "-".join(filter(None, (self.code, self.script.title() * unusual, self.region)))


@lru_cache(maxsize=1024)
def parse_tag(tag: str) -> Language:
    """As files write them: `fr_FR.UTF-8`, `sr@latin`, `ZH-CHT`."""
    first, *rest = re.split(r"[-_@.\s]", re.split("-x-", tag.strip().lower())[0])
    code = primary_language(first)
    code = _SAME_LANGUAGE.get(code, code)
    parts = [_SCRIPT_SPELLINGS.get(part, part) for part in rest]
    region = next((part.upper() for part in parts if re.fullmatch(r"[a-z]{2}|\d{3}", part)), "")
    likely = get_global("likely_subtags")
    usual = likely.get(f"{code}_{region}") or likely.get(code, "")
    scripts = (part for part in (*parts, *usual.lower().split("_")) if len(part) == 4 and part.isalpha())
    return Language(code, next(scripts, ""), region)


def language(tag: str) -> Language:
    """As a request names it."""
    if not _A_TAG.fullmatch(tag):
        raise TunegateError(f"{tag[:40]!r} is not a language code. Write it like fr, pt-BR or zh-Hant.")
    return parse_tag(_LIBRETRANSLATE_CODES.get(tag.lower(), tag))


def parse_pair(name: str) -> tuple[str, str]:
    match = _PAIR.fullmatch(name)
    if not match or match[1] == match[2]:
        raise TunegateError(f"{name!r} is not a language pair. Write it like en-fr, en-pt-BR or zh-Hans-en.")
    return match[1], match[2]


def primary_language(code: str) -> str:
    """The shortest code for the language itself: `fr` for `fr-CA`, `fra` and `fra_Latn`."""
    language = re.split("[-_]", code)[0].lower()
    shorter: str = get_global("language_aliases").get(language, language)
    return shorter.partition("_")[0] if len(language) == 3 else language


def language_name(code: str, written_in: str = "en") -> str:
    names = Locale(written_in if localedata.exists(written_in) else "en").languages
    return str(names.get(code.replace("-", "_")) or names.get(primary_language(code), code))
