"""Language codes and their names."""

import re

from babel import Locale, localedata
from babel.core import get_global

from tunegate.core.errors import TunegateError

_TAG = r"[a-z]{2,3}(?:-[A-Z][a-z]{3}|-[A-Z]{2})?"
_PAIR = re.compile(f"({_TAG})-({_TAG})")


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
