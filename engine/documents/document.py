"""A file taken apart for translation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from tunegate.engine.text.options import TextOptions


@dataclass(frozen=True)
class Document:
    texts: Sequence[str]
    assemble: Callable[[Sequence[str]], bytes]
    """Takes a translation for each text, and gives the translated file."""
    options: TextOptions = field(default_factory=TextOptions)
    contexts: Sequence[str] | None = None
    """For each text, what tells it apart in the translation memory, such as a `msgctxt`."""
    target: str = ""
    """The target language as the file names it, which may add a region."""
