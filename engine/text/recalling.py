"""Fits what a translation memory holds into the text at hand."""

import re
from collections import Counter

from tunegate.engine.text.markup import escape, read_markup
from tunegate.engine.text.options import TextOptions
from tunegate.engine.text.passage import ANY_MARK, BREAK, WORD, Mark, Passage, marking, verbatim
from tunegate.engine.text.sentences import partners


def _stored(text: str, options: TextOptions) -> str | None:
    """A glossary's terms outrank the memory."""
    found = options.recall(text) if options.recall else None
    return found if found and (not options.glossary or options.glossary.allows(text, found)) else None


def recalled_as_written(text: str, options: TextOptions) -> str | None:
    """Where a stored source is markup, so is its translation. That counts only if it has the same structure."""
    if options.format not in ("html", "xml"):
        return _stored(text, options)
    if ("<" not in text and "&" not in text) or not (found := _stored(text, options)):
        return None
    source, target = (Passage.of(read_markup(each, options)) for each in (text, found))
    return target.written(escape) if _alike(source, target) else None


def recalled(source: Passage, options: TextOptions) -> Passage | None:
    """In markup, the stored text stays text but for the source's own tags, which it must hold in full."""
    if not options.recall or not (found := _stored(source.reading(), options)):
        return None
    if options.format not in ("html", "xml"):
        return Passage.of([verbatim(WORD, found)])
    if not (by_text := {mark.reads: mark for mark in _tags(source)}):
        return Passage.of([found])
    pattern = re.compile("|".join(map(re.escape, sorted(by_text, key=len, reverse=True))))
    target = Passage.of(marking(pattern, found, lambda match: by_text[match[0]]))
    return target if _alike(source, target) else None


def _alike(source: Passage, target: Passage) -> bool:
    tags = [Counter(mark.raw for mark in _tags(side)) for side in (source, target)]
    blocks = [[mark.raw for mark in _tags(side) if mark.kind == BREAK] for side in (source, target)]
    return tags[0] == tags[1] and blocks[0] == blocks[1] and _pairs(source) == _pairs(target)


def _tags(passage: Passage) -> list[Mark]:
    return [mark for mark in passage.marks if mark.raw.startswith("<")]


def _pairs(passage: Passage) -> Counter[tuple[str, str]]:
    raw = {it.start(): mark.raw for it, mark in zip(ANY_MARK.finditer(passage.text), passage.marks, strict=True)}
    return Counter((raw[start], raw[end]) for start, end in partners(passage.text).items() if start < end)
