"""chrF and BLEU, from sacreBLEU."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from tunegate.core import Example, Metric, hookimpl

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Overlap:
    def __init__(self, name: str, sacrebleu_class: str, **options: Any) -> None:
        self.name = name
        self._class, self._options = sacrebleu_class, options

    @cached_property
    def _metric(self) -> Any:
        from sacrebleu import metrics

        return getattr(metrics, self._class)(**self._options)

    @property
    def signature(self) -> str:
        options = "".join(f"|{name}:{value}" for name, value in self._options.items())
        return f"{self._class}{options}|sacrebleu:{version('sacrebleu')}"

    def statistics(self, outputs: Sequence[Any], examples: Sequence[Example]) -> NDArray[np.float64]:
        import numpy as np

        # sacreBLEU's own significance tests use these two methods; it has no public ones for segments.
        references = [example.label for example in examples]
        return np.array(self._metric._extract_corpus_statistics(outputs, [references]), dtype=np.float64)

    def score(self, totals: NDArray[np.float64]) -> float:
        return float(self._metric._compute_score_from_stats(totals.tolist()).score)


@hookimpl
def metrics() -> list[Metric]:
    return [
        Overlap("chrf", "CHRF"),
        Overlap("bleu", "BLEU", force=True),
        Overlap("bleu-char", "BLEU", tokenize="char"),
    ]
