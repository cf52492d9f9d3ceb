"""Text in, translation out."""

from typing import TYPE_CHECKING, Any

from tunegate.engine.text.glossary import Glossary
from tunegate.engine.text.options import TextOptions

if TYPE_CHECKING:
    from tunegate.engine.translator import Translator

__all__ = ["Glossary", "TextOptions", "Translator"]


def __getattr__(name: str) -> Any:
    # PyTorch takes seconds to import, and the modules about languages and downloads do not need it.
    if name == "Translator":
        from tunegate.engine.checkpoints import loading

        with loading:
            from tunegate.engine.translator import Translator
        return Translator
    raise AttributeError(name)
