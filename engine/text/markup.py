"""Reads HTML and XML, keeping each tag as it was written. No entity but HTML's own is ever expanded."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from tunegate.engine.text.choices import split_choices
from tunegate.engine.text.options import TextOptions
from tunegate.engine.text.passage import BREAK, CLOSE, OPEN, SIGN, WORD, WRAP, Piece, marking, verbatim
from tunegate.engine.text.protection import PLACEHOLDER, PROTECTED, placeholder, protected
from tunegate.engine.text.tags import BLOCKS, INLINE, OPTED_OUT, TAG, UNTRANSLATED, VOID, check_nesting

_CDATA_OF_PROSE = r"<!\[CDATA\[(?=(?:[^&<>\]]|&#?\w++;|</?\w[^<>]*+>)*+\]\]>)|\]\]>"
_IN_XML = re.compile(
    rf"<!--(?s:.*?)(?:-->|\Z)|{_CDATA_OF_PROSE}|<!\[CDATA\[(?s:.*?)(?:\]\]>|\Z)|<\?(?s:.*?)(?:\?>|\Z)"
    rf"|<!(?:[^<>\[]++|\[[^\]]{{0,10000}}+\])*+>|{TAG}"
)
_IN_HTML = re.compile(
    rf"<(?P<element>(?i:script|style))(?=[\s>])(?s:.*?)(?:</(?i:(?P=element))\s*>|\Z)|{_IN_XML.pattern}"
)
_AS_WRITTEN = re.compile(
    r"&lt;/?\w(?:[^&<]|&(?!lt;|gt;)){0,200}+&gt;|&(?:[a-zA-Z][\w.-]{0,30}|#x?[\da-fA-F]{1,7});"
    rf"|&(?:nbsp|copy|reg|amp|lt|gt|quot)(?![\w=])|(?=[$#%]?\{{|<%){PLACEHOLDER}"
)
_PROTECTED = re.compile(PROTECTED)
_OPTED_OUT = re.compile(OPTED_OUT)
_ADDRESS = re.compile(r"(?:https?://|www\.|[@#])\S+")
_KNOWN = BLOCKS | INLINE | VOID | UNTRANSLATED
_END_IS_OPTIONAL = frozenset("dd dt li option p rp rt td th tr".split())


def escape(text: str) -> str:
    return html.escape(text, quote=False)


@dataclass(slots=True)
class _Token:
    raw: str
    is_text: bool = False
    name: str = ""
    parent: "_Token | None" = None
    last: int = -1
    """For a tag that opens an element, where that element's last token is."""
    closed: bool = False
    whole: bool = False
    holds_text: bool = False
    inline: bool = False


def read_markup(text: str, options: TextOptions) -> Iterator[Piece]:
    tokens, closers, place = _tokens(text, options.format == "html"), dict[int, str](), 0
    while place < len(tokens):
        token = tokens[place]
        if token.is_text:
            for piece in split_choices(token.raw):
                yield from _text(piece, options.lines_end_sentences) if isinstance(piece, str) else [piece]
        elif place in closers:
            yield verbatim(closers[place], token.raw)
        elif token.last >= 0 and _stays(tokens, place, options):
            raw = "".join(each.raw for each in tokens[place : token.last + 1])
            yield verbatim(WORD if token.closed and _is_inline(token, options) else BREAK, raw)
            place = token.last
        elif token.closed:
            token.inline = _is_inline(token, options)
            closers[token.last] = CLOSE if token.inline else BREAK
            yield verbatim(OPEN if token.inline else BREAK, token.raw)
        else:
            yield verbatim(WORD if token.whole and _is_inline(token, options) else BREAK, token.raw)
        place += 1


def _tokens(text: str, is_html: bool) -> list[_Token]:
    tokens: list[_Token] = []
    stack, names, done = [_Token("")], Counter[str](), 0

    def end_elements(up_to: str) -> _Token:
        while True:
            names[(opener := stack.pop()).name] -= 1
            opener.last = len(tokens) - 1
            if opener.name == up_to:
                return opener

    for match in [*(_IN_HTML if is_html else _IN_XML).finditer(text), None]:
        if between := text[done : match.start() if match else None]:
            tokens.append(_Token(between, is_text=True))
            stack[-1].holds_text |= not between.isspace()
        if not match:
            break
        done, name, opens = match.end(), (match["tag"] or "").lower(), not match["closing"]
        if not opens and names[name]:
            opener = end_elements(name)
            opener.last, opener.closed = len(tokens), True
        elif opens and is_html and name in _END_IS_OPTIONAL and _block_around(stack) == name:
            end_elements(name)
        whole = bool(name) and (match[0].endswith("/>") or (is_html and name in VOID))
        tokens.append(token := _Token(match[0], name=name, parent=stack[-1], whole=whole))
        if name and opens and not whole:
            stack.append(token)
            names[name] += 1
            check_nesting(len(stack) - 1)
    end_elements("")
    return tokens


def _block_around(stack: list[_Token]) -> str:
    return next((token.name for token in reversed(stack) if token.name in BLOCKS), "")


def _stays(tokens: list[_Token], place: int, options: TextOptions) -> bool:
    token, is_html = tokens[place], options.format == "html"
    if is_html and token.name == "a":
        words = "".join(each.raw for each in tokens[place : min(token.last, place + 20)] if each.is_text)
        if _ADDRESS.fullmatch(words):
            return True
    is_code = is_html and token.name in UNTRANSLATED
    return is_code or token.name in options.ignore_tags or bool(_OPTED_OUT.search(token.raw))


def _is_inline(token: _Token, options: TextOptions) -> bool:
    if token.name in options.splitting_tags or token.name in options.non_splitting_tags:
        return token.name not in options.splitting_tags
    # Links with no text around them are a menu.
    if options.format == "html" and token.name != "a" and token.name in _KNOWN:
        return token.name not in BLOCKS
    assert token.parent
    return token.parent.holds_text or token.parent.inline or not options.outline_detection


def _text(raw: str, split_lines: bool) -> Iterator[Piece]:
    run = ""
    for piece in [*marking(_AS_WRITTEN, raw, _as_written), verbatim(BREAK, "")]:
        if isinstance(piece, str):
            run += piece
            continue
        for part in marking(_PROTECTED, run, lambda match: protected(match, escape)):
            if split_lines and not isinstance(part, str) and part.kind == WRAP and "\n" in part.raw:
                part = part._replace(kind=BREAK)
            yield part
        run = ""
        if piece.raw:
            yield piece


def _as_written(match: re.Match[str]) -> Piece:
    """Letters and the marks of prose go to the model. The rest comes back as it was written."""
    text = html.unescape(match[0])
    if match["placeholder"]:
        return placeholder(text)._replace(raw=match[0])
    if text.isalpha() or text in ("&", "'", '"', "’"):
        return text
    kind = WRAP if text.isspace() else SIGN if len(text) == 1 else WORD
    return verbatim(kind, match[0])._replace(reads=text, hint=text if kind == SIGN else "")
