"""A COMET model as a metric. It is a plain value: the worker and the cache are found again from its folder."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field, PositiveInt

from tunegate.core import Example, Section

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

LIBRARY_VERSION = "2.2.7"


class Options(Section):
    model: str = Field("Unbabel/wmt22-comet-da", min_length=1)
    revision: str | None = None
    z_scores: bool = False
    batch_size: PositiveInt = 16


class ReferenceFreeOptions(Options):
    model: str = Field("Unbabel/wmt20-comet-qe-da", min_length=1)
    z_scores: bool = True


@dataclass(frozen=True)
class Comet:
    name: str
    options: Options
    folder: Path
    threads: int
    reference_free: bool

    @property
    def signature(self) -> str:
        from tunegate.plugins.comet.checkpoints import known_revision

        revision = known_revision(self.options.model, self.options.revision, self.folder) or "not fetched"
        scale = "logistic" if self.options.z_scores else "clipped"
        return f"{self.name}|model:{self.options.model}|revision:{revision}|{scale}|unbabel-comet:{LIBRARY_VERSION}"

    def statistics(self, outputs: Sequence[Any], examples: Sequence[Example]) -> NDArray[np.float64]:
        import numpy as np
        from scipy.special import expit

        segments = [
            {"src": example.input, "mt": output} | ({} if self.reference_free else {"ref": example.label})
            for output, example in zip(outputs, examples, strict=True)
        ]
        raw = np.array(self._raw_scores(segments) if segments else [], dtype=np.float64)
        # Clipping z-scores would make all translations below the average tie at 0.
        scores = expit(raw) if self.options.z_scores else raw.clip(0, 1)
        return np.column_stack([100 * scores, np.ones(len(raw))])

    def score(self, totals: NDArray[np.float64]) -> float:
        return float(totals[0] / totals[1]) if totals[1] else 0.0

    def _raw_scores(self, segments: Sequence[dict[str, str]]) -> list[float]:
        from tunegate.plugins.comet.checkpoints import fetch
        from tunegate.plugins.comet.process import worker_in
        from tunegate.plugins.comet.scores import remembered

        model = fetch(self.options.model, self.options.revision, self.folder)

        def ask(unseen: list[dict[str, str]]) -> list[float]:
            return worker_in(self.folder).score(self.name, model, unseen, self.options.batch_size, self.threads)

        return remembered(self.folder, f"{model.revision}|{LIBRARY_VERSION}", segments, ask)
