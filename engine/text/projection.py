"""Puts a sentence's markup onto its translation, which was made without it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from tunegate.engine.text.clues import Clues
from tunegate.engine.text.passage import ANY_MARK, CLOSE, KEY, LETTER, OPEN, WIDE, WRAP, Mark, Passage, verbatim

_TOKEN = re.compile(rf"[{WIDE}]|[^\W{WIDE}]+|\S")
_WORDING = re.compile(r"[\w\ufdd0\ufdd1]")
_PULL_OF_POSITION = 20
_STRAY_PUNCTUATION = 10


@dataclass(eq=False)
class Span:
    opener: Mark
    closer: Mark
    parts: list[Passage]
    """The sentence's words before it, inside it and after it."""
    middle: float
    """As a share of the sentence."""
    inner: list[Span] = field(default_factory=list)

    @property
    def words(self) -> Passage:
        return self.parts[1]

    def all(self) -> Iterator[Span]:
        for span in self.inner:
            yield span
            yield from span.all()


def outline(sentence: Passage) -> Span:
    """A tag that opens or closes in another sentence gets a partner that is written as nothing."""
    text = sentence.text
    depths = [0]
    for mark in sentence.marks:
        depths.append(depths[-1] + (mark.kind == OPEN) - (mark.kind == CLOSE))
    early, late = 1 - min(depths), 1 + depths[-1] - min(depths)
    whole = Passage(
        OPEN * early + text + CLOSE * late,
        (verbatim(OPEN, ""),) * early + sentence.marks + (verbatim(CLOSE, ""),) * late,
    )
    opened: list[tuple[int, Mark, list[Span]]] = []
    for match, mark in zip(ANY_MARK.finditer(whole.text), whole.marks, strict=True):
        if mark.kind == OPEN:
            opened.append((match.start(), mark, []))
        elif mark.kind == CLOSE:
            start, opener, inner = opened.pop()
            parts = [each.without(OPEN + CLOSE) for each in whole.cut([start, match.start()])]
            span = Span(opener, mark, parts, (start + match.start()) / 2 / len(whole.text), inner)
            if opened:
                opened[-1][2].append(span)
    return span


def project(root: Span, output: Passage, clues: Mapping[Span, Clues]) -> Passage | None:
    """None if the tags cannot all be placed with the marks that they held."""
    tokens = list(_TOKEN.finditer(output.text))
    marks = iter(output.marks)
    held = [next(marks) if ANY_MARK.match(token[0]) else None for token in tokens]
    insertions: list[tuple[int, Mark]] = []

    def place(parent: Span, first: int, last: int) -> bool:
        ranked = [
            (-score, number, start, end)
            for number, span in enumerate(parent.inner)
            for score, start, end in _windows(span, clues[span], output.text, tokens, held, first, last)
        ]
        chosen: dict[int, tuple[int, int]] = {}
        for _, number, start, end in sorted(ranked):
            if number not in chosen and all(end <= a or b <= start for a, b in chosen.values()):
                chosen[number] = start, end
        for number, (start, end) in sorted(chosen.items(), key=lambda item: item[1]):
            insertions.append((tokens[start].start(), parent.inner[number].opener))
            if not place(parent.inner[number], start, end):
                return False
            insertions.append((tokens[end - 1].end(), parent.inner[number].closer))
        return len(chosen) == len(parent.inner)

    return _inserted(output, insertions) if place(root, 0, len(tokens)) else None


def _windows(
    span: Span,
    clues: Clues,
    text: str,
    tokens: Sequence[re.Match[str]],
    held: Sequence[Mark | None],
    first: int,
    last: int,
) -> Iterator[tuple[float, int, int]]:
    longest, wanted = 2 * max(map(len, clues.likes)) + 20, sorted(span.words.marks)
    own = span.words.text.strip()
    bare_start, bare_end = (bool(_WORDING.match(edge)) for edge in (own[:1], own[-1:]))
    for start in range(first, last) if span.opener.raw else [first]:
        for end in range(start + 1, last + 1) if span.closer.raw else [last]:
            left, right = tokens[start].start(), tokens[end - 1].end()
            if right - left > longest and span.opener.raw and span.closer.raw:
                break
            if any(held) and sorted(filter(None, held[start:end])) != wanted:
                continue
            window = text[left:right]
            strays = (bare_start and not _WORDING.match(window[0])) + (bare_end and not _WORDING.match(window[-1]))
            distance = abs((left + right) / 2 / len(text) - span.middle)
            yield (
                clues.fit(text, left, right) - _PULL_OF_POSITION * distance - _STRAY_PUNCTUATION * strays,
                start,
                end,
            )


def _inserted(passage: Passage, insertions: Sequence[tuple[int, Mark]]) -> Passage:
    first, *rest = passage.cut(place for place, _ in insertions)
    marked = ([Passage(mark.kind, (mark,)), part] for (_, mark), part in zip(insertions, rest, strict=True))
    return Passage.join([first, *(each for pair in marked for each in pair)])


def with_layout(source: Passage, output: Passage) -> Passage:
    """Gives the output the source's line wraps, at about the same places, and its access key."""
    later = source.text.count(WRAP)
    for match, mark in zip(ANY_MARK.finditer(source.text), source.marks, strict=True):
        if mark.kind == WRAP:
            later -= 1
            output = _wrapped(output, mark, match.start() / len(source.text), later)
        elif mark.kind == KEY:
            letter = re.escape(source.text[match.end() : match.end() + 1])
            wishes = (rf"\b{letter}", letter, "[a-z]", LETTER.pattern, "")
            best = next(found for wish in wishes if (found := re.search(wish, output.text, re.IGNORECASE)))
            output = _inserted(output, [(best.start(), mark)])
    return output


def _wrapped(output: Passage, wrap: Mark, share: float, later: int) -> Passage:
    """Wraps keep their order, and leave spaces for the `later` ones. With too few words, some are dropped."""
    earliest, text = output.text.rfind(WRAP) + 1, output.text
    spaces = [place for place in range(earliest, len(text)) if text[place] == " "]
    if not (spaces := spaces[: max(1, len(spaces) - later)]):
        return output
    # A line that began with a dash or a number would be a list in Markdown.
    best = min(spaces, key=lambda at: (not LETTER.match(text, at + 1), abs(at / len(text) - share)))
    before, _, after = output.cut([best, best + 1])
    return Passage.join([before, Passage(WRAP, (wrap,)), after])
