"""Decides which of a file's language tags are a system's languages."""

from collections.abc import Iterable
from typing import NamedTuple

from tunegate.core import OtherLanguages, Spec
from tunegate.engine.languages import parse_tag

_MOST_LANGUAGES_NAMED = 12


class Language:
    """One side of a system."""

    def __init__(self, code: str) -> None:
        self.code = code
        self.tag = parse_tag(code)

    def takes(self, code: str) -> bool:
        tag = parse_tag(code)
        return tag.suits(self.tag) and self.takes_region(tag.region)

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
