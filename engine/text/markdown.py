"""Reads Markdown. Only the prose that its parser finds is touched; all else is structure."""

import re
from collections.abc import Iterator
from typing import Any

from markdown_it import MarkdownIt

from tunegate.engine.text.inline import read_inline
from tunegate.engine.text.passage import BREAK, WRAP, Piece, verbatim

_BLOCK_PARSER = MarkdownIt("commonmark").enable("table").disable("inline")
_FRONT_MATTER = re.compile(r"\ufeff?(?:(---|\+\+\+)\r?\n\w++ ?[:=](?s:.*?)\n\1(?=\r?\n|\Z))?")
_LINE_END = re.compile(r"\r\n|[\r\n]")
_NOT_PROSE = re.compile(r"<(?:script|style|pre|textarea|svg|[!?])", re.IGNORECASE)


def read_markdown(text: str) -> list[Piece]:
    front = _FRONT_MATTER.match(text)
    head, body = (front[0], text[front.end() :]) if front else ("", text)
    found: dict[str, Any] = {}
    pieces: list[Piece] = [verbatim(BREAK, head)]
    done = 0
    for start, end, continues in _prose(body, found):
        between = body[done:start]
        soft = continues and not between.startswith(("  ", "\\")) and not body.endswith(">", 0, done)
        pieces += [verbatim(WRAP if soft else BREAK, between), body[start:end]]
        done = end
    return read_inline([*pieces, verbatim(BREAK, body[done:])], found.get("references", {}))


def _prose(text: str, found: dict[str, Any]) -> Iterator[tuple[int, int, bool]]:
    """The span of each line or cell, and whether it goes on from the one before."""
    starts = [0, *(match.end() for match in _LINE_END.finditer(text)), len(text)]
    done, before = 0, ""
    for token in _BLOCK_PARSER.parse(text, found):
        if token.map and (token.type == "inline" or (token.type == "html_block" and _is_prose(token.content))):
            content = token.content.replace("|", r"\|") if before in ("th_open", "td_open") else token.content
            for number, line in enumerate(content.split("\n"), start=token.map[0]):
                words = line.strip().removesuffix("\\")
                if words and (start := text.find(words, max(done, starts[number]), starts[number + 1])) >= 0:
                    done = start + len(words)
                    yield start, done, number > token.map[0]
        before = token.type


def _is_prose(html: str) -> bool:
    return not _NOT_PROSE.search(html)
