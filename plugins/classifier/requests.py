"""What a caller gets for the rows that it sends to be scored."""

from collections.abc import Sequence
from typing import Any

from tunegate.plugins.tabular.schema import TableRows


class ScoredRows(TableRows):
    def answers(self, inputs: Sequence[Any], outputs: Sequence[Any]) -> Sequence[Any]:
        if ids := self.ids(inputs):
            pairs = zip(ids, outputs, strict=True)
            return [{"id": id or None, "score": score, "flagged": flagged} for id, (flagged, score) in pairs]
        return [{"score": score, "flagged": flagged} for flagged, score in outputs]
