"""Reads HTML and XML, keeping each tag as it was written. No entity but HTML's own is ever expanded."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from tunegate.engine.text.options import TextOptions
from tunegate.engine.text.passage import BREAK, CLOSE, OPEN, SIGN, WORD, WRAP, Piece, marking, verbatim
from tunegate.engine.text.protection import PROTECTED, protected
from tunegate.engine.text.tags import BLOCKS, INLINE, TAG, UNTRANSLATED, VOID, check_nesting

_TOKEN = re.compile(
    r"<!--(?s:.*?)(?:-->|\Z)|<!\[CDATA\[(?s:.*?)(?:\]\]>|\Z)|<[!?](?:[^<>\[]++|\[[^\]]{0,10000}+\])*+>"
    rf"|(?P<code><(?P<element>(?i:script|style))\b(?s:.*?)(?:</(?i:(?P=element))\s*>|\Z))|{TAG}"
)
_ENTITY = re.compile(r"&lt;/?\w(?:[^&<]|&(?!lt;|gt;)){0,200}+&gt;|&(?:[a-zA-Z][\w.-]{0,30}|#x?[\da-fA-F]{1,7});")
_PROTECTED = re.compile(PROTECTED)
_OPTED_OUT = re.compile(r"""\btranslate\s*=\s*["']?no\b|\bclass\s*=[^=]*\bnotranslate\b""", re.IGNORECASE)
_END_IS_OPTIONAL = frozenset("dd dt li option p rp rt td th tr".split())


def escape(text: str) -> str:
    return html.escape(text, quote=False)


@dataclass(slots=True)
class _Token:
    raw: str
    is_text: bool = False
    name: str = ""
    parent: "_Token | None" = None
    end: int | None = None
    """Where the tag is that closes this one."""
    whole: bool = False
    holds_text: bool = False
    inline: bool = False


def read_markup(text: str, options: TextOptions) -> Iterator[Piece]:
    tokens, closers, place = _tokens(text, options.format == "html"), dict[int, str](), 0
    while place < len(tokens):
        token = tokens[place]
        if token.is_text:
            yield from _text(token.raw, options.lines_end_sentences)
        elif place in closers:
            yield verbatim(closers[place], token.raw)
        elif token.end is None:
            yield verbatim(WORD if token.whole and _is_inline(token, options) else BREAK, token.raw)
        elif _stays(token, options):
            raw = "".join(each.raw for each in tokens[place : token.end + 1])
            yield verbatim(WORD if _is_inline(token, options) else BREAK, raw)
            place = token.end
        else:
            token.inline = _is_inline(token, options)
            closers[token.end] = CLOSE if token.inline else BREAK
            yield verbatim(OPEN if token.inline else BREAK, token.raw)
        place += 1


def _tokens(text: str, is_html: bool) -> list[_Token]:
    tokens: list[_Token] = []
    stack, names, done = [_Token("")], Counter[str](), 0
    for match in [*_TOKEN.finditer(text), None]:
        if between := text[done : match.start() if match else None]:
            tokens.append(_Token(between, is_text=True))
            stack[-1].holds_text |= not between.isspace()
        if not match:
            break
        done, name = match.end(), (match["tag"] or "").lower()
        token = _Token(match[0], name=name, parent=stack[-1])
        token.whole = bool(name) and (match[0].endswith("/>") or (is_html and name in VOID))
        if match["closing"]:
            while names[name]:
                names[(opener := stack.pop()).name] -= 1
                if opener.name == name:
                    opener.end = len(tokens)
                    break
        elif name and not token.whole and not (is_html and name in _END_IS_OPTIONAL and names[name] > 20):
            stack.append(token)
            names[name] += 1
            check_nesting(len(stack) - 1)
        tokens.append(token)
    return tokens


def _stays(token: _Token, options: TextOptions) -> bool:
    is_code = options.format == "html" and token.name in UNTRANSLATED
    return is_code or token.name in options.ignore_tags or bool(_OPTED_OUT.search(token.raw))


def _is_inline(token: _Token, options: TextOptions) -> bool:
    if token.name in options.splitting_tags | options.non_splitting_tags:
        return token.name not in options.splitting_tags
    if options.format == "html" and token.name in BLOCKS | INLINE | VOID:
        return token.name not in BLOCKS
    assert token.parent
    return token.parent.holds_text or token.parent.inline or not options.outline_detection


def _text(raw: str, split_lines: bool) -> Iterator[Piece]:
    run = ""
    for piece in [*marking(_ENTITY, raw, _entity), verbatim(BREAK, "")]:
        if isinstance(piece, str):
            run += piece
            continue
        for part in marking(_PROTECTED, run, lambda match: protected(match, escape)):
            ends_line = split_lines and not isinstance(part, str) and part.kind == WRAP and "\n" in part.raw
            yield part._replace(kind=BREAK) if ends_line and not isinstance(part, str) else part
        run = ""
        if piece.raw:
            yield piece


def _entity(match: re.Match[str]) -> Piece:
    """Letters and the marks of prose go to the model. The rest comes back as it was written."""
    text = html.unescape(match[0])
    if text.isalpha() or text in ("&", "'", '"', "’"):
        return text
    kind = WRAP if text.isspace() else SIGN if len(text) == 1 else WORD
    return verbatim(kind, match[0])._replace(reads=text, hint=text if kind == SIGN else "")
