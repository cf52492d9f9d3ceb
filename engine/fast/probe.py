"""Checks a back end against `transformers`, on the first tokens of one sentence."""

from typing import Any

import torch

from tunegate.engine.codec import Tokens
from tunegate.engine.fast.batch import Sentence
from tunegate.engine.fast.scheduler import Scheduler
from tunegate.engine.fast.search import Search, Vocabulary

_STEPS = 4
_CHOICES = 4


class _Witness(Search):
    """Follows the best token, whatever it is, and keeps what it was offered."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__(Vocabulary(vocabulary.start, end=-1, banned=[]), 1, _STEPS)
        self.choices = _CHOICES
        self.tokens: list[list[int]] = []
        self.scores: list[list[float]] = []

    def advance(self, tokens: list[list[int]], scores: list[list[float]]) -> Tokens | None:
        self.tokens, self.scores = self.tokens + tokens, self.scores + scores
        return super().advance(tokens, scores)


@torch.no_grad()
def disagreement(scheduler: Scheduler, network: Any, source: Tokens, vocabulary: Vocabulary) -> float:
    """In nats: how far the choices' scores are on average from the reference's for them, or for its own."""
    witness = _Witness(vocabulary)
    [[output]] = scheduler.submit([Sentence(source, None, witness)]).result()
    fed = [vocabulary.start, *output[:-1]]
    logits = network(input_ids=torch.tensor([source]), decoder_input_ids=torch.tensor([fed])).logits[0]
    logits[:, vocabulary.banned] = -torch.inf
    expected, scores = logits.log_softmax(1), torch.tensor(witness.scores)
    wanted = torch.stack([expected.gather(1, torch.tensor(witness.tokens)), expected.topk(_CHOICES).values])
    return float((wanted - scores).abs().mean((1, 2)).max())
