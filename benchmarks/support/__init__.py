"""Synthetic inputs and timing, for the benchmarks."""
