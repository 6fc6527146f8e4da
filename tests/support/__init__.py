"""Helpers of the tests, which the benchmarks use too."""
