"""How text is made fit for a model, the same way for requests and for training."""

import re
from collections.abc import Iterator

from tunegate.engine.text import markup
from tunegate.engine.text.options import TextOptions
from tunegate.engine.text.passage import (
    CLOSE,
    KEY,
    OPEN,
    SIGN,
    WIDE,
    WORD,
    WRAP,
    Escape,
    Mark,
    Passage,
    Piece,
    marking,
    verbatim,
)
from tunegate.engine.text.plain import read_plain
from tunegate.engine.text.protection import NUMERAL
from tunegate.engine.text.sentences import blocks, partners, peeled, sentences
from tunegate.engine.text.speller import Speller
from tunegate.engine.text.standins import as_a_sentence, mask

_WORD_OR_SIGN = re.compile(rf"(?P<word>[{WIDE}]|(?:[^\W{WIDE}]|[\u0300-\u036f\u0900-\u0dff])++)|\S")
_PLACEHOLDER = re.compile(r"%(?:\d\$)?[sd]\b|\{\w*\}")


def escaper(options: TextOptions) -> Escape:
    return markup.escape if options.format in ("html", "xml") else str


def read(text: str, options: TextOptions, speller: Speller) -> Passage:
    if options.format == "text":
        return Passage.of(read_plain(text, options.lines_end_sentences, speller.is_word))
    if options.format == "markdown":
        from tunegate.engine.text.markdown import read_markdown

        return Passage.of(read_markdown(text))
    return Passage.of(markup.read_markup(text, options))


def spellable(sentence: Passage, speller: Speller, escape: Escape) -> Passage:
    """With a mark for each run of what the vocabulary lacks."""

    def mark(match: re.Match[str]) -> Piece:
        return match[0] if speller.can_spell(match[0]) else Mark(WORD if match["word"] else SIGN, "", match[0])

    def rewrite(text: str) -> Iterator[Piece]:
        run: list[Mark] = []
        for piece in [*filter(None, marking(_WORD_OR_SIGN, text, mark)), ""]:
            if isinstance(piece, Mark):
                run.append(piece)
                continue
            if lacking := "".join(each.reads for each in run):
                yield Mark(min(each.kind for each in run), escape(lacking), lacking)
            run = []
            yield piece

    return sentence.rewritten(lambda text: [text] if speller.can_spell(text) else rewrite(text))


def collapsed(sentence: Passage, escape: Escape) -> Passage:
    """An element with no words in it, such as `<b>10</b>`, moves as one word."""
    edges: list[int] = []
    for start, end in sorted(partners(sentence.text).items()):
        if start < end and start >= (edges[-1] if edges else 0) and not Passage(sentence.text[start:end]).has_words:
            edges += [start, end + 1]
    parts = sentence.cut(edges)
    for number in range(1, len(parts), 2):
        part = parts[number]
        inside = part.without(OPEN + CLOSE + WRAP)
        hint = "".join(each.hint if isinstance(each, Mark) else each for each in inside.pieces()).strip()
        ordered = any(mark.ordered for mark in part.marks)
        parts[number] = Passage(WORD, (Mark(WORD, part.written(escape), part.reading(), hint, ordered),))
    return Passage.join(parts)


def prepared_pairs(source: str, target: str, speller: Speller) -> Iterator[tuple[str, str]]:
    """A sentence at a time where both sides agree on their number, and as the model will be shown it."""
    sides = [read(source, TextOptions(), speller)]
    for key in (mark.raw for mark in sides[0].marks if mark.kind == KEY):
        target = re.sub(rf" ?\({key}\w\)|{key}(?=\w)", "", target, count=1)
    sides.append(read(target, TextOptions(), speller))
    split = [
        [each for block in blocks(side) for each in sentences(block, language, lambda _: True) if each.has_words]
        for side, language in zip(sides, (speller.source, speller.target), strict=True)
    ]
    if len(split[0]) != len(split[1]):
        split = [[block for block in blocks(side) if block.has_words] for side in sides]
    for pair in zip(*split, strict=True) if len(split[0]) == len(split[1]) else ():
        shown, wanted = (side.without(OPEN + CLOSE + WRAP + KEY) for side in pair)
        if lesson := _masked_alike(shown, wanted, speller):
            yield lesson


def _masked_alike(source: Passage, target: Passage, speller: Speller) -> tuple[str, str] | None:
    """None if the two sides' marks differ, which would teach the model to drop or invent them."""
    before, core, after = peeled(spellable(source, speller, str))
    if not core.has_words:
        return None
    masked = mask(core, 0, speller)
    wanted = target.reading().strip()
    for edge in filter(None, (after.reading().strip(), after.reading().strip().replace("…", "..."))):
        wanted = wanted.removesuffix(edge)
    rest = Passage.of([wanted.removeprefix(before.reading().strip()).strip()])
    ordered = [standin for standin, mark in masked.standins.items() if mark.ordered]
    for standin, mark in sorted(masked.standins.items(), key=lambda item: -len(item[1].reads)):
        numbered = f"%{ordered.index(standin) + 1}${mark.reads[1:]}" if mark.ordered else ""
        if not (
            form := next(
                (it for it in (numbered, mark.reads, mark.hint) if it and it != NUMERAL and it in rest.text), ""
            )
        ):
            return None
        head, _, tail = rest.cut([rest.text.find(form), rest.text.find(form) + len(form)])
        before_it, after_it = masked.glued[standin]
        rest = Passage.join([head, Passage.of([verbatim(WORD, " " * before_it + standin + " " * after_it)]), tail])
    if _PLACEHOLDER.search(rest.text):
        return None
    if masked.case is not str and rest.text:
        rest = Passage(as_a_sentence(rest.text, lambda _: True)[0], rest.marks)
    return masked.text, rest.reading()
