"""The confusion matrix's two rates, and the gate's score, which weighs them as the SLA does."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from tunegate.core import Example, Spec
from tunegate.plugins.classifier.options import Sla

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_SOFTNESS = 0.2  # in log odds
_STEP_SHARE = 1 / 3


def confusion(outputs: Sequence[Any], examples: Sequence[Example]) -> NDArray[np.float64]:
    """One row an example, with a 1 under true negative, false positive, false negative or true positive."""
    import numpy as np

    cells = [2 * each.label + output[0] for output, each in zip(outputs, examples, strict=True)]
    return np.eye(4).take(np.array(cells, int), axis=0)


def rates(totals: NDArray[np.float64]) -> dict[str, NDArray[np.float64]]:
    """A class that does not occur has no mistakes."""
    tn, fp, fn, tp = totals.T
    return {"tpr": 100 - 100 * fn / (tp + fn).clip(min=1), "tnr": 100 - 100 * fp / (tn + fp).clip(min=1)}


@dataclass(frozen=True)
class Rate:
    name: str

    @property
    def signature(self) -> str:
        return self.name

    def statistics(self, outputs: Sequence[Any], examples: Sequence[Example]) -> NDArray[np.float64]:
        return confusion(outputs, examples)

    def score(self, totals: NDArray[np.float64]) -> float:
        return float(rates(totals)[self.name])


@dataclass(frozen=True)
class KeptSla:
    """For each rate, a third is a soft step at its threshold and the rest the rate. Their penalties weigh the two.

    A hard step would call every model that misses a threshold equally bad, and any that just meets it safe.
    """

    sla: Sla = field(default_factory=Sla)
    name = "sla"

    @property
    def signature(self) -> str:
        return "sla|" + "|".join(f"{it}>={least:g}x{weight:g}" for it, (least, weight) in self.sla.terms().items())

    def for_system(self, spec: Spec) -> KeptSla:
        return KeptSla(Sla.of(spec))

    def statistics(self, outputs: Sequence[Any], examples: Sequence[Example]) -> NDArray[np.float64]:
        return confusion(outputs, examples)

    def score(self, totals: NDArray[np.float64]) -> float:
        return float(self.score_many(totals))

    def score_many(self, totals: NDArray[np.float64]) -> NDArray[np.float64]:
        import numpy as np

        from tunegate.fip.streams.scale import angle

        found, parts, terms = rates(totals), [], self.sla.terms()
        for name, (least, _) in terms.items():
            width = _SOFTNESS * np.sqrt(least * (100 - least)) / 100
            kept = 50 + 50 * np.tanh((angle(found[name]) - angle(least)) / width)
            parts.append(_STEP_SHARE * kept + (1 - _STEP_SHARE) * found[name])
        weights = [penalty for _, penalty in terms.values()]
        return np.asarray(np.average(parts, axis=0, weights=weights if any(weights) else None))
