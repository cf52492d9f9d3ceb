"""One sentence's search for its translation. Beams are scored and stopped as in `transformers`."""

from dataclasses import dataclass
from typing import NamedTuple

from tunegate.engine.codec import Tokens


class Beam(NamedTuple):
    score: float
    tokens: Tokens
    slots: list[int]
    """Of the tokens fed so far. Beams share their ancestors' slots, so no cache is ever copied."""


@dataclass(frozen=True)
class Vocabulary:
    start: int
    end: int
    banned: list[int]


class Search:
    def __init__(self, vocabulary: Vocabulary, width: int, limit: int) -> None:
        self.width, self.limit, self._end = width, limit, vocabulary.end
        self.choices = 1 if width == 1 else 2 * width
        """How many next tokens it needs for each beam."""
        self.beams = [Beam(0.0, [vocabulary.start], [])]
        self._finished: list[tuple[float, Tokens]] = []

    def runners_up(self) -> list[Tokens]:
        return [tokens for _, tokens in self._finished[1:]]

    def advance(self, tokens: list[list[int]], scores: list[list[float]]) -> Tokens | None:
        """Takes each beam's best next tokens, in order. Returns the translation once it is known."""
        length = len(self.beams[0].tokens)
        if self.width == 1:
            self.beams[0].tokens.append(tokens[0][0])
            return self.beams[0].tokens[1:] if tokens[0][0] == self._end or length == self.limit else None
        candidates = sorted(
            (-beam.score - score, number, token)
            for number, beam in enumerate(self.beams)
            for token, score in zip(tokens[number][: self.choices], scores[number], strict=False)
        )
        running: list[Beam] = []
        for rank, (cost, number, token) in enumerate(candidates[: self.choices]):
            parent = self.beams[number]
            if token == self._end or length == self.limit:
                if rank < self.width:
                    self._finished.append((-cost / length, [*parent.tokens[1:], token]))
            elif len(running) < self.width:
                running.append(Beam(-cost, [*parent.tokens, token], list(parent.slots)))
        self.beams, self._finished = running, sorted(self._finished, reverse=True)[: self.width]
        hopeful = running and (
            len(self._finished) < self.width or running[0].score / length > self._finished[-1][0]
        )
        return None if hopeful else self._finished[0][1]
