"""Tells which language a text is in."""

import re
from collections.abc import Collection
from functools import cache
from typing import Any, NamedTuple

from tunegate.engine.languages import primary_language

_CHARACTERS_READ = 2000
_NOT_PROSE = re.compile(
    r"<[^<>]*+>|&#?\w++;|\{[\w.]*+\}|\{\w++, *+\w++,|\b(?:one|other) ?\{|(?:https?://|@)[!-~]++|%[\d.$]*+[a-z]"
)
_MOST_GUESSES = 3
# A few words are weak evidence, so a language that the caller is likely to send counts for more.
_WEIGHT_OF_LIKELY, _WEIGHT_OF_POSSIBLE = 200, 50


class Guess(NamedTuple):
    language: str
    confidence: float
    """From 0 to 100."""


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def detect(text: str, likely: Collection[str] = (), possible: Collection[str] = ()) -> list[Guess]:
    """The best first. Empty for a text without words."""
    prose = _NOT_PROSE.sub(" ", text[: 100 * _CHARACTERS_READ]).strip()[:_CHARACTERS_READ]
    if not any(letter.isalpha() for letter in prose):
        return []
    weights = dict.fromkeys(map(primary_language, possible), _WEIGHT_OF_POSSIBLE)
    weights |= dict.fromkeys(map(primary_language, likely), _WEIGHT_OF_LIKELY)
    weighted = {code: chance * weights.get(code, 1) for code, chance in _identifier().rank(prose)}
    total, best = sum(weighted.values()), sorted(weighted, key=weighted.__getitem__, reverse=True)[:_MOST_GUESSES]
    guesses = [Guess(code, round(100 * weighted[code] / total, 1)) for code in best]
    return [guesses[0], *(guess for guess in guesses[1:] if guess.confidence >= 1)]
