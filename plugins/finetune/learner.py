"""One step of training, in the fastest precision that the machine has."""

from collections.abc import Sequence
from typing import Any

import torch

from tunegate.core import TunegateError
from tunegate.engine.codec import Tokens
from tunegate.engine.network import encoder_inputs, has_fast_bfloat16, has_int8_products, padded

Lesson = tuple[Tokens, Tokens]

_NEGLIGIBLE = -30  # in nats below the best token; any less would end in denormal numbers, which are slow


class Learner:
    def __init__(self, model: Any, threads: int) -> None:
        self._model = model
        self._weights = [weight for weight in model.parameters() if weight.requires_grad]
        self._optimizer = torch.optim.AdamW(self._weights, weight_decay=0.0, fused=True)
        if model.device.type == "cpu" and has_int8_products():
            from tunegate.engine.int8.frozen import speed_up_frozen_layers

            speed_up_frozen_layers(model, threads)

    def step(self, batch: Sequence[Lesson], rate: float) -> None:
        self.backward(batch)
        self.update(rate)

    def backward(self, batch: Sequence[Lesson]) -> torch.Tensor:
        """Returns the loss."""
        self._optimizer.zero_grad()
        logits = self._logits(batch)
        loss, gradient = _loss_and_gradient(logits.detach().float(), batch)
        logits.backward(gradient)
        return loss

    @torch.no_grad()
    def loss(self, batch: Sequence[Lesson]) -> float:
        return float(_loss_and_gradient(self._logits(batch).float(), batch)[0])

    def gradient(self) -> torch.Tensor:
        return torch.cat([weight.grad.flatten() for weight in self._weights])

    def update(self, rate: float) -> None:
        if not torch.nn.utils.clip_grad_norm_(self._weights, 1.0).isfinite():
            raise TunegateError("training diverged; lower plugins.finetune.learning_rate")
        self._optimizer.param_groups[0]["lr"] = rate
        self._optimizer.step()

    def _logits(self, batch: Sequence[Lesson]) -> Any:
        """A row for each target token, and none for padding."""
        sources, targets = zip(*batch, strict=True)
        model, start = self._model, self._model.generation_config.decoder_start_token_id
        fed = padded(model, [[start, *target[:-1]] for target in targets], start)
        real = padded(model, [[1] * len(target) for target in targets], 0).bool()
        with (
            model.get_output_embeddings().register_forward_pre_hook(lambda _, inputs: inputs[0][real]),
            torch.autocast(model.device.type, torch.bfloat16, enabled=has_fast_bfloat16()),
        ):
            return model(**encoder_inputs(model, sources), decoder_input_ids=fed, use_cache=False).logits


def _loss_and_gradient(logits: torch.Tensor, batch: Sequence[Lesson]) -> tuple[torch.Tensor, torch.Tensor]:
    """Of the mean cross-entropy, in place: PyTorch's would make three more tables of this size."""
    wanted = [token for _, target in batch for token in target]
    odds = logits.sub_(logits.amax(1, keepdim=True)).clamp_(min=_NEGLIGIBLE).exp_()
    gradient = odds.div_(odds.sum(1, keepdim=True) * len(wanted))
    places = torch.arange(len(wanted), device=logits.device), torch.tensor(wanted, device=logits.device)
    loss = -(gradient[places] * len(wanted)).log().mean()
    gradient[places] -= 1 / len(wanted)
    return loss, gradient
