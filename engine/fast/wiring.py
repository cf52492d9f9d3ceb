"""The encoder and decoder, written once. Sentences lie end to end, with no padding."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from tunegate.engine.fast.adapters import Adapter, Parts
from tunegate.engine.fast.blueprint import Blueprint, LayerNames, StackBlueprint
from tunegate.engine.fast.operations import Array, Attention, Indices, Norm, Operations, Projection


@dataclass(frozen=True)
class Rows:
    """Tokens that go through a stack together."""

    tokens: Indices
    slots: Indices
    """Where each one's keys and values go."""
    own: Attention
    adapters: Sequence[tuple[Adapter, Indices]]


@dataclass(frozen=True)
class _Layer:
    query_key_value: Parts
    output: Parts
    cross_query: Parts
    cross_key_value: Parts
    cross_output: Parts
    widen: Parts
    narrow: Parts
    norms: tuple[Norm, Norm | None, Norm]


@dataclass(frozen=True)
class _Stack:
    layers: list[_Layer]
    final_norm: Norm | None
    embedding: Array
    positions: Array
    distance_bias: Array


class Transformer:
    def __init__(self, network: Any, blueprint: Blueprint, operations: Operations) -> None:
        self.operations = operations
        self._projections: dict[Parts, Projection] = {}
        self.shapes: dict[Parts, tuple[int, int]] = {}
        """Each projection's input width, and the output width of one of its parts."""
        self._norm_first, self._activation = blueprint.norm_first, blueprint.activation
        self._embedding_scale, self._attention_scale = blueprint.embedding_scale, blueprint.attention_scale
        embedding = operations.array(blueprint.encoder.embedding)
        self._encoder = self._stack(network, blueprint.encoder, embedding, crossing=False)
        if blueprint.decoder.embedding.data_ptr() != blueprint.encoder.embedding.data_ptr():
            embedding = operations.array(blueprint.decoder.embedding)
        self._decoder = self._stack(network, blueprint.decoder, embedding, crossing=True)
        self._output = operations.output_projection(blueprint.output_weight, blueprint.output_bias)
        self._no_bias = operations.array(torch.zeros(len(blueprint.decoder.distance_bias), 1))
        self._width = network.get_submodule(blueprint.decoder.layers[0].attention[0]).out_features

    def new_caches(self, slots: int) -> list[Any]:
        """One for each decoder layer. A slot holds one token's key and value, a source's or an output's."""
        return [self.operations.cache(slots, 2 * self._width) for _ in self._decoder.layers]

    def encode(self, rows: Rows, caches: Sequence[Any]) -> None:
        """Leaves in the rows' slots what the decoder will attend to."""
        x = self._embed(self._encoder, rows)
        for layer in self._encoder.layers:
            x = self._self_attention(self._encoder, layer, x, rows, caches[0])  # as scratch, for now
            x = self._feed_forward(layer, x, rows)
        x = self._finish(self._encoder, x)
        for layer, cache in zip(self._decoder.layers, caches, strict=True):
            self.operations.store(cache, rows.slots, self._project(layer.cross_key_value, x, rows))

    def decode(self, rows: Rows, source: Attention, caches: Sequence[Any]) -> Array:
        """The logits of each row's next token."""
        x = self._embed(self._decoder, rows)
        for layer, cache in zip(self._decoder.layers, caches, strict=True):
            x = self._self_attention(self._decoder, layer, x, rows, cache)
            norm = layer.norms[1]
            assert norm
            queries = self._project(layer.cross_query, self._before(x, norm), rows)
            found = self.operations.attend(queries, cache, source, self._no_bias, self._attention_scale)
            x = self._after(x + self._project(layer.cross_output, found, rows), norm)
            x = self._feed_forward(layer, x, rows)
        return self._output(self._finish(self._decoder, x))

    def _embed(self, stack: _Stack, rows: Rows) -> Array:
        positions = np.minimum(rows.own.positions, len(stack.positions) - 1)  # T5 has one row, of zeros
        return stack.embedding[rows.tokens] * self._embedding_scale + stack.positions[positions]

    def _self_attention(self, stack: _Stack, layer: _Layer, x: Array, rows: Rows, cache: Any) -> Array:
        joined = self._project(layer.query_key_value, self._before(x, layer.norms[0]), rows)
        self.operations.store(cache, rows.slots, joined[:, self._width :])
        queries = joined[:, : self._width]
        found = self.operations.attend(queries, cache, rows.own, stack.distance_bias, self._attention_scale)
        return self._after(x + self._project(layer.output, found, rows), layer.norms[0])

    def _feed_forward(self, layer: _Layer, x: Array, rows: Rows) -> Array:
        wide = self._project(layer.widen, self._before(x, layer.norms[2]), rows)
        narrow = self._project(layer.narrow, self.operations.activate(wide, self._activation), rows)
        return self._after(x + narrow, layer.norms[2])

    def _project(self, parts: Parts, x: Array, rows: Rows) -> Array:
        y = self._projections[parts](x)
        for adapter, its_rows in rows.adapters:
            if change := adapter.changes.get(parts):
                self.operations.add_low_rank(y, x, change, its_rows)
        return y

    def _before(self, x: Array, norm: Norm) -> Array:
        return self.operations.norm(x, norm) if self._norm_first else x

    def _after(self, x: Array, norm: Norm) -> Array:
        return x if self._norm_first else self.operations.norm(x, norm)

    def _finish(self, stack: _Stack, x: Array) -> Array:
        return self.operations.norm(x, stack.final_norm) if stack.final_norm else x

    def _stack(self, network: Any, blueprint: StackBlueprint, embedding: Array, *, crossing: bool) -> _Stack:
        array = self.operations.array

        def joined(*names: str) -> Parts:
            modules = [network.get_submodule(name) for name in names]
            weight = torch.cat([module.weight for module in modules])
            self._projections[names] = self.operations.projection(
                weight, torch.cat([_bias(each) for each in modules])
            )
            self.shapes[names] = modules[0].in_features, modules[0].out_features
            return names

        def norm(name: str) -> Norm:
            module = network.get_submodule(name)
            centred = isinstance(module, torch.nn.LayerNorm)
            return Norm(
                array(module.weight),
                array(_bias(module)),
                module.eps if centred else module.variance_epsilon,
                centred,
            )

        def layer(names: LayerNames) -> _Layer:
            cross = names.cross
            return _Layer(
                query_key_value=joined(*names.attention[:3]),
                output=joined(names.attention[3]),
                cross_query=joined(cross[0]) if crossing else (),
                cross_key_value=joined(*cross[1:3]) if crossing else (),
                cross_output=joined(cross[3]) if crossing else (),
                widen=joined(names.feed_forward[0]),
                narrow=joined(names.feed_forward[1]),
                norms=(
                    norm(names.attention_norm),
                    norm(names.cross_norm) if crossing else None,
                    norm(names.feed_forward_norm),
                ),
            )

        final_norm = norm(blueprint.final_norm) if blueprint.final_norm else None
        layers = [layer(names) for names in blueprint.layers]
        return _Stack(layers, final_norm, embedding, array(blueprint.positions), array(blueprint.distance_bias))


def _bias(module: Any) -> torch.Tensor:
    bias: torch.Tensor | None = getattr(module, "bias", None)
    return torch.zeros(len(module.weight)) if bias is None else bias
