"""ICU's plural and select messages, whose branches are each translated by themselves."""

import re
from collections.abc import Iterator

from tunegate.engine.text.passage import BREAK, WORD, Mark, Piece, verbatim
from tunegate.engine.text.protection import NUMERAL

_BRANCH = r"\s*+(?:=\d++|\w++)\s*+\{"
_HEAD = re.compile(rf"\{{\s*+\w++\s*+,\s*+(?:plural|select|selectordinal)\s*+,(?:\s*+offset:\d++)?{_BRANCH}")
_TOKEN = re.compile(rf"(?P<head>{_HEAD.pattern})|[{{}}#]")
_AFTER_A_BRANCH = re.compile(rf"\}}(?:{_BRANCH}|(?P<last>\s*+\}}))")


def split_choices(piece: Piece) -> Iterator[Piece]:
    if isinstance(piece, Mark) or not _HEAD.search(piece):
        yield piece
        return
    in_branch, done, place = [False], 0, 0
    while match := _TOKEN.search(piece, place):
        mark = None
        if match["head"] or match[0] == "{":
            in_branch.append(bool(match["head"]))
            mark = verbatim(BREAK, match[0]) if match["head"] else None
        elif match[0] == "#":
            mark = Mark(WORD, "#", "#", NUMERAL) if in_branch[-1] else None
        elif in_branch[-1] and (end := _AFTER_A_BRANCH.match(piece, match.start())):
            match, mark = end, verbatim(BREAK, end[0])
            del in_branch[len(in_branch) - bool(end["last"]) :]
        else:
            del in_branch[max(1, len(in_branch) - 1) :]
        place = match.end()
        if mark:
            yield from (piece[done : match.start()], mark)
            done = place
    yield piece[done:]
