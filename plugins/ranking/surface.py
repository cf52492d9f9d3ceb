"""Features of one translation that need nothing but its source."""

import re
from math import log

from tunegate.plugins.ranking.text import Text

_DIGITS = re.compile(r"\d+")
_VERBATIM = re.compile(r"\b[A-Z][A-Z_]{2,}\b|%\w|\{\w*\}|</?\w+|https?://[\w./-]*\w|[\w.]+@\w+")
_SENTENCE_END = re.compile(r"[.!?。！？](?:\s|$)")
_LOOP = re.compile(r"(.{1,12}?)\1{5}")


def _mismatch(pattern: re.Pattern[str], source: Text, output: Text) -> float:
    given, made = set(pattern.findall(source.raw)), set(pattern.findall(output.raw))
    return len(given ^ made) / max(len(given | made), 1)


def _ending(text: Text) -> str:
    last = text.tokens[-1] if text.tokens else ""
    return "" if last.isalnum() else last


def _capitals(text: Text) -> int:
    return sum(map(str.isupper, text.raw))


def surface(source: Text, output: Text) -> dict[str, float]:
    words, ratio = max(len(output.words), 1), log((len(output.raw) + 5) / (len(source.raw) + 5))
    known = set(source.words)
    return {
        "source length": log(1 + len(source.words)),
        "source word length": sum(map(len, source.words)) / max(len(source.words), 1),
        "source punctuation": log(1 + len(source.marks)),
        "length": log(1 + len(output.words)),
        "length ratio": ratio,
        "length gap": abs(ratio),
        "word ratio": log((len(output.words) + 1) / (len(source.words) + 1)),
        "distinct words": len(set(output.words)) / words,
        "repetition": max(output.repetition - source.repetition, 0),
        "copied words": sum(word in known for word in output.words) / words,
        "punctuation": log(1 + len(output.marks)),
        "punctuation gap": abs(log((len(output.marks) + 1) / (len(source.marks) + 1))),
        "other ending": _ending(source) != _ending(output),
        "lost question": ("?" in source.marks) != ("?" in output.marks),
        "sentence gap": log(
            1 + abs(len(_SENTENCE_END.findall(source.raw)) - len(_SENTENCE_END.findall(output.raw)))
        ),
        "odd quotes": output.marks.count('"') % 2 != source.marks.count('"') % 2,
        "straight quotes": '"' in output.raw,
        "lower-case start": output.raw[:1].islower() and not source.raw[:1].islower(),
        "capitals ratio": log((_capitals(output) + 1) / (_capitals(source) + 1)),
        "numbers changed": _mismatch(_DIGITS, source, output),
        "placeholders changed": _mismatch(_VERBATIM, source, output),
    }


def broken(source: Text, output: Text) -> bool:
    """Empty, copied or looping. Training data seldom holds enough of these to learn from."""
    if not output.raw or (source.words and not output.words):
        return bool(source.raw)
    # A name or a number may rightly be copied, and a sentence may not.
    if output.words == source.words:
        return sum(word[0].islower() for word in source.raw.split()) >= 3
    if len(output.words) >= 6 and output.repetition - source.repetition > 0.4:
        return True
    return len(output.raw) > 2 * len(source.raw) and bool(_LOOP.search(output.raw) and not _LOOP.search(source.raw))
