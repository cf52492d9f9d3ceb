"""Reads plain text: its lines, their bullets, and a menu's access keys."""

import re
from collections.abc import Callable, Iterator

from tunegate.engine.text.inline import read_inline
from tunegate.engine.text.passage import BREAK, KEY, WRAP, Mark, Piece, marking, verbatim

_LINE_END = r"(?:\r\n|[\n\r\v\f\x1c-\x1e\x85\u2028\u2029])"
_BULLET = r"[ \t]*+(?:(?:#{1,6}|[-*+•>]++|\d{1,3}[.)]|\(?[a-z\d]{1,2}\))[ \t]++)++"
_FENCED = r"(?<![^\n])(?P<fence>```|~~~)[\w+#. -]*+\r?\n(?s:.*?)(?:(?<=\n)(?P=fence)|\Z)"
_STRUCTURE = re.compile(rf"{_FENCED}|\A{_BULLET}|(?P<end>{_LINE_END})(?P<more>{_LINE_END}*+(?:{_BULLET})?)|\t++")
_LONGEST_LABEL = 80
_ACCESS_KEY = re.compile(
    r"[^_&`]*?(?<![^\s(\[-])(?P<before>[^\W\d_]*+)(?P<key>[_&])(?P<after>[^\W\d_]++)(?![\w;=]|\.\w|\(\))[^_&`]*"
)


def read_plain(text: str, split_lines: bool, is_word: Callable[[str], bool]) -> list[Piece]:
    def structure(match: re.Match[str]) -> Mark:
        soft = not split_lines and match["end"] and not match["more"]
        return verbatim(WRAP if soft else BREAK, match[0])

    lines = marking(_STRUCTURE, text, structure)
    return read_inline(piece for line in lines for piece in _with_access_key(line, is_word))


def _with_access_key(line: Piece, is_word: Callable[[str], bool]) -> Iterator[Piece]:
    """`_Open`, `Sa_ve` and `E&xit` have one. `user_id` and `R&D` do not."""
    match = isinstance(line, str) and len(line) <= _LONGEST_LABEL and _ACCESS_KEY.fullmatch(line)
    if match and _is_access_key(match["before"], match["key"], match["after"], match.string, is_word):
        place = match.start("key")
        yield from (match.string[:place], verbatim(KEY, match["key"]), match.string[place + 1 :])
    else:
        yield line


def _is_access_key(before: str, key: str, after: str, line: str, is_word: Callable[[str], bool]) -> bool:
    if not before:
        is_prose = line.endswith(".") and not line.endswith("..")
        return after[0].isupper() or not (is_prose or line.startswith(key))
    two_words = min(len(before), len(after)) > 1 and is_word(before.lower()) and is_word(after)
    return after.islower() and not two_words and (key == "&" or is_word((before + after).lower()))
