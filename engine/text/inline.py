"""Reads the inside of lines of plain text or Markdown, where markup is whatever pairs up."""

import re
from collections.abc import Container, Iterable

from tunegate.engine.text.passage import BREAK, SIGN, WORD, Mark, Piece, marking, verbatim
from tunegate.engine.text.protection import NUMERAL, PROTECTED, protected
from tunegate.engine.text.tags import BLOCKS, TAG, UNTRANSLATED, Pairing

_MARKUP = "|".join(
    (
        r"(?P<code>(?<!`)(?P<ticks>`{1,3}+)(?!`).{1,1000}?(?<!`)(?P=ticks)(?!`)"
        rf"|<(?P<element>{'|'.join(sorted(UNTRANSLATED))})\b[^<>]*+>[^<]*+</(?P=element)>"
        r"|<[a-z]++:[^\s<>]++>|<[^\s<>@]++@[^\s<>]++>|<!--[^<>]*+>|\[\^[\w-]++\])",
        r"(?P<entity>&(?:[a-zA-Z]\w{1,30}|#x?[\da-fA-F]{1,7});|\\[*_`\[\]<>#|~]|^\[[ xX]\])",
        TAG,
        r"(?P<target>\](?:\((?:[^()\n]|\([^()\n]{0,200}\)){0,2000}+\)|\[[\w .-]{1,100}\]))",
    )
)
_EMPHASIS = r"(?P<bracket>!?\[)|(?P<emphasis>\*{1,3}+|~~%s)"
_IN_TEXT = re.compile("|".join((_MARKUP, PROTECTED, r"(?P<private>(?<!\w)_++[a-zA-Z]\w*+)", _EMPHASIS % "")))
_IN_MARKDOWN = re.compile(
    "|".join((_MARKUP, PROTECTED, r"\[(?P<label>[^\[\]]{1,100})\](?:\[\]|(?![(\[]))", _EMPHASIS % "|_{1,3}+"))
)
_CHOICE = r"(?:=\d++|\w++)\s*+\{"
_ICU_HEAD = rf"\{{\s*+\w++\s*+,\s*+(?:plural|select|selectordinal)\s*+,\s*+(?:offset:\d++\s*+)?{_CHOICE}"
_HAS_CHOICES = re.compile(_ICU_HEAD)
_ICU = re.compile(rf"(?P<argument>\{{\w++\}}|#)|{_ICU_HEAD}|\}}\s*+{_CHOICE}|\}}\s*+\}}")


def read_inline(pieces: Iterable[Piece], references: Container[str] | None = None) -> list[Piece]:
    """`references` are a Markdown file's link labels, in upper case. None means that it is plain text."""
    pairing = Pairing()
    for piece in (part for whole in pieces for part in _choices(whole)):
        if isinstance(piece, str):
            _scan(piece, pairing, references)
            continue
        if piece.kind == BREAK:
            pairing.give_up(lambda name: not name[0].isalpha())
        pairing.pieces.append(piece)
    return pairing.pieces


def _choices(piece: Piece) -> Iterable[Piece]:
    """Each branch of an ICU plural or select is translated by itself."""
    if isinstance(piece, Mark) or not _HAS_CHOICES.search(piece):
        return [piece]
    return marking(
        _ICU,
        piece,
        lambda it: Mark(WORD, it[0], it[0], NUMERAL * (it[0] == "#")) if it["argument"] else verbatim(BREAK, it[0]),
    )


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
        elif match.lastgroup == "label" and match["label"].upper() not in (references or ()):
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
