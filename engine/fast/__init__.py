"""Continuous batching for Marian and T5: one wiring and one search, over two sets of operations."""
