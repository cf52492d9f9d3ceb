"""Replays a pass as one CUDA graph, since launching its hundreds of small kernels takes longer than they do."""

from collections.abc import Callable, Hashable

import torch
from torch import Tensor

Pass = Callable[[Tensor], tuple[Tensor, Tensor]]

_MOST_GRAPHS = 256


class CudaGraphs:
    """The graphs share their memory, so each result must be read before the next replay."""

    def __init__(self) -> None:
        self._pool, self._stream = torch.cuda.graph_pool_handle(), torch.cuda.Stream()
        self._graphs: dict[Hashable, tuple[torch.cuda.CUDAGraph, Tensor, tuple[Tensor, Tensor]]] = {}

    def __call__(self, key: Hashable, run: Pass, values: Tensor) -> tuple[Tensor, Tensor]:
        """Passes with one key do the same. The key keeps alive whatever else they read."""
        if key not in self._graphs:
            if len(self._graphs) == _MOST_GRAPHS:
                # All or none: destroying one frees the cuBLAS workspace that the others use.
                self._graphs, self._pool = {}, torch.cuda.graph_pool_handle()
            graph, inputs = torch.cuda.CUDAGraph(), values.cuda()
            self._graphs[key] = graph, inputs, self._capture(graph, run, inputs)
        graph, inputs, outputs = self._graphs[key]
        inputs.copy_(values)
        graph.replay()
        return outputs

    def _capture(self, graph: torch.cuda.CUDAGraph, run: Pass, inputs: Tensor) -> tuple[Tensor, Tensor]:
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            run(inputs)  # libraries set themselves up at first use, which cannot be captured
            graph.capture_begin(self._pool, capture_error_mode="thread_local")  # other threads load adapters
            try:
                outputs = run(inputs)
            finally:
                graph.capture_end()
        torch.cuda.current_stream().wait_stream(self._stream)
        return outputs
