"""Finds what must come through a translation letter for letter."""

import re

from tunegate.engine.text.passage import SIGN, WIDE, WORD, WRAP, Escape, Mark

_NARROW = rf"[^\W{WIDE}]"
_STARTS = rf"(?<![\w.@/\\+-])|(?<=[{WIDE}])"
# Brackets belong to an address only in pairs, and punctuation only inside it.
_ADDRESS_LETTER = r"[^\s<>\"`()\[\].,;:!?'*«»“”’…\u3000-\u303f\uff00-\uff20]"
_ADDRESS = rf"(?:[.,;:!?'*]{{0,3}}(?:{_ADDRESS_LETTER}|\([^\s()<>]{{0,200}}\)|\[[^\s\[\]<>]{{0,200}}\]))++"
_CONVERSION = r"[-+#0']*+(?:\d++|\*)?(?:\.(?:\d++|\*))?(?:hh|ll|[hlLqjzt])?[a-zA-Z@]"
_PICTURE = "\U0001f000-\U0001faff\u2600-\u27bf\u2b00-\u2bff\u2300-\u23ff‼⁉"
_UNSEEN = r"\ufeff\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff"

_PLACEHOLDERS = (
    r"\{\{\{?(?:[^{}]|\{[^{}]{0,50}\}){0,200}+\}\}\}?|\{%[^{}]{0,200}%\}|\{#[^{}]{0,500}#\}|<%.{0,200}?%>",
    r"[$%#]?\{[^{}\n]{0,80}\}|\$\([\w.:-]++\)|\$[A-Za-z_]\w*+|\$[1-9](?![.,]?\d| [mb]illion)",
    r"\[\[[\w.:-]++\]\]|[#@][A-Z][A-Z\d_]++[#@]|%[A-Za-z_]\w{2,}+%(?![a-zA-Z])|(?<![\w:]):[a-z_]\w++(?!:)",
    rf"%(?:\([\w. -]++\)|<\w++>|\d++\$){_CONVERSION}|%#@\w++@|(?<!\d)%{_CONVERSION}|%[sd]\b|%L?\d++",
)
PLACEHOLDER = f"(?P<placeholder>{'|'.join(_PLACEHOLDERS)})"
_ADDRESSES = (
    rf"[a-zA-Z][a-zA-Z\d+-]{{1,20}}://{_ADDRESS}|(?:www\.|mailto:|tel:){_ADDRESS}",
    rf"@?[a-zA-Z\d_.+-]{{1,64}}@{_NARROW}++(?:[.-]{_NARROW}++)++|[@#][^\W\d]\w*+",
    rf"(?:[A-Za-z]:\\|\\\\)(?:[\w.$()-]++(?: [\w.()-]++){{0,3}}\\)*+(?:{_ADDRESS})?",
    rf"(?:~|\.\.?)?/[a-zA-Z_.]{_ADDRESS}",
    # A file's or a host's name, or a dotted one in a program. "e.g." is none.
    rf"(?:[a-zA-Z\d_-]++[/\\.]){{0,20}}[a-zA-Z\d_-]{{2,}}+\.[a-z_][a-zA-Z\d_]*+(?:/{_ADDRESS}|\(\))?",
    r"[A-Za-z]\w++(?:\.[A-Za-z]\w++){2,}+(?:\(\))?|(?:[A-Z\d]{2,}+)?\.[A-Z]{2,4}\b|\.[a-z]{2,}+",
    r"v?\d++(?:\.\d++){2,}+(?<!\.\d{3})",
)
_CODE = (
    rf"{_NARROW}++\(\)|_*+[a-zA-Z][a-zA-Z\d]*+(?:_++[a-zA-Z\d]++)++_*+|--[a-zA-Z][\w-]*+",
    r"[a-z]{2,}+(?:[A-Z][a-z\d]++)++",  # eReader is a word, and may have a translation
)

PROTECTED = "|".join(
    (
        PLACEHOLDER,
        rf"(?P<name>(?:{_STARTS})(?:{'|'.join(_ADDRESSES + _CODE)}))",
        rf"(?P<sign>[#*\d]\ufe0f?\u20e3|[{_PICTURE}][{_PICTURE}\u200d\ufe0f\U000e0020-\U000e007f]*+"
        rf"|(?<!\w):[a-z][a-z\d_]++:(?!\w)|%%|\\[nrt]|…|[{_UNSEEN}]|(?<!\S)(?:[:;]-?[()DP]|<3)(?!\S))",
        r"(?P<wrap>\s{2,}+|[^\S \xa0\u202f])",
    )
)
_BY_POSITION = re.compile(rf"%{_CONVERSION}|\{{(?:[:!][^{{}}]*)?\}}")
_NUMBER = re.compile(r"%.*[diuf]|.*(?:count|num|total|limit|min|max).*", re.IGNORECASE)
NUMERAL = "0"
"""The hint of a mark that stands for some number."""


def placeholder(text: str) -> Mark:
    hint = NUMERAL if _NUMBER.fullmatch(text) else ""
    return Mark(WORD, text, text, hint, ordered=bool(_BY_POSITION.fullmatch(text)))


def protected(match: re.Match[str], escape: Escape) -> Mark:
    """The mark for a match of `PROTECTED`."""
    text = match[0]
    if match["wrap"]:
        return Mark(WRAP, text, " ")
    if match["placeholder"]:
        return placeholder(text)._replace(raw=escape(text))
    if match["sign"]:
        return Mark(SIGN, escape(text), text, "..." if text == "…" else "")
    return Mark(WORD, escape(text), text, text)
