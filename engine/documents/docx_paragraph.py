"""A Word paragraph as one text with inline tags, and that text's translation as a paragraph."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from html import escape
from itertools import groupby, pairwise

from tunegate.engine.documents.docx_pieces import Format, Kept, Piece, Span, Words
from tunegate.engine.documents.docx_runs import write_pieces
from tunegate.engine.documents.inline_markup import parse_translation
from tunegate.engine.documents.safe_xml import Element, local_name

_SEPARATORS = frozenset({"tab", "ptab", "br", "cr"})
_RANGE_END = re.compile(r"(bookmark|perm|.*Range)(Start|End)")


@dataclass(slots=True)
class _Tag:
    format: Format
    """Of the text directly inside."""
    span: Span | None = None
    is_ordered: bool = False
    """Whether it holds an end of a bookmark, a comment or a field, which must not pass the other end."""


class Paragraph:
    def __init__(self, element: Element, pieces: list[Piece], language: str) -> None:
        self._element, self._language = element, language
        self._tags: list[_Tag] = []
        pieces = _with_caret_first(pieces)
        # What lies outside the words, such as a heading's bookmark, stays there and needs no tag.
        worded = [index for index, piece in enumerate(pieces) if _has_words(piece)]
        start, end = (worded[0], worded[-1] + 1) if worded else (0, 0)
        self._before, self._after = pieces[:start], pieces[end:]
        self._root = _Tag(_commonest_format(pieces[start:end]))
        self.text = "".join(self._markup(pieces[start:end], self._root))

    def write(self, translation: str) -> None:
        pieces = self._pieces(parse_translation(translation, self.text), self._root)
        write_pieces(self._element, [*self._before, *pieces, *self._after], self._language)

    def _markup(self, pieces: list[Piece], parent: _Tag) -> Iterator[str]:
        for _, alike in groupby(pieces, _kind):
            group = list(alike)
            first = group[0]
            if isinstance(first, Words):
                text = escape("".join(piece.text for piece in group if isinstance(piece, Words)), quote=False)
                is_plain = first.format == parent.format
                yield text if is_plain else f'<g id="{self._number(_Tag(first.format))}">{text}</g>'
            elif isinstance(first, Span) and _has_words(first):
                tag = _Tag(_commonest_format(first.pieces), first, _is_ordered(group))
                yield f'<g id="{self._number(tag)}">{"".join(self._markup(first.pieces, tag))}</g>'
            else:
                yield f'<x id="{self._number(_Tag(parent.format, Span([], before=group), _is_ordered(group)))}"/>'
                if any(isinstance(piece, Kept) and local_name(piece.element) in _SEPARATORS for piece in group):
                    yield "\n"  # so that the words on either side are translated apart

    def _number(self, tag: _Tag) -> int:
        self._tags.append(tag)
        return len(self._tags)

    def _pieces(self, translation: Element, parent: _Tag) -> Iterator[Piece]:
        yield from _words(translation.text, parent.format)
        ordered = [child for child in translation if self._tag(child).is_ordered]
        in_order = iter(sorted(ordered, key=lambda child: int(child.get("id"))))
        for slot in translation:
            child = next(in_order) if self._tag(slot).is_ordered else slot
            tag = self._tag(child)
            inside = list(self._pieces(child, tag))
            yield from inside if tag.span is None else [replace(tag.span, pieces=inside)]
            yield from _words(slot.tail, parent.format)

    def _tag(self, element: Element) -> _Tag:
        return self._tags[int(element.get("id")) - 1]


def _with_caret_first(pieces: list[Piece]) -> list[Piece]:
    """Word bookmarks the place of the last edit, which is often inside a word."""
    for index, (start, end) in enumerate(pairwise(pieces)):
        if isinstance(start, Kept) and isinstance(end, Kept) and "_GoBack" in start.element.values():
            is_empty = set(end.element.items()) < set(start.element.items())  # an end has only its start's id
            return [start, end, *pieces[:index], *pieces[index + 2 :]] if is_empty else pieces
    return pieces


def _words(text: str | None, format: Format) -> list[Words]:
    return [Words(joined, format)] if (joined := (text or "").replace("\n", "")) else []


def _kind(piece: Piece) -> object:
    """Equal for neighbours that share one tag."""
    if isinstance(piece, Words):
        return piece.format
    return id(piece) if _has_words(piece) else None


def _has_words(piece: Piece) -> bool:
    if isinstance(piece, Span):
        return any(map(_has_words, piece.pieces))
    return isinstance(piece, Words) and not piece.text.isspace()


def _commonest_format(pieces: list[Piece]) -> Format:
    lengths: Counter[Format] = Counter()
    for piece in pieces:
        if isinstance(piece, Words):
            lengths[piece.format] += len(piece.text)
    return lengths.most_common(1)[0][0] if lengths else Format()


def _is_ordered(pieces: list[Piece]) -> bool:
    depth = 0
    for element in _kept_elements(pieces):
        name = local_name(element)
        if name == "fldChar":
            depth += ("begin" in element.values()) - ("end" in element.values())
        is_in_outer_field = name in ("instrText", "fldChar") and depth == 0 and "end" not in element.values()
        if depth < 0 or is_in_outer_field or _RANGE_END.fullmatch(name):
            return True
    return depth > 0


def _kept_elements(pieces: list[Piece]) -> Iterator[Element]:
    for piece in pieces:
        if isinstance(piece, Span):
            yield from _kept_elements([*piece.before, *piece.pieces, *piece.after])
        elif isinstance(piece, Kept):
            yield from piece.element.iter()
