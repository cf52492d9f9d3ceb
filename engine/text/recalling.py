"""Fits what a translation memory holds into the text at hand."""

import re
from collections import Counter

from tunegate.engine.text.options import TextOptions
from tunegate.engine.text.passage import ANY_MARK, CLOSE, OPEN, SIGN, WORD, Passage, marking, verbatim
from tunegate.engine.text.sentences import partners


def stored_translation(text: str, options: TextOptions) -> str | None:
    """A glossary's terms outrank the memory."""
    found = options.recall(text) if options.recall else None
    return found if found and (not options.glossary or options.glossary.allows(text, found)) else None


def recalled(source: Passage, options: TextOptions) -> Passage | None:
    """In markup, the stored text stays text but for the source's own tags, which it must hold in full."""
    if not options.recall or not (found := stored_translation(source.reading(), options)):
        return None
    if options.format not in ("html", "xml"):
        return Passage.of([verbatim(WORD, found)])
    tags = [mark for mark in source.marks if mark.kind in (OPEN, CLOSE, WORD, SIGN) and mark.raw.startswith("<")]
    if not tags:
        return Passage.of([found])
    by_text = {mark.reads: mark for mark in tags}
    pattern = re.compile("|".join(map(re.escape, sorted(by_text, key=len, reverse=True))))
    target = Passage.of(marking(pattern, found, lambda match: by_text[match[0]]))
    return target if Counter(target.marks) == Counter(tags) and _pairs(target) == _pairs(source) else None


def _pairs(passage: Passage) -> Counter[tuple[str, str]]:
    raw = {it.start(): mark.raw for it, mark in zip(ANY_MARK.finditer(passage.text), passage.marks, strict=True)}
    return Counter((raw[start], raw[end]) for start, end in partners(passage.text).items() if start < end)
