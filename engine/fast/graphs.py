"""Replays a pass as one CUDA graph, since launching its hundreds of small kernels takes longer than they do."""

from collections.abc import Callable

import torch
from torch import Tensor

Replay = Callable[[Tensor], tuple[Tensor, Tensor]]


def captured() -> Callable[[Replay], Replay]:
    """Its graphs share their memory, so each result must be read before the next replay."""
    pool, stream = torch.cuda.graph_pool_handle(), torch.cuda.Stream()

    def capture(run: Replay) -> Replay:
        kept: list[tuple[torch.cuda.CUDAGraph, Tensor, tuple[Tensor, Tensor]]] = []

        def replay(values: Tensor) -> tuple[Tensor, Tensor]:
            if not kept:
                graph, inputs = torch.cuda.CUDAGraph(), values.cuda()
                stream.wait_stream(torch.cuda.current_stream())
                with torch.cuda.stream(stream):
                    run(inputs)  # libraries set themselves up at first use, which cannot be captured
                    # Other threads load models and adapters meanwhile.
                    graph.capture_begin(pool, capture_error_mode="thread_local")
                    try:
                        outputs = run(inputs)
                    finally:
                        graph.capture_end()
                torch.cuda.current_stream().wait_stream(stream)
                kept.append((graph, inputs, outputs))
            [(graph, inputs, outputs)] = kept
            inputs.copy_(values)
            graph.replay()
            return outputs

        return replay

    return capture
