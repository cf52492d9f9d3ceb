"""Which reader a file's name calls for."""

from tunegate.core.errors import TunegateError
from tunegate.engine.documents.document import Document
from tunegate.engine.documents.plain import open_html, open_plain
from tunegate.engine.documents.subtitles import open_subtitles

_MARKDOWN = (".md", ".markdown")
_HTML = (".html", ".htm", ".xhtml")
_PO = (".po", ".pot")
_XLIFF = (".xlf", ".xliff", ".sdlxliff", ".mqxliff")
SUFFIXES = (".txt", *_MARKDOWN, *_HTML, ".srt", *_PO, *_XLIFF, ".docx")


def open_document(name: str, content: bytes, source: str | None, target: str) -> Document:
    """`source` is None if the language is still to be detected."""
    suffix = next((suffix for suffix in SUFFIXES if name.lower().endswith(suffix)), None)
    if suffix == ".txt":
        return open_plain(content, "text")
    if suffix in _MARKDOWN:
        return open_plain(content, "markdown")
    if suffix in _HTML:
        return open_html(content, target)
    if suffix == ".srt":
        return open_subtitles(content)
    if suffix in _PO:
        from tunegate.engine.documents.po import open_po

        return open_po(content, target)
    if suffix in _XLIFF:
        from tunegate.engine.documents.xliff import open_xliff

        return open_xliff(content, source, target)
    if suffix == ".docx":
        from tunegate.engine.documents.docx import open_docx

        return open_docx(content, target)
    raise TunegateError(f"{name!r} cannot be translated. A document's name must end in {', '.join(SUFFIXES)}.")
