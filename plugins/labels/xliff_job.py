"""Writes a job for translators as XLIFF 1.2, which `import` takes back."""

import re
from collections.abc import Sequence

from lxml import etree

from tunegate.core.records import checked_domain
from tunegate.plugins.formats.tmx_writer import spelled
from tunegate.plugins.formats.xliff import JOB_FOLDER

_NAMESPACE = "urn:oasis:names:tc:xliff:document:1.2"
_XLIFF = f"{{{_NAMESPACE}}}"
_KEEP_SPACES = {"{http://www.w3.org/XML/1998/namespace}space": "preserve"}
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")


def write_job(sources: Sequence[str], languages: tuple[str, str], domain: str, name: str) -> bytes:
    domain = checked_domain(domain)
    root = etree.Element(f"{_XLIFF}xliff", version="1.2", nsmap={None: _NAMESPACE})
    facts = {
        # The reader takes the domain from here, since a tool may drop optional attributes but not this one.
        "original": f"{JOB_FOLDER}/{domain}/{_spelled(name)}",
        "source-language": languages[0],
        "target-language": languages[1],
        "datatype": "plaintext",
        "category": domain,
    }
    body = etree.SubElement(etree.SubElement(root, f"{_XLIFF}file", facts), f"{_XLIFF}body")
    for number, source in enumerate(sources, 1):
        unit = etree.SubElement(body, f"{_XLIFF}trans-unit", {"id": str(number), **_KEEP_SPACES})
        etree.SubElement(unit, f"{_XLIFF}source").text = _spelled(source)
        etree.SubElement(unit, f"{_XLIFF}target", state="needs-translation").text = ""
    return bytes(etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True))


def _spelled(text: str) -> str:
    # A lone surrogate could not be stored if it came back.
    return spelled(_HALF_A_CHARACTER.sub("\ufffd", text))
