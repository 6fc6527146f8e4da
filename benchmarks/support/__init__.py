"""Synthetic inputs and a client, for the benchmarks and the tests."""
