"""Text in, translation out."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tunegate.engine.translator import Translator

__all__ = ["Translator"]


def __getattr__(name: str) -> Any:
    # PyTorch takes seconds to import, and the modules about languages and downloads do not need it.
    if name == "Translator":
        from tunegate.engine.checkpoints import loading

        with loading:
            from tunegate.engine.translator import Translator
        return Translator
    raise AttributeError(name)
