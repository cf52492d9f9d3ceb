"""Reads the inside of lines of plain text or Markdown, where markup is whatever pairs up."""

import re
from collections.abc import Container, Iterable

from tunegate.engine.text.choices import split_choices
from tunegate.engine.text.passage import BREAK, SIGN, WORD, Mark, Piece, verbatim
from tunegate.engine.text.protection import PROTECTED, protected
from tunegate.engine.text.tags import BLOCKS, OPTED_OUT, TAG, UNTRANSLATED, Pairing

_BB = "b|i|u|s|url|color|size|font|quote|center|spoiler"
CODE = (
    r"(?P<code>(?<![`\w])(?P<ticks>`{1,3}+)(?!`)(?s:.){1,1000}?(?<!`)(?P=ticks)(?!`)"
    rf"|<(?P<element>(?:{'|'.join(sorted(UNTRANSLATED))})\b|\w++(?=\s[^<>]{{0,500}}?{OPTED_OUT}))"
    r"(?s:.){1,1000}?</(?P=element)>|\[(?P<bb_code>code|img)\].{0,1000}?\[/(?P=bb_code)\]"
    r"|<[a-z]++:[^\s<>]++>|<[^\s<>@]++@[^\s<>]++>|<!--(?s:.){0,1000}?-->|\[\^[\w-]++\])"
)
LABEL = r"\[(?P<label>[^\[\]]{1,100})\](?:\[\]|(?![(\[]))"
_MARKUP = (
    CODE,
    r"(?P<entity>&(?:[a-zA-Z]\w{1,30}|#x?[\da-fA-F]{1,7});|\\[*_`\[\]<>#|~\"]|^\[[ xX]\])",
    TAG,
    r"(?P<target>\](?:\((?:[^()\n]|\([^()\n]{0,200}\)){0,2000}+\)|\[[\w .-]{1,100}\]))",
    PROTECTED,
)
_EMPHASIS = r"(?P<bracket>!?\[)|(?P<emphasis>\*{1,3}+|~~%s)"
_ONLY_IN_TEXT = rf"(?P<private>(?<!\w)_++[a-zA-Z]\w*+)|(?P<bb>\[/?(?:{_BB})(?:=[^\[\]]{{1,500}})?\])"
_IN_TEXT = re.compile("|".join((*_MARKUP, _ONLY_IN_TEXT, _EMPHASIS % "")))
_IN_MARKDOWN = re.compile("|".join((*_MARKUP, LABEL, _EMPHASIS % "|_{1,3}+")))


_UNUSUAL = re.compile(r"""[^\w ,.;?!'’“”"()–—-]|_|\.\w|  |--|[a-z][A-Z]|\(\)|;\S""")
"""Without one of these, which is quicker to see, nothing above can match."""


def is_defined(label: str, references: Container[str]) -> bool:
    return " ".join(label.replace("\n>", " ").split()).upper() in references


def read_inline(pieces: Iterable[Piece], references: Container[str] | None = None) -> list[Piece]:
    """`references` are a Markdown file's link labels, in upper case. None means that it is plain text."""
    pairing = Pairing()
    for piece in (part for whole in pieces for part in split_choices(whole)):
        if isinstance(piece, str) and _UNUSUAL.search(piece):
            _scan(piece, pairing, references)
            continue
        if isinstance(piece, Mark) and piece.kind == BREAK:
            pairing.give_up(lambda name: not name[0].isalnum())
        pairing.pieces.append(piece)
    return pairing.pieces


def _scan(text: str, pairing: Pairing, references: Container[str] | None) -> None:
    pattern, done = _IN_TEXT if references is None else _IN_MARKDOWN, 0
    while match := pattern.search(text, done):
        raw = match[0]
        pairing.pieces.append(text[done : match.start()])
        done = match.end()
        if match["tag"]:
            _tag(match, pairing)
        elif match["bracket"]:
            pairing.open("[", raw, raw)
        elif match["target"]:
            pairing.close("[", raw, verbatim(WORD, raw))
        elif match["emphasis"]:
            _emphasis(text[match.start() - 1 : match.start()] or " ", raw, text[done : done + 1] or " ", pairing)
        elif match["entity"]:
            pairing.pieces.append(verbatim(SIGN, raw))
        elif match.lastgroup == "bb":
            name = raw.strip("[/]").partition("=")[0]
            (pairing.close if raw[1] == "/" else pairing.open)(f"bb {name}", raw, verbatim(WORD, raw))
        elif match.lastgroup == "label" and not is_defined(match["label"], references or ()):
            pairing.pieces.append("[")
            done = match.start() + 1
        elif match.lastgroup in ("code", "private", "label"):
            pairing.pieces.append(verbatim(WORD, raw))
        else:
            pairing.pieces.append(protected(match, str))
    pairing.pieces.append(text[done:])


def _tag(match: re.Match[str], pairing: Pairing) -> None:
    raw, name = match[0], match["tag"].lower()
    if name in BLOCKS:
        pairing.pieces.append(verbatim(BREAK, raw))
    elif raw.endswith("/>"):
        pairing.pieces.append(verbatim(WORD, raw))
    else:
        (pairing.close if match["closing"] else pairing.open)(name, raw, verbatim(WORD, raw))


def _emphasis(before: str, raw: str, after: str, pairing: Pairing) -> None:
    if pairing.is_open(raw) and not before.isspace() and not after.isalnum():
        pairing.close(raw, raw, raw)
    elif not before.isalnum() and not after.isspace():
        pairing.open(raw, raw, verbatim(SIGN, raw))
    else:
        pairing.pieces.append(Mark(SIGN, raw, raw, raw))
