"""SubRip subtitles: only what is spoken changes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tunegate.core.errors import TunegateError
from tunegate.engine.documents.document import Document
from tunegate.engine.documents.plain import decode
from tunegate.engine.text.options import TextOptions

_LINE = re.compile(r"[^\r\n]+")
_LINE_END = re.compile(r"\r*+\n|\r")
_TIMES = re.compile(r"\s*+\d++:\d[\d:,.]*+\s*+-+>")
_NUMBER = re.compile(r"[\s\ufeff]*+\d++\s*")  # joined files keep a byte-order mark before a number
_NEW_SPEAKER = re.compile(r"(?:\s|<[^<>]*>|\{[^{}]*\})*+[-‐–—]")
_LEAD = re.compile(r"(?:\s|\{\\[^{}]*\})*+(?:[-‐–—]++(?!\d)\s*)?")


@dataclass
class _Speech:
    start: int
    end: int


def open_subtitles(content: bytes) -> Document:
    mark, text = decode(content)
    speeches = [speech for speech in _speeches(text) if speech.start < speech.end]

    def assemble(translations: Sequence[str]) -> bytes:
        first_end = _LINE_END.search(text)
        pieces, position = [], 0
        for speech, translation in zip(speeches, translations, strict=True):
            ends = _LINE_END.findall(text, speech.start, speech.end)
            pieces += [text[position : speech.start], _join(translation, ends, first_end[0] if first_end else "\n")]
            position = speech.end
        return mark + "".join([*pieces, text[position:]]).encode()

    texts = [_LINE_END.sub("\n", text[speech.start : speech.end]) for speech in speeches]
    return Document(texts, assemble, TextOptions(split_lines=False))


def _speeches(text: str) -> Iterator[_Speech]:
    """Each stretch of lines that one person says in one cue."""
    lines = [line for line in _LINE.finditer(text) if not line[0].isspace()]
    timed = [bool(_TIMES.match(line[0])) for line in lines]
    if not lines:
        return
    if not any(timed):
        raise TunegateError("The file holds no subtitles: no line is like 00:00:01,000 --> 00:00:02,500.")
    speech = _Speech(0, 0)
    for index in range(timed.index(True), len(lines)):
        line = lines[index]
        if timed[index] or (timed[index + 1 : index + 2] == [True] and _NUMBER.fullmatch(line[0])):
            continue
        adjoins = speech.end == lines[index - 1].end() and _LINE_END.fullmatch(text, speech.end, line.start())
        if adjoins and speech.start < speech.end and not _NEW_SPEAKER.match(line[0]):
            speech.end = line.end()
        else:
            yield speech
            lead = _LEAD.match(line[0])
            speech = _Speech(line.start() + (lead.end() if lead else 0), line.end())
    yield speech


def _join(translation: str, ends: Sequence[str], usual_end: str) -> str:
    lines = [line for line in _LINE.findall(translation) if line.strip()]  # a blank line would end the cue
    remaining = iter(ends)
    return "".join([*(line + next(remaining, usual_end) for line in lines[:-1]), *lines[-1:]])
