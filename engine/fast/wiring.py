"""The encoder and decoder, written once. Sentences lie end to end, with no padding."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import torch

from tunegate.engine.fast.blueprint import Blueprint, LayerNames, StackBlueprint
from tunegate.engine.fast.operations import (
    Array,
    Attending,
    BackEnd,
    Embedding,
    Norm,
    Operations,
    Output,
    Projection,
)


class Joined(NamedTuple):
    """The checkpoint's modules that one projection stands for, and the shape of each."""

    names: Sequence[str]
    inputs: int
    outputs: int


@dataclass(frozen=True)
class _Block:
    """An attention or a feed-forward network: what comes before and after its middle."""

    first: Projection
    last: Projection
    norm: Norm


@dataclass(frozen=True)
class _Stack:
    embedding: Embedding
    attending: Attending
    layers: list[tuple[_Block, _Block]]
    final_norm: Norm | None


class Transformer:
    @torch.no_grad()
    def __init__(self, network: Any, blueprint: Blueprint, back_end: BackEnd, banned: Sequence[int]) -> None:
        self.back_end, self.projections = back_end, list[Joined]()
        self.width: int = network.get_submodule(blueprint.decoder.layers[0].attention[0]).out_features
        self.decoder_layers, self.source_words = len(blueprint.decoder.layers), len(blueprint.encoder.embedding)
        self.slot_size: int = 2 * self.width * self.decoder_layers
        self._norm_first, self._activation = blueprint.norm_first, blueprint.activation
        tables: dict[int, Array] = {}

        def words(table: torch.Tensor) -> Array:
            if table.data_ptr() not in tables:
                tables[table.data_ptr()] = back_end.words(table.detach())
            return tables[table.data_ptr()]

        def joined(*names: str) -> Projection:
            modules = [network.get_submodule(name) for name in names]
            self.projections.append(Joined(names, modules[0].in_features, modules[0].out_features))
            weight, bias = torch.cat([each.weight for each in modules]), torch.cat([*map(_bias, modules)])
            return Projection(len(self.projections) - 1, back_end.weights(weight, bias))

        def norm(name: str) -> Norm:
            module = network.get_submodule(name)
            centred = isinstance(module, torch.nn.LayerNorm)
            weight, bias = (back_end.array(each.detach()) for each in (module.weight, _bias(module)))
            return Norm(weight, bias, module.eps if centred else module.variance_epsilon, centred)

        def layer(names: LayerNames) -> tuple[_Block, _Block]:
            return (
                _Block(joined(*names.attention[:3]), joined(names.attention[3]), norm(names.attention_norm)),
                _Block(joined(names.feed_forward[0]), joined(names.feed_forward[1]), norm(names.feed_forward_norm)),
            )

        def stack(side: StackBlueprint) -> _Stack:
            positions, bias = (back_end.array(each.detach()) for each in (side.positions, side.distance_bias))
            return _Stack(
                Embedding(words(side.embedding), blueprint.embedding_scale, positions),
                Attending(self.width, blueprint.attention_scale, bias, to_source=False),
                [layer(names) for names in side.layers],
                norm(side.final_norm) if side.final_norm else None,
            )

        self._encoder, self._decoder = stack(blueprint.encoder), stack(blueprint.decoder)
        crossing = blueprint.decoder.layers
        self._crosses = [
            _Block(joined(each.cross[0]), joined(each.cross[3]), norm(each.cross_norm)) for each in crossing
        ]
        self._keys_and_values = [joined(*each.cross[1:3]) for each in crossing]
        no_bias = back_end.array(torch.zeros(len(blueprint.decoder.distance_bias), 1))
        self._to_source = replace(self._decoder.attending, bias=no_bias, to_source=True)
        weight, scale, bias = (
            blueprint.output_weight.detach(),
            blueprint.output_scale,
            blueprint.output_bias.clone(),
        )
        bias[list(banned)] = -torch.inf
        self.word_weights: int = sum(table.shape[0] * table.shape[1] for table in tables.values())
        self.layer_weights: int = sum(len(each.names) * each.inputs * each.outputs for each in self.projections)
        self._output = Output(words(weight), scale, back_end.array(bias), back_end.screen(weight, scale, bias))

    def encode(self, do: Operations) -> None:
        """Leaves in the rows' slots what the decoder will attend to."""
        x = do.embed(self._encoder.embedding)
        for attention, feed_forward in self._encoder.layers:
            x = self._attention(do, attention, x, self._encoder.attending, layer=0)  # as scratch, for now
            x = self._feed_forward(do, feed_forward, x)
        x = self._finish(do, self._encoder, x)
        for layer, projection in enumerate(self._keys_and_values):
            do.store(do.project(projection, x), 0, layer)

    def decode(self, do: Operations) -> None:
        """Chooses each row's next tokens."""
        x = do.embed(self._decoder.embedding)
        for layer, (attention, feed_forward) in enumerate(self._decoder.layers):
            x = self._attention(do, attention, x, self._decoder.attending, layer)
            x = self._attention(do, self._crosses[layer], x, self._to_source, layer)
            x = self._feed_forward(do, feed_forward, x)
        do.choose(self._finish(do, self._decoder, x), self._output)

    def _attention(self, do: Operations, block: _Block, x: Array, how: Attending, layer: int) -> Array:
        joined = self._enter(do, block, x)
        if not how.to_source:
            do.store(joined, self.width, layer)
        return self._leave(do, block, do.attend(joined, layer, how), x)

    def _feed_forward(self, do: Operations, block: _Block, x: Array) -> Array:
        return self._leave(do, block, do.activate(self._enter(do, block, x), self._activation), x)

    def _enter(self, do: Operations, block: _Block, x: Array) -> Array:
        return do.project(block.first, do.norm(x, block.norm) if self._norm_first else x)

    def _leave(self, do: Operations, block: _Block, middle: Array, x: Array) -> Array:
        x = do.project(block.last, middle, onto=x)
        return x if self._norm_first else do.norm(x, block.norm)

    def _finish(self, do: Operations, stack: _Stack, x: Array) -> Array:
        return do.norm(x, stack.final_norm) if stack.final_norm else x


def _bias(module: Any) -> torch.Tensor:
    bias: torch.Tensor | None = getattr(module, "bias", None)
    return torch.zeros(len(module.weight)) if bias is None else bias
