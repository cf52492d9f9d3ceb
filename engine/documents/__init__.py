"""Files, taken apart for translation and put back together."""

from tunegate.engine.documents.document import Document
from tunegate.engine.documents.opening import SUFFIXES, open_document

__all__ = ["SUFFIXES", "Document", "open_document"]
