"""Says where Marian and T5 keep the same parts, in the terms of one wiring."""

from dataclasses import dataclass
from typing import Any, Literal

import torch

from tunegate.engine.fast.operations import ACTIVATIONS

Side = Literal["encoder", "decoder"]


@dataclass(frozen=True)
class LayerNames:
    """Modules by their names in the checkpoint. An attention is its query, key, value and output."""

    attention: list[str]
    attention_norm: str
    cross: list[str]
    cross_norm: str
    feed_forward: list[str]
    feed_forward_norm: str


@dataclass(frozen=True)
class StackBlueprint:
    layers: list[LayerNames]
    final_norm: str | None
    embedding: torch.Tensor
    positions: torch.Tensor
    distance_bias: torch.Tensor


@dataclass(frozen=True)
class Blueprint:
    encoder: StackBlueprint
    decoder: StackBlueprint
    widths: tuple[int, ...]
    """Of every projection's input."""
    head_size: int
    overflows_half: bool
    """Its activations can pass the range of float16."""
    norm_first: bool
    activation: str
    embedding_scale: float
    attention_scale: float
    output_weight: torch.Tensor
    output_scale: float
    output_bias: torch.Tensor


@torch.no_grad()
def read_blueprint(network: Any) -> Blueprint | None:
    """None for an architecture that the wiring does not cover, such as T5's gated variants."""
    config = network.config
    if config.model_type == "marian" and config.activation_function in ACTIVATIONS:
        same_heads = config.encoder_attention_heads == config.decoder_attention_heads
        return _marian(network) if same_heads else None
    if config.model_type == "t5" and config.feed_forward_proj == "relu":
        return _t5(network)
    return None


def _marian(network: Any) -> Blueprint:
    config = network.config
    heads = config.encoder_attention_heads

    def layer(name: str) -> LayerNames:
        own, cross = (
            [f"{name}.{kind}.{part}_proj" for part in ("q", "k", "v", "out")]
            for kind in ("self_attn", "encoder_attn")
        )
        return LayerNames(
            own,
            f"{name}.self_attn_layer_norm",
            cross,
            f"{name}.encoder_attn_layer_norm",
            [f"{name}.fc1", f"{name}.fc2"],
            f"{name}.final_layer_norm",
        )

    def stack(side: Side) -> StackBlueprint:
        module = getattr(network.model, side)
        layers = [layer(f"model.{side}.layers.{number}") for number in range(len(module.layers))]
        return StackBlueprint(
            layers, None, module.embed_tokens.weight, module.embed_positions.weight, torch.zeros(heads, 1)
        )

    return Blueprint(
        stack("encoder"),
        stack("decoder"),
        widths=(config.d_model, config.encoder_ffn_dim, config.decoder_ffn_dim),
        head_size=config.d_model // heads,
        overflows_half=False,
        norm_first=False,
        activation=config.activation_function,
        embedding_scale=config.d_model**0.5 if config.scale_embedding else 1.0,
        attention_scale=(config.d_model // heads) ** -0.5,
        output_weight=network.lm_head.weight,
        output_scale=1.0,
        output_bias=network.final_logits_bias[0],
    )


def _t5(network: Any) -> Blueprint:
    config = network.config

    def layer(name: str, last: int) -> LayerNames:
        return LayerNames(
            [f"{name}.0.SelfAttention.{part}" for part in "qkvo"],
            f"{name}.0.layer_norm",
            [f"{name}.1.EncDecAttention.{part}" for part in "qkvo"],
            f"{name}.1.layer_norm",
            [f"{name}.{last}.DenseReluDense.{part}" for part in ("wi", "wo")],
            f"{name}.{last}.layer_norm",
        )

    def stack(side: Side) -> StackBlueprint:
        module, reach = getattr(network, side), config.relative_attention_max_distance
        layers = [
            layer(f"{side}.block.{number}.layer", 1 + (side == "decoder")) for number in range(len(module.block))
        ]
        bias = module.block[0].layer[0].SelfAttention.compute_bias(reach + 1, 2 * reach + 1)[0, :, reach]
        return StackBlueprint(
            layers, f"{side}.final_layer_norm", module.embed_tokens.weight, torch.zeros(1, config.d_model), bias
        )

    return Blueprint(
        stack("encoder"),
        stack("decoder"),
        widths=(config.d_model, config.d_ff, config.d_kv * config.num_heads),
        head_size=config.d_kv,
        overflows_half=True,
        norm_first=True,
        activation="relu",
        embedding_scale=1.0,
        attention_scale=1.0,
        output_weight=network.lm_head.weight,
        output_scale=config.d_model**-0.5 if config.scale_decoder_outputs else 1.0,
        output_bias=torch.zeros(len(network.lm_head.weight)),
    )
