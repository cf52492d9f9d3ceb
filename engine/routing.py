"""Gives a domain to a text that came without one."""

from __future__ import annotations

import json
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from tunegate.engine.routing_features import features, tokens
from tunegate.engine.routing_table import Table
from tunegate.engine.routing_training import fit, usable

_FORMAT = b"tunegate router 1\n"
"""Changes with the features, since old hashes would then mean nothing."""
_LONGEST_SHORT = 12
_SURE_MARGIN = 15.0
_FEWEST_TO_AGREE, _MOSTLY = 2, 0.75


@dataclass(frozen=True, eq=False)
class Router:
    """Safe to call from several threads."""

    domains: tuple[str, ...]
    usual_unknown: float
    """The share of the known domains' own held-out texts that `route` calls unknown."""
    _floors: Sequence[float] = field(repr=False)
    _table: Table = field(repr=False)

    @classmethod
    def train(cls, texts_by_domain: Mapping[str, Sequence[str]]) -> Router:
        """From source texts, best in the order that they came in. A domain with none is left out."""
        texts = {domain: found for domain in sorted(texts_by_domain) if (found := usable(texts_by_domain[domain]))}
        if not texts:
            raise ValueError("a router needs texts of at least one domain")
        table, floors, unknown = fit(list(texts.values()))
        return cls(tuple(texts), unknown, floors, table)

    def route(self, text: str) -> str | None:
        """None for text unlike any known domain."""
        return self._judged(text)[0]

    def route_all(self, texts: Sequence[str]) -> list[str | None]:
        """For one request. Where its texts mostly agree, as in a document, short doubtful ones follow the rest."""
        judged = [self._judged(text) for text in texts]
        votes = Counter(domain for domain, doubtful in judged if not doubtful)
        for common, count in votes.most_common(1):
            if count >= max(_FEWEST_TO_AGREE, _MOSTLY * votes.total()):
                return [common if doubtful else domain for domain, doubtful in judged]
        return [domain for domain, _ in judged]

    def _judged(self, text: str) -> tuple[str | None, bool]:
        """The domain, and whether the text is short and doubtful."""
        if not (words := tokens(text)):
            return None, True
        best, likeness, margin = self._table.match(features(words))
        known = likeness >= self._floors[best]
        sure = known and (margin >= _SURE_MARGIN or len(self.domains) == 1)
        return self.domains[best] if known else None, len(words) <= _LONGEST_SHORT and not sure

    def to_bytes(self) -> bytes:
        table = self._table
        head = {"domains": self.domains, "unknown": self.usual_unknown, "floors": self._floors}
        line = json.dumps(head | {"backoff": table.backoff.tolist()}).encode()
        return _FORMAT + zlib.compress(
            line + b"\n" + table.keys.astype("<u4").tobytes() + table.weights.tobytes(), 1
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> Router:
        """Raises ValueError if they are damaged, or of another version's format."""
        if not data.startswith(_FORMAT):
            raise ValueError("these bytes are not a router of this version")
        try:
            line, _, body = zlib.decompress(data[len(_FORMAT) :]).partition(b"\n")
        except zlib.error as error:
            raise ValueError("this router is damaged") from error
        head = json.loads(line)
        width = len(head["domains"])
        count = len(body) // (4 + width)
        keys = np.frombuffer(body, "<u4", count).astype(np.uint32)
        weights = np.frombuffer(body, np.uint8, offset=4 * count).reshape(count, width)
        table = Table(keys, weights, np.array(head["backoff"], np.float32))
        return cls(tuple(head["domains"]), head["unknown"], head["floors"], table)
