"""Reads Markdown. Only the prose that its parser finds is touched; all else is structure."""

import re
from collections.abc import Container, Iterator
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from tunegate.engine.text.inline import CODE, LABEL, is_defined, read_inline
from tunegate.engine.text.passage import BREAK, WRAP, Piece, verbatim
from tunegate.engine.text.tags import TAG

_BLOCK_PARSER = MarkdownIt("commonmark").enable("table").disable("inline")
_FRONT_MATTER = re.compile(r'\ufeff?(?:(---|\+\+\+)\r?\n(?:#.*\n|\r?\n)*+[\w."-]++ ?[:=](?s:.*?)\n\1(?=\r?\n|\Z))?')
_LINE_END = re.compile(r"\r\n|[\r\n]")
_NOT_PROSE = re.compile(r"\A\s*+(?:<[!?]|\$\$)|<(?:script|style|pre|textarea|svg)\b(?!`|>`)", re.IGNORECASE)
_DIRECTIVE = re.compile(r"\[!\w++\]|(?:!!!|\?\?\?|:::).*|\[+_?TOC_?\]+")
_UNBREAKABLE = re.compile(f"{CODE}|{TAG}|{LABEL}")


def read_markdown(text: str) -> list[Piece]:
    front = _FRONT_MATTER.match(text)
    head, body = (front[0], text[front.end() :]) if front else ("", text)
    found: dict[str, Any] = {}
    tokens = _BLOCK_PARSER.parse(body, found)
    references, done = found.get("references", {}), 0
    pieces: list[Piece] = [verbatim(BREAK, head)]
    for start, end, continues in _prose(body, tokens, references):
        between = body[done:start]
        soft = continues and not between.startswith(("  ", "\\")) and not body.endswith(">", 0, done)
        pieces += [verbatim(WRAP if soft else BREAK, between), body[start:end]]
        done = end
    return read_inline([*pieces, verbatim(BREAK, body[done:])], references)


def _prose(text: str, tokens: list[Token], references: Container[str]) -> list[tuple[int, int, bool]]:
    """The span of each line or cell, and whether it goes on from the one before."""
    starts = [0, *(match.end() for match in _LINE_END.finditer(text)), len(text)]
    spans: list[tuple[int, int, bool]] = []
    for before, token in zip([None, *tokens], tokens, strict=False):
        if not token.map or token.type not in ("inline", "html_block") or _NOT_PROSE.search(token.content):
            continue
        in_cell, continues = before and before.type in ("th_open", "td_open"), False
        content = token.content.replace("|", r"\|") if in_cell else token.content
        for number, (line, joined) in enumerate(_lines(content, references), start=token.map[0]):
            words, done = line.strip().removesuffix("\\"), spans[-1][1] if spans else 0
            start = text.find(words, max(done, starts[number]), starts[number + 1])
            if is_prose := bool(words and start >= 0 and not _DIRECTIVE.fullmatch(words)):
                first, _, soft = spans.pop() if joined and continues else (start, 0, continues)
                spans.append((first, start + len(words), soft))
            continues = is_prose
    return spans


def _lines(content: str, references: Container[str]) -> Iterator[tuple[str, bool]]:
    """Each with whether it starts inside a code span, a tag or a link's label."""
    inside = {
        place
        for match in (_UNBREAKABLE.finditer(content) if "\n" in content else ())
        if "\n" in match[0] and (not match["label"] or is_defined(match["label"], references))
        for place in range(*match.span())
    }
    place = 0
    for line in content.split("\n"):
        yield line, place - 1 in inside
        place += len(line) + 1
