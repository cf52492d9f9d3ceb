"""Writes pairs as TMX 1.4."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from html import escape
from importlib.metadata import version
from typing import BinaryIO

from tunegate.core import Spec, Unit
from tunegate.engine.languages import parse_tag

TOOL = "tunegate"
# What XML cannot hold is spelled `_x0004_`, as in Office files. So is the start of text that looks like that.
_UNWRITABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-F]{4})")
_SPELLED = re.compile("_x(00[0-9A-F]{2}|FFF[EF])_")


class TmxWriter:
    name = "tmx"
    kinds = ("translation",)
    suffixes = (".tmx",)

    def write(self, units: Iterable[Unit], file: BinaryIO, spec: Spec) -> None:
        assert spec.languages
        source, target = spec.languages
        file.write(
            f'<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n<header creationtool="{TOOL}" '
            f'creationtoolversion="{version("tunegate")}" segtype="sentence" o-tmf="{TOOL}" adminlang="en" '
            f'srclang="{escape(source)}" datatype="plaintext"/>\n<body>\n'.encode()
        )
        for unit in units:
            file.write(_element(unit, source, target).encode(errors="replace"))
        file.write(b"</body>\n</tmx>\n")


def restored(text: str) -> str:
    """The text that the writer was given."""
    return _SPELLED.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text


def _element(unit: Unit, source: str, target: str) -> str:
    date = "" if unit.dated is None else f' changedate="{datetime.fromtimestamp(unit.dated, UTC):%Y%m%dT%H%M%SZ}"'
    if unit.region and not parse_tag(target).region:
        target = f"{target}-{unit.region}"
    properties = "".join(
        f'  <prop type="{name}">{_text(value)}</prop>\n'
        for name, value in (("x-domain", unit.domain), ("x-context", unit.context))
        if value
    )
    return (
        f"<tu{date}>\n{properties}"
        f'  <tuv xml:lang="{escape(source)}"><seg>{_text(unit.input)}</seg></tuv>\n'
        f'  <tuv xml:lang="{escape(target)}"><seg>{_text(unit.label)}</seg></tuv>\n</tu>\n'
    )


def spelled(text: str) -> str:
    return _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def _text(text: str) -> str:
    return escape(spelled(text), quote=False).replace("\r", "&#13;")
