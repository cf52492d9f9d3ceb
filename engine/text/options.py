"""What a request says about its texts."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from tunegate.engine.text.glossary import Glossary
    from tunegate.engine.text.typography import Typography

Format = Literal["text", "markdown", "html", "xml"]


@dataclass(frozen=True)
class TextOptions:
    format: Format = "text"
    split_lines: bool | None = None
    """Whether a line end also ends a sentence. By default it does in `text` and `xml` only."""
    split_sentences: bool = True
    ignore_tags: frozenset[str] = frozenset()
    """Elements whose content stays as it is."""
    splitting_tags: frozenset[str] = frozenset()
    non_splitting_tags: frozenset[str] = frozenset()
    outline_detection: bool = True
    """In XML, whether an element ends a sentence if its parent holds no text of its own."""
    glossary: Glossary | None = None
    recall: Callable[[str], str | None] | None = None
    """A translation memory: the stored translation of a text, a line or a sentence, if there is one."""
    typography: Typography | None = None
    """A house style for what the model writes."""

    @property
    def lines_end_sentences(self) -> bool:
        return self.format in ("text", "xml") if self.split_lines is None else self.split_lines
